#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "colonnade/rows.h"

// The one table of what each type does: parse, format, compare and encode. Unless a function says
// otherwise, the values that it is given are not NULL.
namespace colonnade {

inline bool IsNumeric(TypeKind kind) {
  return kind == TypeKind::kInteger || kind == TypeKind::kDouble || kind == TypeKind::kDecimal;
}
inline bool IsTemporal(TypeKind kind) {
  return kind == TypeKind::kDate || kind == TypeKind::kTimestamp || kind == TypeKind::kTimestampTz;
}
inline bool IsUntyped(TypeKind kind) {
  return kind == TypeKind::kUntyped || kind == TypeKind::kUntypedNumber;
}
// Whether a value of the kind is Datum::bytes().
inline bool IsString(TypeKind kind) {
  return IsUntyped(kind) || kind == TypeKind::kText || kind == TypeKind::kBytes;
}

// Returns the kind that a word of SQL names, in any letter case, such as "bigint".
std::optional<TypeKind> TypeKindNamed(std::string_view word);
// Returns why no column can have the type, or nothing if one can.
std::string_view ColumnTypeProblem(DataType type);

// Reads a value from any of its spellings. Returns nullopt if the text is none, or the type cannot
// hold it exactly. "NaN" is a NULL DOUBLE. A string views `text`.
std::optional<Datum> ParseDatum(DataType type, std::string_view text);
// Appends the canonical text of a value.
void AppendText(TypeKind kind, const Datum& value, std::string& out);

// Returns a number below, at or above 0 as `a` is below, equal to or above `b`.
using Comparator = int (*)(const Datum& a, const Datum& b);
// Returns the comparator of two kinds. Numbers compare by value, that of a DOUBLE being the decimal
// which its canonical text spells. REQUIRES: the kinds are equal, both are numeric, or both are
// strings that are ordered by their bytes.
Comparator ComparatorOf(TypeKind a, TypeKind b);

// Appends bytes that compare as the values do, also when more follow, and that are equal just when
// the values are. Row keys are stored so (docs/format.md).
void AppendOrderedKey(TypeKind kind, const Datum& value, std::string& key);
// Removes such bytes from the start of `key`, and returns their value, whose bytes are in `key` or
// in `arena`. Throws kCorruption if they are cut short.
Datum ConsumeOrderedKey(DataType type, std::string_view& key, Arena& arena);

// Returns the value, which may be NULL, with any bytes of it copied to the arena.
inline Datum CopyTo(Arena& arena, TypeKind kind, const Datum& value) {
  return IsString(kind) && !value.is_null() ? Datum::OfBytes(arena.Copy(value.bytes())) : value;
}

// Appends a value, which may be NULL, in a form that is quick to read back. It is sent, and
// spilled.
void Serialize(TypeKind kind, const Datum& value, std::string& out);
// Removes such a value from the start of `bytes`, which a string then views. Throws kCorruption.
Datum Deserialize(TypeKind kind, std::string_view& bytes);

// A cell holds a value's canonical text, except that an infinity is spelled as a huge number, which
// the indexes of numbers put in its place. These return the one spelling for the other.
std::string_view StoredText(TypeKind kind, std::string_view canonical);
std::string_view CanonicalText(TypeKind kind, std::string_view stored);

// Returns what a cell holds for a value. In an encoding of coarser units that is a number with a
// fraction, which no cell holds, but which compares with them as the value does.
// REQUIRES: the encoding is not kUnscaled.
std::string StoredTextOf(CellType cell, const Datum& value);
// Returns the value that a cell's text stands for, which a string views, or nullopt if it is none.
std::optional<Datum> ValueOfStored(CellType cell, std::string_view stored);
// Whether such cells are in the order of their values when they are compared as numbers. Otherwise
// they are so by their bytes, unless the encoding is kUnscaled.
inline bool IsStoredAsNumber(CellType cell) {
  return cell.encoding == Encoding::kText ? IsNumeric(cell.type.kind)
                                          : cell.encoding != Encoding::kUnscaled;
}

}  // namespace colonnade
