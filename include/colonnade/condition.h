#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "colonnade/data_type.h"
#include "colonnade/scan_spec.h"

#pragma GCC visibility push(default)

namespace colonnade {

// The deepest that conditions may be nested.
inline constexpr size_t kMaxConditionDepth = 100;

// What a condition compares with. A string compares as bytes. A number is
// [+-]digits[.digits][e[+-]digits], which may have "E" or lack the digits on one side of its point.
// It compares exactly, by value, with stored text of that form; it fails against any other value.
struct Literal {
  std::string text = {};
  bool is_number = false;
  // For a parameter in SQL: the type of which `text` is the canonical text, or kNull. Without one,
  // a string takes the type of what it meets, and a number is read as it would be in a statement.
  TypeKind type = TypeKind::kUntyped;

  Literal() = default;
  // NOLINTBEGIN(google-explicit-constructor): a literal is written as its value.
  Literal(std::string bytes) : text(std::move(bytes)) {}
  Literal(std::string_view bytes) : text(bytes) {}
  Literal(const char* bytes) : text(bytes) {}
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool> && !std::same_as<Integer, char>)
  Literal(Integer number) : text(std::to_string(number)), is_number(true) {}
  // The text "true" or "false", as objects and Python store a boolean.
  template <std::same_as<bool> Boolean>
  Literal(Boolean truth) : text(truth ? "true" : "false") {}
  // A string of that one character.
  template <std::same_as<char> Character>
  Literal(Character letter) : text(1, letter) {}
  // The shortest decimal that reads back as `number`, which must be finite (kInvalidArgument).
  Literal(double number);
  // NOLINTEND(google-explicit-constructor)

  // Throws kInvalidArgument if the text is no number.
  static Literal Number(std::string text);
  // Returns a parameter of a type, such as Typed(TypeKind::kDate, "2026-01-31").
  static Literal Typed(TypeKind type, std::string text);
  // Returns the parameter NULL, which only SQL takes.
  static Literal Null() { return Typed(TypeKind::kNull, {}); }

  bool operator==(const Literal&) const = default;
};

// Which table of a join is meant. Without a join there is only the left one.
enum class Side : uint8_t { kLeft = 0, kRight = 1 };

// The numbers are sent, and never change.
enum class Comparison : uint8_t {
  kExists = 0,  // Takes no literal.
  kIn = 1,      // Takes any number of literals, and is equality with one. The others take one.
  kNotEqual = 2,
  kLess = 3,
  kLessOrEqual = 4,
  kGreater = 5,
  kGreaterOrEqual = 6,
  // These three take a string.
  kStartsWith = 7,
  kEndsWith = 8,
  kMatches = 9,  // RE2, unanchored.
};

// A test of a row. It looks at each column's *current value*, which is its first live version. A
// missing column fails every comparison, kNotEqual included, and NOT is the complement among the
// rows that have a live cell. The default is met by every row.
//
//   Where("born") < "1990" &&
//       (Where("status").In({"single", "divorced"}) || !Where("age").Exists())
struct Condition {
  // The numbers are sent, and never change.
  enum class Kind : uint8_t { kAnd = 0, kOr = 1, kNot = 2, kColumn = 3, kRow = 4 };

  Kind kind = Kind::kAnd;
  // kNot has one. Every row meets an empty kAnd, and none an empty kOr.
  std::vector<Condition> operands = {};

  // The rest is for kColumn and kRow.
  Side side = Side::kLeft;
  ColumnSelector column = {};  // Any one of its columns may meet the comparison.
  Comparison comparison = Comparison::kExists;
  std::vector<Literal> literals = {};

  bool operator==(const Condition&) const = default;
};

// A chain of one operator stays one level deep.
Condition operator&&(Condition left, Condition right);
Condition operator||(Condition left, Condition right);
Condition operator!(Condition operand);

// The left-hand side of a comparison.
class Where {
 public:
  // One column, by default the family's unqualified one.
  explicit Where(std::string family, std::string qualifier = {}, Side side = Side::kLeft);
  // Any column of the family whose qualifier matches.
  Where(std::string family, Pattern qualifier, Side side = Side::kLeft);
  static Where Row(Side side = Side::kLeft);

  Condition Compare(Comparison comparison, std::vector<Literal> literals) const;

  Condition Exists() const { return Compare(Comparison::kExists, {}); }
  Condition In(std::vector<Literal> any) const { return Compare(Comparison::kIn, std::move(any)); }
  Condition operator==(const Literal& x) const { return In({x}); }
  Condition operator!=(const Literal& x) const { return Compare(Comparison::kNotEqual, {x}); }
  Condition operator<(const Literal& x) const { return Compare(Comparison::kLess, {x}); }
  Condition operator<=(const Literal& x) const { return Compare(Comparison::kLessOrEqual, {x}); }
  Condition operator>(const Literal& x) const { return Compare(Comparison::kGreater, {x}); }
  Condition operator>=(const Literal& x) const { return Compare(Comparison::kGreaterOrEqual, {x}); }
  Condition StartsWith(std::string_view x) const { return Compare(Comparison::kStartsWith, {x}); }
  Condition EndsWith(std::string_view x) const { return Compare(Comparison::kEndsWith, {x}); }
  Condition Matches(std::string_view regex) const { return Compare(Comparison::kMatches, {regex}); }

 private:
  Where() = default;

  Condition subject_;
};

}  // namespace colonnade

#pragma GCC visibility pop
