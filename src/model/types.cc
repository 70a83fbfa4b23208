#include "model/types.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <iterator>

#include "model/calendar.h"
#include "model/decimal.h"
#include "model/number.h"
#include "model/number_text.h"
#include "model/ordered_bytes.h"
#include "model/text.h"
#include "model/utf8.h"

namespace colonnade {
namespace {

using enum TypeKind;
using Parsed = std::optional<Datum>;

// Canonical and stored.
constexpr std::pair<std::string_view, std::string_view> kInfinities[] = {{"Infinity", "1e999"},
                                                                         {"-Infinity", "-1e999"}};

template <class Value>
int Order(const Value& a, const Value& b) {
  return static_cast<int>(a > b) - static_cast<int>(a < b);
}

// Strings

Parsed ParseBytes(DataType /*type*/, std::string_view text) { return Datum::OfBytes(text); }
Parsed ParseText(DataType /*type*/, std::string_view text) {
  return IsUtf8(text) ? Parsed(Datum::OfBytes(text)) : std::nullopt;
}
void FormatBytes(const Datum& value, std::string& out) { out += value.bytes(); }
int CompareBytes(const Datum& a, const Datum& b) { return a.bytes().compare(b.bytes()); }
void EncodeBytes(const Datum& value, std::string& key) { AppendPart(key, value.bytes()); }
Datum DecodeBytes(DataType /*type*/, std::string_view& key, Arena& arena) {
  std::string scratch;
  const std::string_view bytes = ConsumePart(key, scratch);
  return Datum::OfBytes(scratch.empty() ? bytes : arena.Copy(bytes));
}

// Untyped numbers

int CompareSpelled(const Datum& a, const Datum& b) {
  const std::optional<Number> left = Number::Parse(a.bytes());
  const std::optional<Number> right = Number::Parse(b.bytes());
  if (left && right) return Order(*left, *right);
  return left || right ? Order(!left, !right) : CompareBytes(a, b);
}
void EncodeSpelled(const Datum& value, std::string& key) {
  constexpr char kAboveNumbers = 'Z';
  const std::optional<Number> number = Number::Parse(value.bytes());
  if (!number) key += kAboveNumbers;
  AppendPart(key, number ? std::string_view(number->Encode()) : value.bytes());
}

// Whole numbers, as which booleans, dates and times are held too

Parsed ParseWhole(DataType /*type*/, std::string_view text) {
  if (int64_t number = 0; ParsePlainNumber(text, number)) return Datum::OfInteger(number);
  const std::optional<Decimal> decimal = ParseDecimal(Trimmed(text));
  if (!decimal) return std::nullopt;
  const auto [units, scale] = Normalize(*decimal);
  if (scale != 0 || units < INT64_MIN || units > INT64_MAX) return std::nullopt;
  return Datum::OfInteger(static_cast<int64_t>(units));
}
void FormatWhole(const Datum& value, std::string& out) {
  const fmt::format_int text(value.integer());
  out.append(text.data(), text.size());
}
int CompareWhole(const Datum& a, const Datum& b) { return Order(a.integer(), b.integer()); }
void EncodeWhole(const Datum& value, std::string& key) { AppendInt64(key, value.integer()); }
Datum DecodeWhole(DataType /*type*/, std::string_view& key, Arena& /*arena*/) {
  return Datum::OfInteger(ConsumeInt64(key));
}

Parsed ParseBoolean(DataType /*type*/, std::string_view text) {
  constexpr std::string_view kFalseAndTrue[] = {"false", "true", "f", "t", "0", "1", "no", "yes"};
  for (size_t at = 0; at < std::size(kFalseAndTrue); ++at) {
    if (EqualsIgnoringCase(Trimmed(text), kFalseAndTrue[at])) return Datum::OfBoolean(at % 2 == 1);
  }
  return std::nullopt;
}
void FormatBoolean(const Datum& value, std::string& out) {
  out += value.boolean() ? "true" : "false";
}

// A DATE takes no time of day, and a TIMESTAMP no offset, since either would be lost. A TIMESTAMPTZ
// without an offset is in UTC.
Parsed ParseTime(DataType type, std::string_view text) {
  const std::optional<IsoTime> time = ParseIsoTime(Trimmed(text));
  if (!time || (time->has_offset && type.kind != kTimestampTz)) return std::nullopt;
  if (type.kind != kDate) return Datum::OfInteger(time->micros);
  return time->micros % kMicrosPerDay == 0 ? Parsed(Datum::OfInteger(DayOf(time->micros)))
                                           : std::nullopt;
}
void FormatDate(const Datum& value, std::string& out) { AppendDate(value.integer(), out); }
void FormatTimestamp(const Datum& value, std::string& out) {
  AppendTimestamp(value.integer(), out);
}
// The "+" is below "." and the digits, so these texts too are in the order of their times.
void FormatInstant(const Datum& value, std::string& out) {
  AppendTimestamp(value.integer(), out);
  out += "+00:00";
}

// Doubles

Parsed ParseDouble(DataType /*type*/, std::string_view text) {
  double number = 0;
  if (ParsePlainNumber(text, number)) return Datum::OfDouble(number);
  text = CanonicalText(kDouble, Trimmed(text));
  if (!text.starts_with("+-")) ConsumePrefix(text, "+");
  return ParsePlainNumber(text, number) ? Parsed(Datum::OfDouble(number)) : std::nullopt;
}
void FormatDouble(const Datum& value, std::string& out) {
  if (std::isinf(value.real())) {
    out += kInfinities[value.real() > 0 ? 0 : 1].first;
    return;
  }
  const size_t start = out.size();
  fmt::format_to(std::back_inserter(out), "{}", value.real());
  if (out.find_first_of(".e", start) == std::string::npos) out += ".0";
}
int CompareDoubles(const Datum& a, const Datum& b) { return Order(a.real(), b.real()); }
// Adding 0 turns -0 into 0. The bits of a negative number fall as it rises, so they are inverted.
void EncodeDouble(const Datum& value, std::string& key) {
  const auto bits = std::bit_cast<uint64_t>(value.real() + 0.0);
  AppendUint64(key, (bits & kSignBit) != 0 ? ~bits : bits | kSignBit);
}
Datum DecodeDouble(DataType /*type*/, std::string_view& key, Arena& /*arena*/) {
  const uint64_t bits = ConsumeUint64(key);
  return Datum::OfDouble(std::bit_cast<double>((bits & kSignBit) != 0 ? bits ^ kSignBit : ~bits));
}

// Decimals

void AppendInt128(std::string& key, Int128 number) {
  AppendInt64(key, static_cast<int64_t>(number >> 64));
  AppendUint64(key, static_cast<uint64_t>(number));
}
Int128 ConsumeInt128(std::string_view& key) {
  const Int128 high = ConsumeInt64(key);
  return high << 64 | ConsumeUint64(key);
}

Parsed ExactlyIn(DataType type, Decimal number) {
  if (type.precision == 0) return Datum::OfDecimal(number);
  const std::optional<Decimal> scaled = Rescale(number, type.scale);
  const Int128 limit = PowerOfTen(type.precision);
  if (!scaled || Normalize(number).scale > type.scale || scaled->units >= limit ||
      scaled->units <= -limit) {
    return std::nullopt;
  }
  return Datum::OfDecimal(*scaled);
}
Parsed ParseExact(DataType type, std::string_view text) {
  const std::optional<Decimal> number = ParseDecimal(Trimmed(text));
  return number ? ExactlyIn(type, *number) : std::nullopt;
}
Parsed ParseUnscaled(DataType type, std::string_view bytes) {
  Int128 units = !bytes.empty() && static_cast<int8_t>(bytes.front()) < 0 ? -1 : 0;
  for (const char byte : bytes) {
    if (__builtin_mul_overflow(units, 256, &units)) return std::nullopt;
    units += static_cast<uint8_t>(byte);
  }
  return ExactlyIn(type, {units, type.scale});
}
void FormatExact(const Datum& value, std::string& out) { AppendDecimal(value.decimal(), out); }
int CompareExact(const Datum& a, const Datum& b) {
  if (a.decimal().scale == b.decimal().scale) return Order(a.decimal().units, b.decimal().units);
  return Order(DecimalParts::Of(a.decimal()), DecimalParts::Of(b.decimal()));
}
void EncodeExact(const Datum& value, std::string& key) {
  const DecimalParts parts = DecimalParts::Of(value.decimal());
  AppendInt128(key, parts.whole);
  AppendInt128(key, parts.fraction);
}
Datum DecodeExact(DataType type, std::string_view& key, Arena& /*arena*/) {
  const Parsed value = ExactlyIn(type, DecimalParts{ConsumeInt128(key), ConsumeInt128(key)}.Join());
  if (!value) ThrowTruncatedEncoding();
  return *value;
}

// Intervals, which no key holds, and which are therefore never decoded

Parsed ParseSpan(DataType /*type*/, std::string_view text) {
  const std::optional<Interval> span = ParseInterval(text);
  return span ? Parsed(Datum::OfInterval(*span)) : std::nullopt;
}
void FormatSpan(const Datum& value, std::string& out) { AppendInterval(value.interval(), out); }
int CompareSpans(const Datum& a, const Datum& b) {
  return Order(LengthOf(a.interval()), LengthOf(b.interval()));
}
void EncodeSpan(const Datum& value, std::string& key) {
  AppendInt128(key, LengthOf(value.interval()));
}

struct TypeOperations {
  std::string_view name;
  Parsed (*parse)(DataType, std::string_view);
  void (*format)(const Datum&, std::string&);
  Comparator compare;
  void (*encode)(const Datum&, std::string&);
  Datum (*decode)(DataType, std::string_view&, Arena&);
};

// In the order of TypeKind.
constexpr TypeOperations kTypes[] = {
    {"TEXT", ParseBytes, FormatBytes, CompareBytes, EncodeBytes, DecodeBytes},
    {"TEXT", ParseText, FormatBytes, CompareBytes, EncodeBytes, DecodeBytes},
    {"BYTES", ParseBytes, FormatBytes, CompareBytes, EncodeBytes, DecodeBytes},
    {"INTEGER", ParseWhole, FormatWhole, CompareWhole, EncodeWhole, DecodeWhole},
    {"DOUBLE", ParseDouble, FormatDouble, CompareDoubles, EncodeDouble, DecodeDouble},
    {"DECIMAL", ParseExact, FormatExact, CompareExact, EncodeExact, DecodeExact},
    {"BOOLEAN", ParseBoolean, FormatBoolean, CompareWhole, EncodeWhole, DecodeWhole},
    {"DATE", ParseTime, FormatDate, CompareWhole, EncodeWhole, DecodeWhole},
    {"TIMESTAMP", ParseTime, FormatTimestamp, CompareWhole, EncodeWhole, DecodeWhole},
    {"TIMESTAMPTZ", ParseTime, FormatInstant, CompareWhole, EncodeWhole, DecodeWhole},
    {"INTERVAL", ParseSpan, FormatSpan, CompareSpans, EncodeSpan, nullptr},
    {"NULL", ParseBytes, FormatBytes, CompareBytes, EncodeBytes, nullptr},
    {"TEXT", ParseBytes, FormatBytes, CompareSpelled, EncodeSpelled, nullptr},
};

constexpr std::pair<std::string_view, TypeKind> kOtherNames[] = {
    {"VARCHAR", kText},       {"STRING", kText}, {"CHAR", kText},       {"BLOB", kBytes},
    {"BYTEA", kBytes},        {"INT", kInteger}, {"BIGINT", kInteger},  {"SMALLINT", kInteger},
    {"FLOAT", kDouble},       {"REAL", kDouble}, {"NUMERIC", kDecimal}, {"BOOL", kBoolean},
    {"DATETIME", kTimestamp},
};

const TypeOperations& OperationsOf(TypeKind kind) {
  assert(static_cast<size_t>(kind) < std::size(kTypes));
  return kTypes[static_cast<size_t>(kind)];
}

// Compares numbers of different kinds as an index does, by their stored texts.
template <TypeKind kLeft, TypeKind kRight>
int CompareMixed(const Datum& a, const Datum& b) {
  constexpr int64_t kExactInDouble = int64_t{1} << 53;
  if constexpr (kLeft > kRight) {
    return -CompareMixed<kRight, kLeft>(b, a);
  } else if constexpr (kLeft == kInteger && kRight == kDecimal) {
    return CompareExact(Datum::OfDecimal({a.integer()}), b);
  } else {
    if (kLeft == kInteger && a.integer() < kExactInDouble && a.integer() > -kExactInDouble) {
      return Order(static_cast<double>(a.integer()), b.real());
    }
    const std::string left = a.Text({kLeft});
    const std::string right = b.Text({kRight});
    return Order(*Number::Parse(StoredText(kLeft, left)),
                 *Number::Parse(StoredText(kRight, right)));
  }
}

template <class Value>
void AppendRaw(std::string& out, Value value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class Value>
Value ConsumeRaw(std::string_view& bytes) {
  Value value;
  std::memcpy(&value, ConsumeBytes(bytes, sizeof value).data(), sizeof value);
  return value;
}

}  // namespace

std::string DataType::Name() const {
  const std::string_view name = OperationsOf(kind).name;
  return precision == 0 ? std::string(name) : fmt::format("{}({}, {})", name, precision, scale);
}

std::string Datum::Text(DataType type) const {
  if (is_null()) return "NULL";
  std::string text;
  AppendText(type.kind, *this, text);
  return text;
}

std::optional<TypeKind> TypeKindNamed(std::string_view word) {
  for (auto at = static_cast<uint8_t>(kText); at <= static_cast<uint8_t>(kTimestampTz); ++at) {
    if (EqualsIgnoringCase(word, kTypes[at].name)) return TypeKind{at};
  }
  for (const auto& [name, kind] : kOtherNames) {
    if (EqualsIgnoringCase(word, name)) return kind;
  }
  return std::nullopt;
}

std::string_view ColumnTypeProblem(DataType type) {
  if (type.kind < kText || type.kind > kTimestampTz) return "needs a type, such as TEXT or INTEGER";
  if (type.kind != kDecimal && type != DataType{type.kind})
    return "has a precision, but is no DECIMAL";
  if (type.precision > kMaxDecimalDigits || type.scale > type.precision) {
    return "needs a precision from 1 to 38, and a scale that is no larger";
  }
  return {};
}

std::optional<Datum> ParseDatum(DataType type, std::string_view text) {
  return OperationsOf(type.kind).parse(type, text);
}

void AppendText(TypeKind kind, const Datum& value, std::string& out) {
  assert(!value.is_null());
  OperationsOf(kind).format(value, out);
}

Comparator ComparatorOf(TypeKind a, TypeKind b) {
  if (a == b || IsString(a)) return OperationsOf(a).compare;
  assert(IsNumeric(a) && IsNumeric(b));
  if (a == kInteger)
    return b == kDouble ? CompareMixed<kInteger, kDouble> : CompareMixed<kInteger, kDecimal>;
  if (a == kDouble)
    return b == kInteger ? CompareMixed<kDouble, kInteger> : CompareMixed<kDouble, kDecimal>;
  return b == kInteger ? CompareMixed<kDecimal, kInteger> : CompareMixed<kDecimal, kDouble>;
}

void AppendOrderedKey(TypeKind kind, const Datum& value, std::string& key) {
  assert(!value.is_null());
  OperationsOf(kind).encode(value, key);
}

Datum ConsumeOrderedKey(DataType type, std::string_view& key, Arena& arena) {
  assert(OperationsOf(type.kind).decode != nullptr);
  return OperationsOf(type.kind).decode(type, key, arena);
}

// The first byte is 0 for NULL, and else 1 plus any scale. Numbers follow least significant first.
void Serialize(TypeKind kind, const Datum& value, std::string& out) {
  out += static_cast<char>(value.is_null() ? 0 : 1 + value.decimal().scale);
  if (value.is_null()) return;
  if (IsString(kind)) {
    AppendRaw(out, static_cast<uint32_t>(value.bytes().size()));
    out += value.bytes();
  } else if (kind == kDecimal || kind == kInterval) {
    AppendRaw(out, value.decimal().units);
  } else {
    AppendRaw(out, value.integer());
  }
}

Datum Deserialize(TypeKind kind, std::string_view& bytes) {
  const int lead = ConsumeByte(bytes);
  if (lead == 0) return {};
  if (lead - 1 > kMaxDecimalDigits) ThrowTruncatedEncoding();
  if (IsString(kind)) return Datum::OfBytes(ConsumeBytes(bytes, ConsumeRaw<uint32_t>(bytes)));
  if (kind == kDecimal || kind == kInterval)
    return Datum::OfDecimal({ConsumeRaw<Int128>(bytes), lead - 1});
  return Datum::OfInteger(ConsumeRaw<int64_t>(bytes));
}

std::string_view StoredText(TypeKind kind, std::string_view canonical) {
  for (const auto& [shown, stored] : kInfinities) {
    if (kind == kDouble && canonical == shown) return stored;
  }
  return canonical;
}

std::string_view CanonicalText(TypeKind kind, std::string_view stored) {
  for (const auto& [shown, huge] : kInfinities) {
    if (kind == kDouble && stored == huge) return shown;
  }
  return stored;
}

std::string StoredTextOf(CellType cell, const Datum& value) {
  assert(cell.encoding != Encoding::kUnscaled);
  if (cell.encoding == Encoding::kMilliseconds)
    return Datum::OfDecimal(Normalize({value.integer(), 3})).Text({kDecimal});
  if (cell.encoding != Encoding::kText) return value.Text({kInteger});
  std::string text = value.Text(cell.type);
  const std::string_view stored = StoredText(cell.type.kind, text);
  return stored.data() == text.data() ? text : std::string(stored);
}

std::optional<Datum> ValueOfStored(CellType cell, std::string_view stored) {
  if (IsString(cell.type.kind)) return Datum::OfBytes(stored);
  if (cell.encoding == Encoding::kText)
    return OperationsOf(cell.type.kind).parse(cell.type, stored);
  if (cell.encoding == Encoding::kUnscaled) return ParseUnscaled(cell.type, stored);
  const std::optional<int64_t> count = ParseInteger(stored);
  const int64_t unit = cell.encoding == Encoding::kDays           ? kMicrosPerDay
                       : cell.encoding == Encoding::kMilliseconds ? 1000
                                                                  : 1;
  if (!count || !IsInCalendar(Int128{*count} * unit)) return std::nullopt;
  return Datum::OfInteger(cell.type.kind == kDate ? *count : *count * unit);
}

}  // namespace colonnade
