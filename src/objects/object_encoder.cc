#include "objects/object_encoder.h"

#include <fmt/core.h>

#include <algorithm>

#include "avro/internal.h"
#include "colonnade/avro/codec.h"
#include "objects/cell_text.h"

namespace colonnade::objects {
namespace {

using avro::Value;

class RowEncoder {
 public:
  RowEncoder(const Layout& layout, std::string_view row, Timestamp timestamp, CellBatch& cells)
      : version_(layout.version()), row_(row), timestamp_(timestamp), cells_(cells) {}

  void Write(const FieldLayout& field, const Value& value, const avro::Record::Mark& mark) {
    field_ = &field;
    is_erased_ = false;
    if (field.container != nullptr) return WriteSpread(value, mark);
    if (value.is_null() && field.initial.is_null() && !type().is_mixed) return Erase(field);
    WriteCell(*field.place.qualifier, value, 1);
  }

  void Erase(const FieldLayout& field) {
    field_ = &field;
    is_erased_ = true;
    if (field.container != nullptr) {
      return Add(DeleteFamily(row_, field.place.family, BeforeInserts()));
    }
    EraseCell(*field.place.qualifier);
  }

  // A row with no cell would be no object.
  void Finish() {
    if (has_deletes_ && !has_inserts_) Add({row_, kMarkerFamily, "", "", timestamp_});
  }

 private:
  const AvroCell& type() const { return field_->cells[version_]; }
  Timestamp BeforeInserts() const {
    return timestamp_ == kAutoTimestamp ? timestamp_ : timestamp_ - 1;
  }

  void Add(const CellView& cell) {
    if (cell.kind == CellKind::kInsert) {
      has_inserts_ = true;
    } else {
      has_deletes_ = true;
    }
    if (cell.qualifier.size() + kCompanionSuffix.size() > kMaxKeyBytes ||
        cell.value.size() > kMaxValueBytes) {
      throw avro::FieldError(
          Code::kLimitExceeded,
          fmt::format("a cell holds a key of under {} bytes, and a value of at most {}",
                      kMaxKeyBytes, kMaxValueBytes));
    }
    cells_.push_back(cell);
  }

  void Insert(std::string_view qualifier, std::string_view value) {
    Add({row_, field_->place.family, qualifier, value, timestamp_});
  }

  void InsertCompanion(std::string_view qualifier, const avro::Node& type, const Value& value) {
    Insert(
        qualifier,
        fmt::format("{} v{}", type.type == avro::Type::kUnion ? avro::BranchIndex(type, value) : 0,
                    version_ + 1));
  }

  void EraseCell(const std::string& qualifier) {
    Add(DeleteColumn(row_, field_->place.family, qualifier, timestamp_));
    // A companion of null counts without its value, so one that may exist must go too.
    if (field_->container != nullptr || field_->cells.size() > 1 || type().is_mixed ||
        !field_->initial.is_null()) {
      Add(DeleteColumn(row_, field_->place.family, qualifier + std::string(kCompanionSuffix),
                       timestamp_));
    }
  }

  // Whether an earlier put may have left a companion beside a cell of a type that is not mixed.
  bool MayHaveCompanion() const {
    if (is_erased_) return false;
    const bool stores_null = field_->container != nullptr || !field_->initial.is_null();
    return (stores_null && type().type->FindBranch("null") != nullptr) ||
           std::ranges::any_of(field_->cells, &AvroCell::is_mixed);
  }

  // The companion follows its value, and is ignored once that is newer.
  void WriteCell(const std::string& qualifier, const Value& value, int depth) {
    if (value.is_null()) {
      Add(DeleteColumn(row_, field_->place.family, qualifier, timestamp_));
    } else if (const auto* const bytes = std::get_if<std::string>(&value.data())) {
      Insert(qualifier, *bytes);
    } else if (value.node().is_scalar()) {
      Insert(qualifier, ToCellText(value));
    } else {
      std::string binary;
      avro::AppendLong(binary, static_cast<int64_t>(version_ + 1));
      avro::EncodeBinary(value.node(), value, binary, depth);
      Insert(qualifier, binary);
    }
    if (value.is_null() || type().is_mixed) {
      InsertCompanion(qualifier + std::string(kCompanionSuffix), *type().type, value);
    } else if (timestamp_ == kAutoTimestamp && MayHaveCompanion()) {
      // One that is dated ahead of the clock would outrank the new value.
      Add(DeleteColumn(row_, field_->place.family, qualifier + std::string(kCompanionSuffix)));
    }
  }

  void WriteSpread(const Value& value, const avro::Record::Mark& mark) {
    const Value& initial = field_->initial;
    // The entries of a default are in no cell, so they would be lost beside the ones that are
    // written.
    const bool is_whole = mark.whole || (!initial.is_null() && initial.size() != 0);
    if (is_whole) Erase(*field_);
    if (value.type() == avro::Type::kArray) {
      for (size_t at = 0; at < value.size(); ++at) WriteCell(ItemQualifier(at), value[at], 2);
    } else if (!is_whole) {
      for (const std::string& key : mark.entries) {
        value.entries().contains(key) ? WriteCell(EntryQualifier(key), value[key], 2)
                                      : EraseCell(EntryQualifier(key));
      }
    } else if (!value.is_null()) {
      for (const auto& [key, entry] : value.entries()) WriteCell(EntryQualifier(key), entry, 2);
    }
    // Without entries the field reads as its default, unless its own companion says otherwise.
    const bool is_default =
        value.is_null() ? initial.is_null() : !initial.is_null() && initial.size() == 0;
    if (!is_default && is_whole) InsertCompanion(field_->companion, *field_->field->type, value);
  }

  const size_t version_;
  const std::string_view row_;
  const Timestamp timestamp_;
  CellBatch& cells_;
  const FieldLayout* field_ = nullptr;
  bool is_erased_ = false;  // Whether all earlier cells of that field are being deleted.
  bool has_inserts_ = false;
  bool has_deletes_ = false;
};

}  // namespace

void EncodeChanges(const Layout& layout, std::string_view row, const Value& object,
                   const std::vector<avro::Record::Mark>& marks, Timestamp timestamp,
                   CellBatch& cells) {
  RowEncoder encoder(layout, row, timestamp, cells);
  for (size_t at = 0; at < layout.fields().size(); ++at) {
    const FieldLayout& field = layout.fields()[at];
    if (!marks[at].is_dirty()) continue;
    avro::Within(&avro::FieldError::InField, field.field->name,
                 [&] { encoder.Write(field, object.items()[at], marks[at]); });
  }
  encoder.Finish();
}

void EncodeErasure(const Layout& layout, std::string_view row, const std::vector<size_t>& fields,
                   CellBatch& cells) {
  RowEncoder encoder(layout, row, kAutoTimestamp, cells);
  for (const size_t at : fields) {
    const FieldLayout& field = layout.fields()[at];
    const avro::Node& type = *field.field->type;
    const Value blank = Value::Initial(type);
    const bool has_blank = blank.is_null() || type.items != nullptr;
    if (has_blank && blank != field.initial) {
      encoder.Write(field, blank, {.whole = true});
    } else {
      encoder.Erase(field);
    }
  }
  encoder.Finish();
}

}  // namespace colonnade::objects
