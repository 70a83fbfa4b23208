#include "colonnade/avro/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "avro/internal.h"
#include "colonnade/avro/codec.h"
#include "model/text.h"

namespace colonnade::avro {
namespace {

const Node kNull;

[[noreturn]] void Refuse(std::string problem) {
  throw FieldError(Code::kBadValue, std::move(problem));
}

std::string Joined(std::string step, const std::string& path) {
  return step.append(path.empty() || path.starts_with('[') ? "" : ".").append(path);
}

// A few lines of schema can describe a record of any size.
Value InitialWithin(const Node& type, int depth, size_t& values_left) {
  if (values_left-- == 0) throw FieldError(Code::kLimitExceeded, "the initial value is too large");
  switch (type.type) {
    case Type::kNull:
      return {type, {}};
    case Type::kFloat:
    case Type::kDouble:
      return {type, 0.0};
    case Type::kBytes:
    case Type::kString:
    case Type::kFixed:
      return {type, std::string(type.size, '\0')};
    case Type::kArray:
      return {type, Value::Items()};
    case Type::kMap:
      return {type, Value::Entries()};
    case Type::kUnion: {
      const Node* const null = type.FindBranch("null");
      return InitialWithin(null != nullptr ? *null : *type.branches.front(), depth, values_left);
    }
    case Type::kRecord: {
      CheckDepth(depth);
      Value::Items fields;
      fields.reserve(type.fields.size());
      for (const Field& field : type.fields) {
        fields.push_back(field.default_value ? *field.default_value
                                             : InitialWithin(*field.type, depth + 1, values_left));
      }
      return {type, std::move(fields)};
    }
    default:
      return {type, int64_t{0}};
  }
}

}  // namespace

void ThrowTooDeep() {
  throw FieldError(Code::kLimitExceeded, fmt::format("values nest {} deep at most", kMaxDepth));
}

void CheckUtf8(std::string_view text) {
  if (!IsUtf8(text)) Refuse(Quoted(text) + " is not UTF-8");
}

std::string Described(const Node& type) {
  if (type.type == Type::kNull || type.type == Type::kBytes) return type.name;
  if (type.type != Type::kUnion) {
    return fmt::format("{} {}", type.short_name().find_first_of("aeiouAEIOU") == 0 ? "an" : "a",
                       type.short_name());
  }
  std::string text;
  for (const Node* branch : type.branches) {
    text.append(text.empty() ? "one of " : ", ").append(branch->short_name());
  }
  return text;
}

bool MayBeLeftOut(const Field& field) {
  return field.default_value || field.type->FindBranch("null") != nullptr;
}

Value ValueLeftOut(const Field& field) {
  if (!MayBeLeftOut(field)) Refuse("it is missing, and has no default");
  return field.default_value ? *field.default_value : Value::Of(*field.type, nullptr);
}

size_t BranchIndex(const Node& type, const Value& value) {
  const auto branch = std::ranges::find(type.branches, &value.node());
  if (branch == type.branches.end()) {
    Refuse(fmt::format("{} of another schema is not {}", Described(value.node()), Described(type)));
  }
  return branch - type.branches.begin();
}

FieldError::FieldError(Code code, std::string problem, std::string path)
    : Error(code, path.empty() ? problem : fmt::format("field {}: {}", path, problem)),
      problem_(std::move(problem)),
      path_(std::move(path)) {}

FieldError FieldError::InField(std::string_view name) const {
  return {code(), problem_, Joined(std::string(name), path_)};
}
FieldError FieldError::InItem(size_t index) const {
  return {code(), problem_, Joined(fmt::format("[{}]", index), path_)};
}
FieldError FieldError::InEntry(std::string_view key) const {
  return {code(), problem_, Joined("[" + Quoted(key) + "]", path_)};
}

Value::Value() : node_(&kNull) {}

Value Value::Initial(const Node& type) {
  size_t values_left = MaxValuesIn(0);
  return InitialWithin(type, 0, values_left);
}

const Node& Value::Choose(const Node& type, std::initializer_list<Type> preferred,
                          std::string_view what) {
  for (const Type wanted : preferred) {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): nodes last as long as the process.
    if (type.type == wanted) return type;
    const auto count = std::ranges::count(type.branches, wanted, &Node::type);
    if (count == 1) return **std::ranges::find(type.branches, wanted, &Node::type);
    if (count > 1) Refuse(fmt::format("{} fits several branches: name one with Reset()", what));
  }
  Refuse(fmt::format("{} is given for {}", what, Described(type)));
}

Value Value::OfInteger(const Node& type, int64_t number, bool is_narrow) {
  using enum Type;
  const Node& node = is_narrow && std::in_range<int32_t>(number)
                         ? Choose(type, {kInt, kLong, kDouble, kFloat}, "an integer")
                         : Choose(type, {kLong, kInt, kDouble, kFloat}, "an integer");
  if (node.type >= kFloat) return OfReal(node, static_cast<double>(number), false);
  if (node.type == kInt && !std::in_range<int32_t>(number)) {
    Refuse(fmt::format("{} does not fit an int", number));
  }
  return {node, number};
}

Value Value::OfReal(const Node& type, double number, bool is_narrow) {
  using enum Type;
  const Node& node = Choose(type, {is_narrow ? kFloat : kDouble, is_narrow ? kDouble : kFloat},
                            "a floating-point number");
  const double kept = node.type == kFloat ? static_cast<float>(number) : number;
  if (std::isinf(kept) && !std::isinf(number)) {
    Refuse(fmt::format("{} does not fit a float", number));
  }
  return {node, kept};
}

Value Value::OfText(const Node& type, std::string_view text) {
  using enum Type;
  const Node& node = Choose(type, {kString, kBytes, kEnum, kFixed}, "a string");
  if (node.type == kEnum) {
    const std::optional<size_t> symbol = node.FindSymbol(text);
    if (!symbol) Refuse(fmt::format("{} is no symbol of {}", Quoted(text), node.short_name()));
    return {node, static_cast<int64_t>(*symbol)};
  }
  if (node.type == kString) CheckText(text);
  if (node.type == kFixed && text.size() != node.size) {
    Refuse(fmt::format("{} has {} bytes, not {}", Described(node), node.size, text.size()));
  }
  return {node, std::string(text)};
}

Value Value::OfValue(const Node& type, const Value& value) { return Resolve(value, type); }

void Value::CheckText(std::string_view text) { CheckUtf8(text); }

void Value::ThrowIsNot(std::string_view what) const {
  Refuse(fmt::format("it is {}, not {}", Described(*node_), what));
}

std::string_view Value::text() const {
  if (type() == Type::kEnum) return node_->symbols[std::get<int64_t>(data_)];
  if (!std::holds_alternative<std::string>(data_)) ThrowIsNot("a string");
  return std::get<std::string>(data_);
}

const Value::Items& Value::items() const {
  if (!std::holds_alternative<Items>(data_)) ThrowIsNot("an array");
  return std::get<Items>(data_);
}

const Value::Entries& Value::entries() const {
  if (type() != Type::kMap) ThrowIsNot("a map");
  return std::get<Entries>(data_);
}

size_t Value::FieldIndex(std::string_view name) const {
  if (type() != Type::kRecord) ThrowIsNot("a record or a map");
  const std::optional<size_t> at = node_->FindField(name);
  if (!at) Refuse(fmt::format("{} has no field {}", node_->short_name(), Quoted(name)));
  return *at;
}

const Value& Value::operator[](std::string_view name) const {
  if (type() != Type::kMap) {
    const size_t at = FieldIndex(name);
    return items()[at];
  }
  const auto entry = entries().find(name);
  if (entry == entries().end()) Refuse("the map has no key " + Quoted(name));
  return entry->second;
}

const Value& Value::operator[](size_t index) const {
  if (type() != Type::kArray) ThrowIsNot("an array");
  if (index >= size()) Refuse(fmt::format("an array of {} has no item {}", size(), index));
  return items()[index];
}

bool Value::operator==(const Value& other) const {
  if (type() != other.type() || node_->name != other.node_->name) return false;
  if (type() == Type::kEnum) return text() == other.text();
  const double* const real = std::get_if<double>(&data_);
  if (real == nullptr) return data_ == other.data_;
  const double others = std::get<double>(other.data_);
  return std::bit_cast<uint64_t>(*real) == std::bit_cast<uint64_t>(others) ||
         (std::isnan(*real) && std::isnan(others));
}

}  // namespace colonnade::avro
