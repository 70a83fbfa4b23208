#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "colonnade/condition.h"
#include "colonnade/rows.h"

#pragma GCC visibility push(default)
namespace colonnade {

class Database;

// A query for a few rows of a typed table, by its primary key, by one index or by equalities in
// several, that is planned once and then run with any parameters. It gives the rows that
// hql::Session would, on the caller's thread. It keeps its database open. Thread-safe.
//
//   auto by_id = Lookup::Prepare(*db, "/", "SELECT * FROM orders WHERE id = ?", 1);
//   RowBatch rows;
//   if (by_id && by_id->Run({{Literal(7)}}, rows) == Lookup::Outcome::kDone) ...
class Lookup {
 public:
  // The most rows that a lookup returns.
  static constexpr size_t kMaxRows = 256;

  enum class Outcome : uint8_t {
    kDone,
    // This run is no lookup: it has too many rows, a parameter needs a cast, or no index serves it.
    // Run the statement in a session.
    kDeclined,
    // The same, and so is every later run, since the catalog has changed. Prepare it again.
    kOutdated,
  };

  // Returns null unless the database is a directory, or a transaction in one, and the statement
  // selects columns of one typed table, with comparisons of columns to values under AND, and
  // perhaps with ORDER BY and LIMIT. So it also returns null for a statement that is wrong, which a
  // session can then explain.
  static std::unique_ptr<Lookup> Prepare(Database& database, std::string_view current_namespace,
                                         std::string_view statement, size_t parameters);

  virtual ~Lookup() = default;

  virtual const std::vector<ResultColumn>& columns() const = 0;
  // Replaces `rows` with the whole result, from one moment, if it returns kDone.
  virtual Outcome Run(std::span<const Literal> parameters, RowBatch& rows) const = 0;
};

}  // namespace colonnade
#pragma GCC visibility pop
