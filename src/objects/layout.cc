#include "objects/layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "avro/internal.h"
#include "model/ordered_bytes.h"
#include "model/text.h"

namespace colonnade::objects {
namespace {

constexpr size_t kKeyDigits = 19;

AvroCell NextAvroCell(const AvroCell& before, const avro::Node& type) {
  const std::vector<const avro::Node*> branches = type.alternatives_but_null();
  const avro::Node* const first = branches.empty() ? nullptr : branches[0];
  return {&type, before.base != nullptr ? avro::ResolveBranch(*before.base, type) : first,
          branches.size() > 1};
}

bool EndsLikeCompanion(std::string_view text) {
  return text.substr(0, text.find_last_not_of('_') + 1).ends_with(kCompanionSuffix);
}

}  // namespace

Layout::Layout(History history, size_t version) : history_(std::move(history)), version_(version) {
  const avro::Value initial = avro::Value::Initial(schema().root());
  for (const Place& place : history_.versions[version].places) {
    const avro::Field& field = schema().root().fields[fields_.size()];
    FieldLayout layout{&field, place, initial.items()[fields_.size()],
                       place.qualifier ? nullptr : SpreadableOf(*field.type)};
    layout.companion =
        place.qualifier.value_or(std::string(kCompanionSuffix)).append(kCompanionSuffix);
    for (const Version& any : history_.versions) {
      const size_t at = std::ranges::find(any.places, place) - any.places.begin();
      const avro::Node* const type = layout.types.emplace_back(
          at == any.places.size() ? nullptr : any.schema.root().fields[at].type);
      // Where such a default was once read as empty, an empty spread field was stored as no cells.
      if (type != nullptr && any.has_first_branch_defaults && layout.container != nullptr &&
          DefaultsToLaterNull(any.schema.root().fields[at]) && DefaultsToLaterNull(field)) {
        layout.initial = avro::Value::Initial(*layout.container);
      }
      const AvroCell before = layout.cells.empty() ? AvroCell() : layout.cells.back();
      layout.cells.push_back(
          type == nullptr
              ? AvroCell()
              : NextAvroCell(before, place.qualifier ? *type : *SpreadableOf(*type)->items));
    }
    fields_.push_back(std::move(layout));
  }
}

size_t Layout::FieldIndex(std::string_view name) const {
  if (const std::optional<size_t> at = schema().root().FindField(name)) return *at;
  throw Error(Code::kUnknownFamily,
              fmt::format("{} has no field {}", schema().root().short_name(), Quoted(name)));
}

std::string Layout::RowOf(const Key& key) const {
  if (key.type() != history_.key_type.value_or(key.type())) {
    throw Error(Code::kBadKey, fmt::format("the store's keys are {}, and {} is not one",
                                           key.type() == KeyType::kString ? "integers" : "strings",
                                           Quoted(key.text())));
  }
  if (key == Key("")) throw Error(Code::kBadKey, "a key cannot be empty");
  if (key.type() == KeyType::kString) return key.text();
  return fmt::format("{}{:0{}}", key.integer() < 0 ? "-" : "",
                     static_cast<uint64_t>(key.integer()) & ~kSignBit, kKeyDigits);
}

Key Layout::KeyOf(std::string_view row) const {
  if (history_.key_type != KeyType::kInteger) return row;
  std::string_view digits = row;
  const bool is_negative = ConsumePrefix(digits, "-");
  const int64_t number = ParseInteger(digits).value_or(-1);
  if (number < 0 || digits.size() != kKeyDigits) {
    throw Error(Code::kBadKey,
                fmt::format("the row {} stands for no integer key, which has {} digits",
                            Quoted(row), kKeyDigits));
  }
  return is_negative ? number + INT64_MIN : number;
}

std::string EntryQualifier(std::string_view key) {
  return std::string(key).append(EndsLikeCompanion(key) ? "_" : "");
}

std::string_view EntryKey(std::string_view qualifier) {
  return qualifier.substr(0, qualifier.size() - (EndsLikeCompanion(qualifier) ? 1 : 0));
}

std::string ItemQualifier(size_t index) { return fmt::format("{:010}", index); }

}  // namespace colonnade::objects
