#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "colonnade/avro/schema.h"
#include "colonnade/error.h"

#pragma GCC visibility push(default)

namespace colonnade::avro {

// A failure at some place within a value or a schema.
class FieldError : public Error {
 public:
  FieldError(Code code, std::string problem, std::string path = {});

  // Such as `boss.pages[2].links["a"]`.
  const std::string& path() const { return path_; }

  // The same failure, seen from the record, array or map one level up.
  FieldError InField(std::string_view name) const;
  FieldError InItem(size_t index) const;
  FieldError InEntry(std::string_view key) const;

 private:
  std::string problem_;
  std::string path_;
};

// Returns `work()`, and adds a step to the path of its failure, as in
// Within(&FieldError::InItem, 3, work).
template <class Step, class Place, class Work>
decltype(auto) Within(Step step, const Place& place, Work work) {
  try {
    return work();
  } catch (const FieldError& error) {
    throw(error.*step)(place);
  }
}

// A struct is bound to a record by naming its members:
//
//   struct Visit {
//     std::string url;
//     std::optional<int64_t> bytes;
//     static void Bind(auto& self, auto field) {
//       field("url", self.url);
//       field("bytes", self.bytes);
//     }
//   };
template <class T>
concept Bound = requires(T& object) { T::Bind(object, [](std::string_view, auto&) {}); };

// A value and its type. In a union that type is the branch, so a value never has to be guessed.
// What does not fit is a FieldError with kBadValue. To change one, see record.h.
class Value {
 public:
  using Items = std::vector<Value>;  // Of an array, or the fields of a record.
  using Entries = std::map<std::string, Value, std::less<>>;
  // A boolean, and the position of an enum's symbol, are integers.
  using Data = std::variant<std::monostate, int64_t, double, std::string, Items, Entries>;

  Value();  // Null.
  // REQUIRES: the node is no union, and the data fits it.
  Value(const Node& node, Data data) : node_(&node), data_(std::move(data)) {}

  // A record has its fields' defaults. Anything else, and a field without one, is null if it may
  // be, and otherwise zero, empty, or the first symbol or branch.
  static Value Initial(const Node& type);

  // Converts nullptr, bool, a number, a string, a Value, a bound struct, or an optional, vector or
  // map of those. In a union the C++ type picks the branch: a string is a string before it is
  // bytes, a symbol or a fixed, and a 32-bit integer is an int before it is a long.
  template <class T>
  static Value Of(const Node& type, const T& source);
  // The other way. A string or a string_view takes bytes, a fixed or a symbol too.
  template <class T>
  T As() const;

  const Node& node() const { return *node_; }
  Type type() const { return node_->type; }
  bool is_null() const { return type() == Type::kNull; }
  const Data& data() const { return data_; }

  const Items& items() const;
  const Entries& entries() const;
  // Of an array or a map.
  size_t size() const { return type() == Type::kMap ? entries().size() : items().size(); }
  // A record's field or a map's entry, and an array's item, which must exist.
  const Value& operator[](std::string_view name) const;
  const Value& operator[](size_t index) const;

  // Types are compared by name, and floating-point numbers by their bits, except that all NaNs are
  // equal.
  bool operator==(const Value& other) const;

 private:
  friend class Editor;
  friend class Record;

  static const Node& Choose(const Node& type, std::initializer_list<Type> preferred,
                            std::string_view what);
  static Value OfInteger(const Node& type, int64_t number, bool is_narrow);
  static Value OfReal(const Node& type, double number, bool is_narrow);
  static Value OfText(const Node& type, std::string_view text);
  static Value OfValue(const Node& type, const Value& value);
  static void CheckText(std::string_view text);
  template <class T>
  static Value OfContainer(const Node& type, const T& source);
  template <class T>
  T AsContainer() const;

  [[noreturn]] void ThrowIsNot(std::string_view what) const;
  size_t FieldIndex(std::string_view name) const;
  std::string_view text() const;

  const Node* node_;
  Data data_;
};

// Returns a type in words, for a message: "a string", "an array", "a Person", "one of null,
// string".
std::string Described(const Node& type);

// Returns whether input may omit a field of a record, because it has a default or may be null.
bool MayBeLeftOut(const Field& field);

// Returns the value of a field that input has omitted: its default, or else null. Throws a
// FieldError if the field may not be left out.
Value ValueLeftOut(const Field& field);

template <class T>
Value Value::Of(const Node& type, const T& source) {
  if constexpr (std::same_as<T, std::nullptr_t>) {
    return {Choose(type, {Type::kNull}, "null"), {}};
  } else if constexpr (std::same_as<T, bool>) {
    return {Choose(type, {Type::kBoolean}, "a boolean"), int64_t{source}};
  } else if constexpr (std::integral<T>) {
    if (!std::in_range<int64_t>(source)) {
      throw FieldError(Code::kBadValue, "the number is too large for a long");
    }
    return OfInteger(type, static_cast<int64_t>(source), sizeof(T) <= sizeof(int32_t));
  } else if constexpr (std::floating_point<T>) {
    return OfReal(type, source, std::same_as<T, float>);
  } else if constexpr (std::convertible_to<const T&, std::string_view>) {
    return OfText(type, source);
  } else if constexpr (requires { source.has_value(); }) {
    return source.has_value() ? Of(type, *source) : Of(type, nullptr);
  } else if constexpr (std::convertible_to<const T&, const Value&>) {
    return OfValue(type, source);
  } else {
    return OfContainer(type, source);
  }
}

template <class T>
Value Value::OfContainer(const Node& type, const T& source) {
  if constexpr (Bound<T>) {
    Value record = Initial(Choose(type, {Type::kRecord}, "a struct"));
    T::Bind(source, [&record](std::string_view name, const auto& member) {
      const size_t at = record.FieldIndex(name);
      std::get<Items>(record.data_)[at] = Within(
          &FieldError::InField, name, [&] { return Of(*record.node_->fields[at].type, member); });
    });
    return record;
  } else if constexpr (requires { typename T::mapped_type; }) {
    const Node& map = Choose(type, {Type::kMap}, "a map");
    Entries entries;
    for (const auto& entry : source) {
      CheckText(entry.first);
      entries.emplace(entry.first, Within(&FieldError::InEntry, entry.first,
                                          [&] { return Of(*map.items, entry.second); }));
    }
    return {map, std::move(entries)};
  } else {
    const Node& array = Choose(type, {Type::kArray}, "an array");
    Items items;
    items.reserve(source.size());
    for (const auto& item : source) {
      items.push_back(
          Within(&FieldError::InItem, items.size(), [&] { return Of(*array.items, item); }));
    }
    return {array, std::move(items)};
  }
}

template <class T>
T Value::As() const {
  if constexpr (std::same_as<T, bool>) {
    if (type() != Type::kBoolean) ThrowIsNot("a boolean");
    return std::get<int64_t>(data_) != 0;
  } else if constexpr (std::integral<T>) {
    const bool is_integer = type() == Type::kInt || type() == Type::kLong;
    if (!is_integer || !std::in_range<T>(std::get<int64_t>(data_))) {
      ThrowIsNot("an integer in range");
    }
    return static_cast<T>(std::get<int64_t>(data_));
  } else if constexpr (std::floating_point<T>) {
    const double* const real = std::get_if<double>(&data_);
    return real != nullptr ? static_cast<T>(*real) : static_cast<T>(As<int64_t>());
  } else if constexpr (std::convertible_to<T, std::string_view>) {
    return T(text());
  } else if constexpr (requires(T optional) { optional.has_value(); }) {
    return is_null() ? T() : T(As<typename T::value_type>());
  } else {
    return AsContainer<T>();
  }
}

template <class T>
T Value::AsContainer() const {
  T result = {};
  if constexpr (Bound<T>) {
    T::Bind(result, [this]<class Member>(std::string_view name, Member& member) {
      const Value& field = (*this)[name];
      member = Within(&FieldError::InField, name, [&field] { return field.As<Member>(); });
    });
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (const auto& [key, value] : entries()) {
      result.emplace(key, value.template As<typename T::mapped_type>());
    }
  } else {
    for (const Value& item : items()) result.push_back(item.As<typename T::value_type>());
  }
  return result;
}

}  // namespace colonnade::avro

#pragma GCC visibility pop
