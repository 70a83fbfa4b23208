#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "objects/layout.h"

namespace colonnade::objects {

// Gathers the cells of one row after another, and makes objects of them.
class ObjectDecoder {
 public:
  // `reload` gives the same version's layout with all that have been added since. It is called when
  // a cell names one of those.
  ObjectDecoder(LayoutPtr layout, std::function<LayoutPtr()> reload);

  // Takes cells in the table's order. Only the first version of a column counts.
  void Add(const CellView& cell);
  // Sets every field of the object, and starts on the next row. Throws a FieldError.
  void Finish(avro::Record& object);

 private:
  struct Version {
    std::string bytes = {};
    std::optional<Timestamp> timestamp = {};  // Absent if there is no cell.
  };
  struct Slot {
    Version value = {};
    Version companion = {};
  };
  struct FieldCells {
    Slot own = {};
    std::map<std::string, Slot, std::less<>> spread = {};  // By qualifier.
  };
  struct FamilyFields {
    std::string_view name = {};
    std::vector<size_t> fields = {};
  };

  Version* PlaceOf(const CellView& cell);
  // Returns the type of the field, and of its cells, in a version.
  std::pair<const avro::Node*, AvroCell> TypesIn(const FieldLayout& field, int64_t version_number);
  const avro::Node* ReadCompanion(const FieldLayout& field, std::string_view text, bool of_field);
  std::optional<avro::Value> DecodeCell(const FieldLayout& field, Slot& slot);
  std::optional<avro::Value> DecodeSpread(const FieldLayout& field, FieldCells& cells);

  const LayoutPtr layout_;
  const std::function<LayoutPtr()> reload_;
  LayoutPtr newest_ = layout_;
  std::vector<FamilyFields> families_;
  size_t family_ = 0;  // That of the last cell.
  std::vector<FieldCells> fields_;
};

}  // namespace colonnade::objects
