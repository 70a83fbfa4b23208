#include "model/table_shape.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "colonnade/cell.h"
#include "colonnade/error.h"
#include "model/text.h"

namespace colonnade {
namespace {

constexpr char kSeparator = '|';
constexpr char kEscape = '\\';

std::vector<std::string> SplitKeyText(std::string_view text) {
  std::vector<std::string> fields(1);
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == kSeparator) {
      fields.emplace_back();
      continue;
    }
    const bool is_escape = text[at] == kEscape && at + 1 < text.size() &&
                           (text[at + 1] == kSeparator || text[at + 1] == kEscape);
    if (is_escape) ++at;
    fields.back() += text[at];
  }
  return fields;
}

}  // namespace

TableShape::TableShape(const Schema& schema) : generation_(schema.generation) {
  if (!schema.is_typed()) {
    key_ = {0};
    columns_.push_back({.name = std::string(kRowName), .key_position = 1});
  }
  for (const Family& family : schema.families) {
    if (family.dropped) continue;
    if (family.key_position != 0) key_.push_back(columns_.size());
    columns_.push_back(family);
  }
  assert(!key_.empty());
  std::ranges::sort(key_, {}, [this](size_t column) { return columns_[column].key_position; });
}

std::optional<size_t> TableShape::Find(std::string_view name) const {
  const auto found = std::ranges::find(columns_.begin() + (is_typed() ? 0 : 1), columns_.end(),
                                       name, &Family::name);
  return found == columns_.end() ? std::nullopt : std::optional<size_t>(found - columns_.begin());
}

CellType TableShape::TypeOf(size_t position, const Pattern& qualifier) const {
  const Family& family = columns_[position];
  if (family.options.counter.value_or(false)) return {{TypeKind::kInteger}};
  return family.type == DataType() && qualifier == Pattern::Exact("") ? family.field
                                                                      : CellType{family.type};
}

std::string TableShape::EncodeKey(std::span<const Datum> row) const {
  std::string key;
  for (const size_t column : key_) {
    if (row[column].is_null()) {
      throw Error(Code::kConstraintViolation,
                  fmt::format("the column {} is in the primary key, and cannot be NULL",
                              Quoted(columns_[column].name)));
    }
    if (is_keyed_by_string()) {
      key = row[column].bytes();
    } else {
      AppendOrderedKey(columns_[column].type.kind, row[column], key);
    }
  }
  if (key.empty() || key.size() > kMaxKeyBytes) {
    throw Error(Code::kBadKey, fmt::format("a primary key has from 1 to {} bytes, not {}",
                                           kMaxKeyBytes, key.size()));
  }
  return key;
}

void TableShape::DecodeKey(std::string_view key, std::span<Datum> row, Arena& arena) const {
  for (const size_t column : key_) {
    row[column] = is_keyed_by_string() ? Datum::OfBytes(key)
                                       : ConsumeOrderedKey(columns_[column].type, key, arena);
  }
}

std::string TableShape::TextOfKey(std::string_view key) const {
  if (is_keyed_by_string()) return std::string(key);
  Arena arena;
  std::string text;
  for (const size_t column : key_) {
    if (column != key_.front()) text += kSeparator;
    const DataType type = columns_[column].type;
    for (const char byte : ConsumeOrderedKey(type, key, arena).Text(type)) {
      if (byte == kSeparator || byte == kEscape) text += kEscape;
      text += byte;
    }
  }
  return text;
}

std::string TableShape::KeyOfText(std::string_view text) const {
  const std::vector<std::string> fields =
      key_.size() == 1 ? std::vector{std::string(text)} : SplitKeyText(text);
  if (fields.size() != key_.size()) {
    throw Error(
        Code::kBadKey,
        fmt::format("the row {} has {} parts between \"|\", and the primary key has {} columns",
                    Quoted(text), fields.size(), key_.size()));
  }
  std::vector<Datum> row(columns_.size());
  for (size_t at = 0; at < key_.size(); ++at) {
    const Family& column = columns_[key_[at]];
    row[key_[at]] = ParseDatum(column.type, fields[at]).value_or(Datum());
    if (!row[key_[at]].is_null()) continue;
    throw Error(Code::kBadKey, fmt::format("the row {} does not fit the key column {}, which is {}",
                                           Quoted(text), Quoted(column.name), column.type.Name()));
  }
  return EncodeKey(row);
}

}  // namespace colonnade
