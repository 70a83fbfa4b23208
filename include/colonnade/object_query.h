#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "colonnade/cell.h"
#include "colonnade/condition.h"

#pragma GCC visibility push(default)

// The queries of an object store (objects.h), as values.
namespace colonnade::objects {

// The numbers are stored, and never change.
enum class KeyType : uint8_t { kString = 0, kInteger = 1 };

// Strings, which are not empty, sort as bytes, and integers by value. A store has one kind.
class Key {
 public:
  // NOLINTBEGIN(google-explicit-constructor): a key is written as its value.
  Key(std::string text) : value_(std::move(text)) {}
  Key(std::string_view text) : value_(std::string(text)) {}
  Key(const char* text) : value_(text) {}
  template <std::integral Integer>
  Key(Integer number) : value_(static_cast<int64_t>(number)) {}
  // NOLINTEND(google-explicit-constructor)

  KeyType type() const { return static_cast<KeyType>(value_.index()); }
  // An integer's is decimal.
  std::string text() const {
    return type() == KeyType::kString ? std::get<std::string>(value_) : std::to_string(integer());
  }
  // REQUIRES: the key is an integer.
  int64_t integer() const { return std::get<int64_t>(value_); }

  auto operator<=>(const Key&) const = default;

 private:
  std::variant<std::string, int64_t> value_;
};

// A test of objects. The default keeps them all.
//
//   Filter::Field("salary", Filter::Op::kGreater, 1000) &&
//       Filter::Entry("tags", "team", Filter::Op::kEqual, "db")
struct Filter {
  // The numbers of all three are serialized, and never change.
  enum class Kind : uint8_t { kAll = 0, kAny = 1, kTest = 2 };
  enum class Op : uint8_t {
    kEqual = 0,
    kNotEqual = 1,
    kLess = 2,
    kLessOrEqual = 3,
    kGreater = 4,
    kGreaterOrEqual = 5
  };
  // What becomes of an object whose field is null, or whose map lacks the entry.
  enum class IfMissing : uint8_t { kKeep = 0, kDrop = 1 };

  Kind kind = Kind::kAll;
  std::vector<Filter> members = {};

  // A test compares a top-level scalar field, or one entry of a top-level map of scalars, in the
  // order of its Avro type. The operand is read as that type. In a union of several, a number is
  // compared with numeric branches and a string with the others, and the rest are just not equal.
  std::string field = {};
  std::optional<std::string> entry = {};
  Op op = Op::kEqual;
  Literal operand = {};
  IfMissing if_missing = IfMissing::kKeep;

  static Filter Field(std::string field, Op op, Literal operand,
                      IfMissing if_missing = IfMissing::kKeep) {
    return {Kind::kTest, {}, std::move(field), {}, op, std::move(operand), if_missing};
  }
  static Filter Entry(std::string field, std::string key, Op op, Literal operand,
                      IfMissing if_missing = IfMissing::kKeep) {
    return {Kind::kTest, {}, std::move(field), std::move(key), op, std::move(operand), if_missing};
  }

  // Reads comparisons such as `temp > 0 AND (station = 'a' OR tags:kind = 'b')`, which no missing
  // value meets. Throws kHqlParseError.
  static Filter Parse(std::string_view text, std::span<const Literal> parameters = {});

  bool operator==(const Filter&) const = default;
};

Filter operator&&(Filter left, Filter right);
Filter operator||(Filter left, Filter right);

struct Query {
  // Both ends are inclusive, and either may be open.
  std::optional<Key> start = {};
  std::optional<Key> end = {};
  // The fields to read, or none for all. The others hold their defaults.
  std::vector<std::string> fields = {};
  Filter filter = {};
  // Counts the objects that pass the filter. 0 or less is none.
  int64_t limit = 0;
  // Only what was written from `start_time` until before `end_time` is read, and an object with
  // none of that is left out. For one timestamp, end just after it.
  std::optional<Timestamp> start_time = {};
  std::optional<Timestamp> end_time = {};

  // Set by Store::Partitions(): the rows above one and up to the other, and who keeps them.
  std::string after_row = {};
  std::string last_row = {};
  std::vector<std::string> hosts = {};

  // For another process. The second throws kBadFormat.
  std::string Serialize() const;
  static Query Deserialize(std::string_view bytes);

  bool operator==(const Query&) const = default;
};

}  // namespace colonnade::objects

#pragma GCC visibility pop
