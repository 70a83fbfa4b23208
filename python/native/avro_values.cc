#include "avro_values.h"

#include <fmt/core.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>

#include "calls.h"

namespace colonnade::python {
namespace {

using avro::FieldError;
using avro::Node;
using avro::Type;
using avro::Value;

template <class Fits>
const Node* FindBranch(const Node& type, Fits fits) {
  for (const Node* branch : type.alternatives()) {
    if (fits(*branch)) return branch;
  }
  return nullptr;
}

const Node* FindBranch(const Node& type, Type wanted) {
  return FindBranch(type, [wanted](const Node& branch) { return branch.type == wanted; });
}

[[noreturn]] void Refuse(nb::handle value) {
  throw FieldError(Code::kBadValue, fmt::format("a {} does not fit", nb::inst_name(value).c_str()));
}

std::string_view NameOf(nb::handle key) {
  std::string_view name;
  if (!nb::try_cast(key, name)) throw FieldError(Code::kBadValue, "a key is no str");
  return name;
}

Value RecordOf(const Node& record, const nb::dict& given, int depth) {
  for (const nb::handle key : given.keys()) {
    if (record.FindField(NameOf(key))) continue;
    throw FieldError(Code::kBadValue, "there is no such field", std::string(NameOf(key)));
  }
  Value::Items fields;
  for (const avro::Field& field : record.fields) {
    fields.push_back(avro::Within(&FieldError::InField, field.name, [&] {
      const char* const name = field.name.c_str();
      if (given.contains(name)) return FromPython(*field.type, given[name], depth);
      if (field.default_value) return *field.default_value;
      if (field.type->FindBranch("null") == nullptr) {
        throw FieldError(Code::kBadValue, "it is missing");
      }
      return Value::Of(*field.type, nullptr);
    }));
  }
  return {record, std::move(fields)};
}

Value OfDict(const Node& type, const nb::dict& given, int depth) {
  const Node* const record = FindBranch(type, [&](const Node& branch) {
    const auto is_field = [&](nb::handle key) { return branch.FindField(NameOf(key)).has_value(); };
    const nb::list keys = given.keys();
    return branch.type == Type::kRecord && std::all_of(keys.begin(), keys.end(), is_field);
  });
  if (record != nullptr) return RecordOf(*record, given, depth);
  if (const Node* const map = FindBranch(type, Type::kMap)) {
    Value::Entries entries;
    for (const std::pair<nb::handle, nb::handle> entry : given) {
      const std::string_view key = NameOf(entry.first);
      entries.emplace(key, avro::Within(&FieldError::InEntry, key, [&] {
                        return FromPython(*map->items, entry.second, depth);
                      }));
    }
    return {*map, std::move(entries)};
  }
  if (const Node* const any = FindBranch(type, Type::kRecord)) return RecordOf(*any, given, depth);
  Refuse(given);
}

Value OfList(const Node& type, nb::handle given, int depth) {
  const Node* const array = FindBranch(type, Type::kArray);
  if (array == nullptr) Refuse(given);
  Value::Items items;
  for (const nb::handle item : given) {
    items.push_back(avro::Within(&FieldError::InItem, items.size(),
                                 [&] { return FromPython(*array->items, item, depth); }));
  }
  return {*array, std::move(items)};
}

Value OfBytes(const Node& type, const nb::bytes& given) {
  const Node* const branch = FindBranch(type, [&](const Node& it) {
    return it.type == Type::kBytes || (it.type == Type::kFixed && it.size == given.size());
  });
  if (branch == nullptr) Refuse(given);
  return Value::Of(*branch, ViewOf(given));
}

}  // namespace

nb::object ToPython(const Value& value) {
  switch (value.type()) {
    case Type::kBoolean:
      return nb::bool_(value.As<bool>());
    case Type::kInt:
    case Type::kLong:
      return nb::int_(value.As<int64_t>());
    case Type::kFloat:
    case Type::kDouble:
      return nb::float_(value.As<double>());
    case Type::kBytes:
    case Type::kFixed:
      return BytesOf(value.As<std::string_view>());
    case Type::kString:
    case Type::kEnum:
      return nb::cast(value.As<std::string_view>());
    case Type::kArray: {
      nb::list items;
      for (const Value& item : value.items()) items.append(ToPython(item));
      return items;
    }
    case Type::kMap: {
      nb::dict entries;
      for (const auto& [key, entry] : value.entries()) entries[nb::cast(key)] = ToPython(entry);
      return entries;
    }
    case Type::kRecord: {
      nb::dict fields;
      for (size_t at = 0; const avro::Field& field : value.node().fields) {
        fields[field.name.c_str()] = ToPython(value.items()[at++]);
      }
      return fields;
    }
    default:
      return nb::none();
  }
}

Value FromPython(const Node& type, nb::handle value, int depth) {
  if (depth > avro::kMaxDepth) {
    throw FieldError(Code::kLimitExceeded,
                     fmt::format("values nest {} deep at most", avro::kMaxDepth));
  }
  if (value.is_none()) return Value::Of(type, nullptr);
  if (nb::isinstance<nb::bool_>(value)) return Value::Of(type, nb::cast<bool>(value));
  if (nb::isinstance<nb::bytes>(value)) return OfBytes(type, nb::borrow<nb::bytes>(value));
  if (nb::isinstance<nb::dict>(value)) return OfDict(type, nb::borrow<nb::dict>(value), depth + 1);
  if (nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value)) {
    return OfList(type, value, depth + 1);
  }
  if (std::string_view text; nb::try_cast(value, text)) return Value::Of(type, text);
  if (nb::hasattr(value, "__index__")) {
    if (int64_t number = 0; nb::try_cast(value, number)) return Value::Of(type, number);
    throw FieldError(Code::kBadValue, "the number is too large for a long");
  }
  if (double number = 0; nb::try_cast(value, number)) return Value::Of(type, number);
  Refuse(value);
}

}  // namespace colonnade::python
