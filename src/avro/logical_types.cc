#include "avro/logical_types.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <cmath>

namespace colonnade::avro {
namespace {

struct LogicalType {
  std::string_view name = {};
  Type type = Type::kNull;
  size_t size = 0;  // Of a fixed.
  // Types that measure the same thing differ only in their unit.
  std::string_view measures = {};
  int64_t nanoseconds = 0;
};

constexpr LogicalType kLogicalTypes[] = {
    {"big-decimal", Type::kBytes},
    {"uuid", Type::kString},
    {"uuid", Type::kFixed, 16},
    {"duration", Type::kFixed, 12},
    {"date", Type::kInt},
    {"time-millis", Type::kInt, 0, "time", 1'000'000},
    {"time-micros", Type::kLong, 0, "time", 1'000},
    {"timestamp-millis", Type::kLong, 0, "instant", 1'000'000},
    {"timestamp-micros", Type::kLong, 0, "instant", 1'000},
    {"timestamp-nanos", Type::kLong, 0, "instant", 1},
    {"local-timestamp-millis", Type::kLong, 0, "local time", 1'000'000},
    {"local-timestamp-micros", Type::kLong, 0, "local time", 1'000},
    {"local-timestamp-nanos", Type::kLong, 0, "local time", 1}};

// Returns null for a decimal too, since that has parameters.
const LogicalType* Find(const Node& node) {
  const auto* const found = std::ranges::find_if(kLogicalTypes, [&](const LogicalType& known) {
    return known.name == node.logical_type && known.type == node.type && known.size == node.size;
  });
  return found == std::end(kLogicalTypes) ? nullptr : found;
}

bool DifferOnlyInUnit(const Node& writer, const Node& reader) {
  if (writer.logical_type.empty() || writer.logical_type == reader.logical_type) return false;
  const LogicalType* const from = Find(writer);
  const LogicalType* const to = Find(reader);
  return from != nullptr && to != nullptr && !from->measures.empty() &&
         from->measures == to->measures;
}

std::string NameOf(const Node& node) {
  if (node.decimal)
    return fmt::format("decimal({}, {})", node.decimal->first, node.decimal->second);
  return node.logical_type.empty() ? node.name : node.logical_type;
}

}  // namespace

bool HasValidLogicalType(const Node& node) {
  if (!node.decimal) return Find(node) != nullptr;
  const auto [precision, scale] = *node.decimal;
  if (precision < 1 || scale < 0 || scale > precision) return false;
  const double bits = 8 * static_cast<double>(node.size) - 1;
  return node.type == Type::kBytes ||
         (node.type == Type::kFixed && static_cast<double>(precision) <= bits * std::log10(2));
}

void CheckSameMeaning(const Node& writer, const Node& reader, TimeUnits units, Code code) {
  assert(writer.type != Type::kUnion && reader.type != Type::kUnion);
  if (writer.logical_type == reader.logical_type && writer.decimal == reader.decimal) return;
  if (DifferOnlyInUnit(writer, reader)) {
    if (units == TimeUnits::kConverted) return;
    throw FieldError(code, fmt::format("{} cannot become {}, since stored numbers do not name "
                                       "their unit: add a field of the new type",
                                       NameOf(writer), NameOf(reader)));
  }
  // A plain type says nothing about its meaning, so it agrees with any logical type that is written
  // the same way. A decimal is not text, though, and a real number would round a timestamp.
  const bool is_written_alike = writer.type == reader.type || reader.type == Type::kLong;
  if (is_written_alike && (writer.logical_type.empty() || reader.logical_type.empty())) return;
  throw FieldError(code, fmt::format("{} cannot be read as {}", NameOf(writer), NameOf(reader)));
}

int64_t ConvertTimeUnit(int64_t number, const Node& writer, const Node& reader) {
  if (!DifferOnlyInUnit(writer, reader)) return number;
  const int64_t from = Find(writer)->nanoseconds;
  const int64_t to = Find(reader)->nanoseconds;
  if (from < to && number % (to / from) == 0) return number / (to / from);
  int64_t product = 0;
  if (from > to && !__builtin_mul_overflow(number, from / to, &product)) return product;
  throw FieldError(Code::kBadValue, fmt::format("the {} {} has no exact value in {}",
                                                NameOf(writer), number, NameOf(reader)));
}

bool IsDecimal(const Node& type) { return type.logical_type.ends_with("decimal"); }

bool SpellsNumber(std::string_view bytes) {
  if (bytes.starts_with('-') || bytes.starts_with('+')) bytes.remove_prefix(1);
  const auto digits = std::ranges::count_if(bytes, [](char c) { return c >= '0' && c <= '9'; });
  const bool has_point = bytes.find('.') != std::string_view::npos;
  return digits != 0 && digits + (has_point ? 1 : 0) == std::ssize(bytes);
}

}  // namespace colonnade::avro
