#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "colonnade/query.h"

namespace colonnade::test {

// One thing in Colonnade's SQL, in SQLite's, and where it can be as a part of a RowQuery. SQLite's
// reads two tables:
//
//   keys (tab, row)                     the rows that have a live cell
//   now  (tab, row, col, value, number) the current values, and what they are as numbers
struct Twin {
  std::string hql = {};
  std::string sql = {};
  RowQuery query = {};
};

// Makes random queries of the tables t and u, which have the columns below.
class QueryMaker {
 public:
  // In the order of the table. "hits" is a counter.
  static inline const std::vector<std::string> kColumns = {"a",   "b",   "city", "hits",
                                                           "m:x", "m:y", "n"};
  static inline const std::vector<std::string> kWords = {"", "x", "xy", "y", "zxy"};
  static inline const std::vector<std::string> kNumbers = {"-2.5", "0",  "1",   "1.0",
                                                           "2",    "10", "1e1", "100"};

  explicit QueryMaker(uint64_t seed) : random_(seed) {}

  // The SQL of the first gives a row and one of its cells a line, whatever its limit.
  Twin Cells(const std::string& limit);
  // The same without a limit, and with its RowQuery. Its logic has two values.
  Twin CellsInCpp();
  Twin Totals();
  Twin Join();

  std::string Row() { return "r" + std::to_string(Below(40)); }
  // Mostly a number for n, and a row key for m:y, so that joins find something.
  std::string ValueOf(const std::string& column);
  int Below(int bound) { return static_cast<int>(random_() % bound); }
  bool OneIn(int odds) { return Below(odds) == 0; }
  template <class Item>
  Item Any(const std::vector<Item>& items) {
    return items[Below(static_cast<int>(items.size()))];
  }

 private:
  std::string AnyTable() { return is_join_ && OneIn(2) ? "u" : "t"; }
  std::string Prefix(const std::string& table) const { return is_join_ ? table + "." : ""; }
  Twin Value(const std::string& table, const std::string& column, bool numeric) const;
  Twin Comparison(const std::string& column);
  Twin Test();
  Twin Condition(int depth);
  Twin Where();
  // `ties` are the SQL of what breaks ties.
  Twin OrderBy(const std::vector<Twin>& keys, const std::vector<std::string>& ties);
  std::vector<Twin> SortKeys();
  Twin From();

  std::mt19937_64 random_;
  bool is_join_ = false;
  bool is_two_valued_ = false;
};

}  // namespace colonnade::test
