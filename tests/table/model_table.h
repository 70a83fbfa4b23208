#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "colonnade/table.h"

namespace colonnade::test {

// A table as docs/data-model.md describes it, in a map and some loops. It keeps live versions only.
class ModelTable {
 public:
  // The schema has its ids.
  void SetSchema(Schema schema, Timestamp now);
  // Automatic timestamps count up from `now`.
  void Write(const std::vector<Cell>& cells, Timestamp now);
  void ForgetMarkers() { markers_.clear(); }

  std::vector<Cell> Scan(const ScanSpec& spec, Timestamp now);

 private:
  using Column = std::tuple<std::string, int32_t, std::string>;  // Row, family id, qualifier.

  const FamilyOptions& OptionsOf(const Cell& cell) const;
  bool HasExpired(const Cell& cell, Timestamp now) const;
  Column ColumnOf(const Cell& cell) const;
  void Insert(Cell cell, bool is_automatic);
  void Count(Cell cell, bool is_automatic, std::vector<Cell>& versions);
  // Makes the input of an aggregate the insert of its result.
  void Sum(Cell& cell);
  void DropDead(Timestamp now);

  std::vector<Cell> Versions(const ScanSpec& spec) const;
  std::vector<Cell> Wanted(const ScanSpec& spec, Timestamp now) const;
  bool Holds(const CellInterval& interval, const Cell& cell) const;

  Schema schema_;
  std::map<Column, std::vector<Cell>> columns_;  // Versions are in their family's order.
  std::map<Column, Timestamp> last_sets_;        // Of counters.
  std::vector<Cell> markers_;
};

}  // namespace colonnade::test
