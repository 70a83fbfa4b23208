#include "objects/field_types.h"

#include <algorithm>

namespace colonnade::objects {
namespace {

using avro::Type;
using enum TypeKind;

constexpr std::pair<std::string_view, CellType> kTimes[] = {
    {"date", {{kDate}, Encoding::kDays}},
    {"timestamp-millis", {{kTimestampTz}, Encoding::kMilliseconds}},
    {"timestamp-micros", {{kTimestampTz}, Encoding::kMicroseconds}},
    {"local-timestamp-millis", {{kTimestamp}, Encoding::kMilliseconds}},
    {"local-timestamp-micros", {{kTimestamp}, Encoding::kMicroseconds}}};

CellType CellTypeOf(const avro::Node& type) {
  for (const auto& [name, cell] : kTimes) {
    if (type.logical_type == name) return cell;
  }
  if (type.decimal && type.decimal->first <= kMaxDecimalDigits) {
    const auto [precision, scale] = *type.decimal;
    return {{kDecimal, static_cast<uint8_t>(precision), static_cast<uint8_t>(scale)},
            Encoding::kUnscaled};
  }
  switch (type.type) {
    case Type::kBoolean:
      return {{kBoolean}};
    case Type::kInt:
    case Type::kLong:
      return {{kInteger}};
    case Type::kFloat:
    case Type::kDouble:
      return {{kDouble}};
    case Type::kString:
    case Type::kEnum:
      return {{kText}};
    case Type::kBytes:
    case Type::kFixed:
      return {{kBytes}};
    default:
      return {};
  }
}

CellType CellTypeOf(const FieldLayout& field, size_t version) {
  const std::vector<const avro::Node*> branches =
      field.cells[version].type->alternatives_but_null();
  if (branches.empty() || std::ranges::any_of(field.cells, &AvroCell::is_mixed)) return {};
  const CellType newest = CellTypeOf(*branches.front());
  // The cells that an earlier version wrote must spell their values in the same way.
  const auto differs = [&newest](const AvroCell& cell) {
    return cell.base != nullptr && CellTypeOf(*cell.base).encoding != newest.encoding;
  };
  return std::ranges::any_of(field.cells, differs) ? CellType() : newest;
}

}  // namespace

void DeclareFieldTypes(const Layout& layout, Schema& table) {
  for (Family& family : table.families) family.field = {};
  for (const FieldLayout& field : layout.fields()) {
    Family* const family = table.FindFamily(field.place.family);
    if (family != nullptr && field.place.qualifier == "" &&
        !family->options.counter.value_or(false))
      family->field = CellTypeOf(field, layout.version());
  }
}

}  // namespace colonnade::objects
