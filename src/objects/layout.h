#pragma once

#include <memory>
#include <string>
#include <vector>

#include "objects/history.h"

// How one version of a store lies in cells (docs/format.md).
namespace colonnade::objects {

// The type of what one cell holds: a field, or an entry or item of a spread field.
struct AvroCell {
  const avro::Node* type = nullptr;  // Null in a version that lacks the field.
  // The branch of a cell that has no companion: at first the earliest that is not null, and in
  // later versions what that resolves to.
  const avro::Node* base = nullptr;
  // Whether every value gets a companion, as where there are several branches beside null.
  bool is_mixed = false;
};

struct FieldLayout {
  const avro::Field* field = nullptr;
  Place place = {};
  avro::Value initial = {};
  const avro::Node* container = nullptr;  // If it is spread.
  std::vector<AvroCell> cells = {};       // By version, the type of one cell.
  // By version, the field's own type, or null if that version lacks the field.
  std::vector<const avro::Node*> types = {};
  std::string companion = {};  // The qualifier of the field's own companion.
};

class Layout {
 public:
  // `version` is a position in the history.
  Layout(History history, size_t version);

  const History& history() const { return history_; }
  size_t version() const { return version_; }
  const avro::Schema& schema() const { return history_.versions[version_].schema; }
  const std::vector<FieldLayout>& fields() const { return fields_; }
  // Throws kUnknownFamily.
  size_t FieldIndex(std::string_view name) const;

  // These two throw kBadKey for a key that the store cannot have.
  std::string RowOf(const Key& key) const;
  Key KeyOf(std::string_view row) const;

 private:
  History history_;
  size_t version_;
  std::vector<FieldLayout> fields_;
};

using LayoutPtr = std::shared_ptr<const Layout>;

// The qualifiers of a spread field. None ends in kCompanionSuffix, so adding that gives a
// companion.
std::string EntryQualifier(std::string_view key);
std::string_view EntryKey(std::string_view qualifier);
std::string ItemQualifier(size_t index);

}  // namespace colonnade::objects
