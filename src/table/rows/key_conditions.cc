#include "table/rows/key_conditions.h"

#include <algorithm>
#include "model/number.h"
#include "model/ordered_bytes.h"

namespace colonnade {
namespace {

using enum Comparison;
using Kind = Condition::Kind;

class Rewriter {
 public:
  explicit Rewriter(const TableShape& shape) : shape_(shape) {}

  // `prefixes[n]` is the encoding of the first n columns, for as many as the ANDs around the
  // condition have fixed. Returns them with those that it fixes itself.
  std::vector<std::string> Rewrite(Condition& condition, std::vector<std::string> prefixes) const {
    if (condition.kind == Kind::kColumn || condition.kind == Kind::kAnd) {
      const std::span<Condition> conjuncts =
          condition.kind == Kind::kAnd ? condition.operands : std::span(&condition, 1);
      while (Extend(conjuncts, prefixes)) continue;
    }
    for (Condition& operand : condition.operands) Rewrite(operand, prefixes);
    for (size_t part = 0; part < std::min(prefixes.size(), shape_.key().size()); ++part) {
      if (const auto encoded = Encodings(condition, part))
        condition = RowTest(condition, *encoded, prefixes[part], part);
    }
    return prefixes;
  }

 private:
  // Returns the encodings of a test's literals, if it tests that part of the key, and they are its
  // values.
  std::optional<std::vector<std::string>> Encodings(const Condition& test, size_t part) const {
    const Family& column = shape_.columns()[shape_.key()[part]];
    if (test.kind != Kind::kColumn ||
        test.column != ColumnSelector{column.name, Pattern::Exact("")} ||
        test.comparison == kExists)
      return std::nullopt;
    if (!shape_.is_keyed_by_string() &&
        (test.comparison == kNotEqual || test.comparison > kStartsWith))
      return std::nullopt;
    if (test.comparison >= kStartsWith && !IsString(column.type.kind)) return std::nullopt;
    std::vector<std::string> encodings;
    for (const Literal& literal : test.literals) {
      if (literal.is_number != IsNumeric(column.type.kind)) return std::nullopt;
      std::string& bytes = encodings.emplace_back();
      if (shape_.is_keyed_by_string()) {
        bytes = literal.text;
        continue;
      }
      const Datum value = ParseDatum(column.type, literal.text).value_or(Datum());
      if (value.is_null() ||
          (literal.is_number &&
           Number::Parse(literal.text) != Number::Parse(StoredTextOf({column.type}, value))))
        return std::nullopt;
      AppendOrderedKey(column.type.kind, value, bytes);
      if (test.comparison == kStartsWith) bytes.pop_back();  // The string's end.
    }
    return encodings;
  }

  // Fixes the next column, and returns true, if a conjunct gives it one value.
  bool Extend(std::span<const Condition> conjuncts, std::vector<std::string>& prefixes) const {
    if (prefixes.size() > shape_.key().size()) return false;
    for (const Condition& test : conjuncts) {
      const auto encoded = test.comparison == kIn && test.literals.size() == 1
                               ? Encodings(test, prefixes.size() - 1)
                               : std::nullopt;
      if (!encoded) continue;
      prefixes.push_back(prefixes.back() + encoded->front());
      return true;
    }
    return false;
  }

  // The result is equal to the test among the rows that have the prefix.
  Condition RowTest(const Condition& test, const std::vector<std::string>& encodings,
                    const std::string& prefix, size_t part) const {
    const Where row = Where::Row();
    std::vector<Literal> keys;
    for (const std::string& bytes : encodings) keys.emplace_back(prefix + bytes);
    if (part + 1 == shape_.key().size() || test.comparison == kLess ||
        test.comparison == kGreaterOrEqual || test.comparison == kStartsWith) {
      return row.Compare(test.comparison, std::move(keys));
    }
    // Other columns follow, so each value stands for all keys that start with it.
    if (test.comparison == kIn) {
      Condition any{.kind = Kind::kOr};
      for (const Literal& key : keys) any.operands.push_back(row.StartsWith(key.text));
      return any;
    }
    const std::optional<std::string> end = PrefixEnd(keys.front().text);
    if (!end) return {.kind = test.comparison == kLessOrEqual ? Kind::kAnd : Kind::kOr};
    return test.comparison == kLessOrEqual ? row < *end : row >= *end;
  }

  const TableShape& shape_;
};

}  // namespace

size_t UseRowTests(Condition& condition, const TableShape& shape) {
  return shape.is_typed() ? Rewriter(shape).Rewrite(condition, {""}).size() - 1 : 0;
}

}  // namespace colonnade
