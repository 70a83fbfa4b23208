#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)

// Apache Avro's schemas, values and encodings, as the object store needs them (docs/objects.md).
namespace colonnade::avro {

inline constexpr size_t kMaxSchemaBytes = size_t{4} << 20;
// Of records, arrays and maps within each other.
inline constexpr int kMaxDepth = 200;

class Value;
struct Node;

enum class Type : uint8_t {
  kNull,
  kBoolean,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kBytes,
  kString,
  kFixed,
  kEnum,
  kArray,
  kMap,
  kRecord,
  kUnion
};

struct Field {
  std::string name = {};
  std::vector<std::string> aliases = {};
  const Node* type = nullptr;
  std::shared_ptr<const Value> default_value = {};  // Null if it has none.
};

// One type of a schema. Its `type` says which members count.
struct Node {
  Type type = Type::kNull;
  // What a union calls it: the full name of a record, an enum or a fixed, and else "int", "map"...
  std::string name = "null";
  std::vector<std::string> aliases = {};
  std::vector<Field> fields = {};
  std::vector<std::string> symbols = {};
  std::optional<size_t> default_symbol = {};
  const Node* items = nullptr;  // Of an array or a map.
  std::vector<const Node*> branches = {};
  size_t size = 0;
  std::optional<std::pair<int64_t, int64_t>> decimal = {};  // Precision and scale.
  // Such as "date" or "decimal". It is empty if the schema names none, or one that the
  // specification does not allow here.
  std::string logical_type = {};

  bool is_scalar() const { return type < Type::kArray; }
  std::string_view short_name() const { return std::string_view(name).substr(name.rfind('.') + 1); }
  // A union's branches, or else this type alone.
  std::vector<const Node*> alternatives() const {
    return type == Type::kUnion ? branches : std::vector{this};
  }

  std::vector<const Node*> alternatives_but_null() const {
    std::vector<const Node*> others = alternatives();
    std::erase(others, FindBranch("null"));
    return others;
  }
  std::optional<size_t> FindField(std::string_view field) const;
  std::optional<size_t> FindSymbol(std::string_view symbol) const;
  // Returns the alternative that has this full name, or else the only one that has this short name,
  // or else null.
  const Node* FindBranch(std::string_view branch) const;
};

// A parsed schema. Each distinct one is kept until the process ends, so that nodes, and the values
// that point to them, may be copied and kept freely. Cheap to copy, and thread-safe.
class Schema {
 public:
  // Throws kBadSchema with the field's path, or kLimitExceeded.
  static Schema Parse(std::string_view json);
  // Parses the schema that data has been written with. So that the data can be read, a name may be
  // any text, and a default that does not fit is left out with a warning.
  static Schema ParseWritten(std::string_view json);

  const Node& root() const;
  // All that was given, docs and other attributes included, in a normal form.
  const std::string& text() const;
  // One for each default that Avro forbids, and that was accepted all the same.
  const std::vector<std::string>& warnings() const;

  bool operator==(const Schema&) const = default;

 private:
  struct Parsed;
  explicit Schema(const Parsed* parsed) : parsed_(parsed) {}
  static Schema Parse(std::string_view json, bool is_strict);

  const Parsed* parsed_;
};

}  // namespace colonnade::avro

#pragma GCC visibility pop
