#include "objects/object_decoder.h"

#include <fmt/core.h>

#include <algorithm>

#include "avro/internal.h"
#include "colonnade/avro/codec.h"
#include "model/text.h"
#include "objects/cell_text.h"

namespace colonnade::objects {
namespace {

using avro::FieldError;
using avro::Value;

[[noreturn]] void Refuse(std::string problem) {
  throw FieldError(Code::kBadValue, std::move(problem));
}

}  // namespace

ObjectDecoder::ObjectDecoder(LayoutPtr layout, std::function<LayoutPtr()> reload)
    : layout_(std::move(layout)), reload_(std::move(reload)), fields_(layout_->fields().size()) {
  for (size_t at = 0; at < fields_.size(); ++at) {
    const std::string_view name = layout_->fields()[at].place.family;
    auto family = std::ranges::find(families_, name, &FamilyFields::name);
    if (family == families_.end()) family = families_.insert(family, FamilyFields{name});
    family->fields.push_back(at);
  }
}

ObjectDecoder::Version* ObjectDecoder::PlaceOf(const CellView& cell) {
  // Families mostly come in the order of their fields, so the search starts at the last one.
  for (size_t tried = 0;; ++tried) {
    if (tried == families_.size()) return nullptr;
    if (families_[family_].name == cell.family) break;
    if (++family_ == families_.size()) family_ = 0;
  }
  for (const size_t at : families_[family_].fields) {
    const FieldLayout& field = layout_->fields()[at];
    if (cell.qualifier == field.place.qualifier) return &fields_[at].own.value;
    if (cell.qualifier == field.companion) return &fields_[at].own.companion;
    if (field.container == nullptr) continue;
    const size_t suffix = cell.qualifier.ends_with(kCompanionSuffix) ? kCompanionSuffix.size() : 0;
    auto& spread = fields_[at].spread;
    Slot& slot =
        spread
            .try_emplace(spread.end(),
                         std::string(cell.qualifier.substr(0, cell.qualifier.size() - suffix)))
            ->second;
    return suffix == 0 ? &slot.value : &slot.companion;
  }
  return nullptr;
}

void ObjectDecoder::Add(const CellView& cell) {
  Version* const place = PlaceOf(cell);
  if (place == nullptr || place->timestamp) return;
  place->bytes = cell.value;
  place->timestamp = cell.timestamp;
}

std::pair<const avro::Node*, AvroCell> ObjectDecoder::TypesIn(const FieldLayout& field,
                                                              int64_t version_number) {
  if (version_number > std::ssize(newest_->history().versions)) newest_ = reload_();
  const FieldLayout& known = newest_->fields()[&field - layout_->fields().data()];
  if (version_number < 1 || version_number > std::ssize(known.types) ||
      known.types[version_number - 1] == nullptr) {
    Refuse(fmt::format("its cell names version {}, which has no such field", version_number));
  }
  return {known.types[version_number - 1], known.cells[version_number - 1]};
}

const avro::Node* ObjectDecoder::ReadCompanion(const FieldLayout& field, std::string_view text,
                                               bool of_field) {
  const size_t mark = text.find(" v");
  const auto [type, cell] = TypesIn(
      field, mark == std::string_view::npos ? 1 : ParseInteger(text.substr(mark + 2)).value_or(0));
  const std::vector<const avro::Node*> branches = (of_field ? type : cell.type)->alternatives();
  const int64_t branch = ParseInteger(text.substr(0, mark)).value_or(-1);
  if (branch < 0 || branch >= std::ssize(branches)) {
    Refuse(fmt::format("its companion {} names no branch", Quoted(text)));
  }
  return branches[branch];
}

std::optional<Value> ObjectDecoder::DecodeCell(const FieldLayout& field, Slot& slot) {
  const AvroCell& own = field.cells[layout_->version()];
  const std::optional<Timestamp> written = std::exchange(slot.value.timestamp, std::nullopt);
  const std::optional<Timestamp> told = std::exchange(slot.companion.timestamp, std::nullopt);
  const avro::Node* const named =
      told && told >= written ? ReadCompanion(field, slot.companion.bytes, false) : nullptr;
  if (named != nullptr && named->type == avro::Type::kNull) {
    return avro::Resolve(Value(), *own.type);
  }
  if (!written) return std::nullopt;

  const avro::Node* branch = named != nullptr ? named : own.base;
  if (branch == nullptr) Refuse("it can only be null, and has a cell");
  std::string_view bytes = slot.value.bytes;
  if (branch->is_scalar()) {
    std::optional<Value::Data> data = FromCellText(*branch, bytes);
    if (!data) {
      Refuse(fmt::format("its cell holds {}, which is not {}", Quoted(bytes),
                         avro::Described(*branch)));
    }
    Value value(*branch, *std::move(data));
    return named == nullptr ? std::move(value) : avro::Resolve(value, *own.type);
  }
  const int64_t version_number = avro::ConsumeLong(bytes);
  if (named == nullptr) branch = TypesIn(field, version_number).second.base;
  if (branch == nullptr) Refuse("its cell names a version in which it could only be null");
  Value value = avro::DecodeBinary(*branch, bytes);
  if (!bytes.empty()) Refuse("its cell has bytes after the value");
  return named == nullptr && branch == own.base ? std::move(value)
                                                : avro::Resolve(value, *own.type);
}

std::optional<Value> ObjectDecoder::DecodeSpread(const FieldLayout& field, FieldCells& cells) {
  const bool is_map = field.container->type == avro::Type::kMap;
  Value::Entries entries;
  Value::Items items;
  for (auto& spread : std::exchange(cells.spread, {})) {
    const std::string_view key = EntryKey(spread.first);
    std::optional<Value> value =
        avro::Within(&FieldError::InEntry, key, [&] { return DecodeCell(field, spread.second); });
    if (!value) continue;
    is_map ? void(entries.emplace_hint(entries.end(), key, *std::move(value)))
           : items.push_back(*std::move(value));
  }
  const bool has_companion = std::exchange(cells.own.companion.timestamp, std::nullopt).has_value();
  if (entries.empty() && items.empty()) {
    if (!has_companion) return std::nullopt;
    if (ReadCompanion(field, cells.own.companion.bytes, true)->type == avro::Type::kNull) {
      return avro::Resolve(Value(), *field.field->type);
    }
  }
  return is_map ? Value(*field.container, std::move(entries))
                : Value(*field.container, std::move(items));
}

void ObjectDecoder::Finish(avro::Record& object) try {
  Value::Items& values = object.raw_fields();
  for (size_t at = 0; at < fields_.size(); ++at) {
    const FieldLayout& field = layout_->fields()[at];
    std::optional<Value> stored = avro::Within(&FieldError::InField, field.field->name, [&] {
      return field.container != nullptr ? DecodeSpread(field, fields_[at])
                                        : DecodeCell(field, fields_[at].own);
    });
    if (stored) {
      values[at] = *std::move(stored);
    } else {
      values[at] = field.initial;
    }
  }
  object.MarkClean();
} catch (...) {
  fields_.assign(fields_.size(), FieldCells());  // The next row must not inherit these cells.
  throw;
}

}  // namespace colonnade::objects
