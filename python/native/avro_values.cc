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

// Fits() looks so many levels into a value. Without a bound, the work in a recursive union could
// double with each level.
constexpr int kLevelsCompared = 3;

[[noreturn]] void Refuse(std::string problem) {
  throw FieldError(Code::kBadValue, std::move(problem));
}

[[noreturn]] void RefuseAs(const Node& type, nb::handle value) {
  Refuse(
      fmt::format("this {} does not fit {}", nb::inst_name(value).c_str(), avro::Described(type)));
}

nb::module_ BranchesModule() { return nb::module_::import_("colonnade._branches"); }

// Types that Python cannot tell apart have the same stand-in.
Type StandInOf(const Node* node) {
  switch (node->type) {
    case Type::kInt:
      return Type::kLong;
    case Type::kFloat:
      return Type::kDouble;
    case Type::kFixed:
      return Type::kBytes;
    case Type::kEnum:
      return Type::kString;
    case Type::kRecord:
      return Type::kMap;
    default:
      return node->type;
  }
}

bool IsSequence(nb::handle value) {
  return nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value);
}

// Returns the branch that a pair such as ("Deleted", {"at": 5}) names, or null for anything else.
const Node* NamedBranch(const Node& type, nb::handle value) {
  if (type.type != Type::kUnion || !nb::isinstance<nb::tuple>(value) || nb::len(value) != 2) {
    return nullptr;
  }
  const nb::object first = value[0];
  std::string_view name;
  return nb::try_cast(first, name) ? type.FindBranch(name) : nullptr;
}

// Returns the branch of a union that the value was read from, or null.
const Node* RememberedBranch(const Node& type, nb::handle value) {
  const bool is_built_in = PyType_HasFeature(Py_TYPE(value.ptr()), Py_TPFLAGS_HEAPTYPE) == 0;
  if (type.type != Type::kUnion || is_built_in ||
      !nb::isinstance(value, BranchesModule().attr("Branch"))) {
    return nullptr;
  }
  return type.FindBranch(nb::cast<std::string>(value.attr("branch")));
}

// Returns whether a value that is no container is one of a type that is no union.
bool FitsScalar(const Node& type, nb::handle value) {
  try {
    FromPython(type, value);
    return true;
  } catch (const FieldError&) {
    return false;
  }
}

// Returns false if FromPython() would fail within the first `levels` containers.
bool Fits(const Node& type, nb::handle value, int levels) {
  if (NamedBranch(type, value) != nullptr) return true;
  if (type.type == Type::kUnion) {
    return std::ranges::any_of(type.branches,
                               [&](const Node* branch) { return Fits(*branch, value, levels); });
  }
  const auto fits_item = [&](nb::handle item) { return Fits(*type.items, item, levels - 1); };
  if (IsSequence(value)) {
    const nb::list items(value);
    return type.type == Type::kArray &&
           (levels == 0 || std::all_of(items.begin(), items.end(), fits_item));
  }
  if (!nb::isinstance<nb::dict>(value)) return FitsScalar(type, value);
  if (StandInOf(&type) != Type::kMap) return false;
  if (levels == 0) return true;
  const auto given = nb::borrow<nb::dict>(value);
  if (type.type == Type::kMap) {
    const nb::list items = given.values();
    return std::all_of(items.begin(), items.end(), fits_item);
  }
  size_t known = 0;
  for (const avro::Field& field : type.fields) {
    const char* const name = field.name.c_str();
    const bool is_given = given.contains(name);
    if (is_given ? !Fits(*field.type, given[name], levels - 1) : !avro::MayBeLeftOut(field))
      return false;
    known += is_given ? 1 : 0;
  }
  return known == given.size();
}

// Returns the alternative of a kind that the value fits, or null if it fits none of several. If
// there is only one of the kind it is returned untested, so that converting names what is wrong.
const Node* OnlyBranch(const Node& type, Type stand_in, nb::handle value) {
  std::vector<const Node*> branches = type.alternatives();
  std::erase_if(branches, [&](const Node* branch) { return StandInOf(branch) != stand_in; });
  if (branches.size() > 1) {
    std::erase_if(branches,
                  [&](const Node* branch) { return !Fits(*branch, value, kLevelsCompared); });
  }
  if (branches.size() > 1) {
    Refuse(fmt::format(R"(this {} fits both {} and {}: name one, as in ("{}", value))",
                       nb::inst_name(value).c_str(), branches[0]->name, branches[1]->name,
                       branches[0]->name));
  }
  return branches.empty() ? nullptr : branches[0];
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
      return given.contains(name) ? FromPython(*field.type, given[name], depth)
                                  : avro::ValueLeftOut(field);
    }));
  }
  return {record, std::move(fields)};
}

Value OfDict(const Node& type, const nb::dict& given, int depth) {
  const Node* const branch = OnlyBranch(type, Type::kMap, given);
  if (branch == nullptr) RefuseAs(type, given);
  if (branch->type == Type::kRecord) return RecordOf(*branch, given, depth);
  Value::Entries entries;
  for (const std::pair<nb::handle, nb::handle> entry : given) {
    const std::string_view key = NameOf(entry.first);
    entries.emplace(key, avro::Within(&FieldError::InEntry, key, [&] {
                      return FromPython(*branch->items, entry.second, depth);
                    }));
  }
  return {*branch, std::move(entries)};
}

Value OfList(const Node& type, nb::handle given, int depth) {
  const Node* const array = OnlyBranch(type, Type::kArray, given);
  if (array == nullptr) RefuseAs(type, given);
  Value::Items items;
  for (const nb::handle item : given) {
    items.push_back(avro::Within(&FieldError::InItem, items.size(),
                                 [&] { return FromPython(*array->items, item, depth); }));
  }
  return {*array, std::move(items)};
}

// Bytes are of the type bytes before they are a fixed.
Value OfBytes(const Node& type, nb::handle given, std::string_view bytes) {
  const Node* branch = type.FindBranch("bytes");
  if (branch == nullptr) branch = OnlyBranch(type, Type::kBytes, given);
  if (branch == nullptr) RefuseAs(type, given);
  if (nb::isinstance<nb::str>(given) && !branch->logical_type.empty()) {
    Refuse(fmt::format("a {} is given as the bytes that Avro specifies, not as a str",
                       branch->logical_type));
  }
  return Value::Of(*branch, bytes);
}

// A str is a string before it is a symbol, and is taken for bytes last.
Value OfText(const Node& type, nb::handle given, std::string_view text) {
  const Node* branch = type.FindBranch("string");
  if (branch == nullptr) branch = OnlyBranch(type, Type::kString, given);
  return branch != nullptr ? Value::Of(*branch, text) : OfBytes(type, given, text);
}

nb::object PlainValueOf(const Value& value) {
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
      for (const Value& item : value.items()) items.append(ToPython(*value.node().items, item));
      return items;
    }
    case Type::kMap: {
      nb::dict entries;
      for (const auto& [key, entry] : value.entries())
        entries[nb::cast(key)] = ToPython(*value.node().items, entry);
      return entries;
    }
    case Type::kRecord: {
      nb::dict fields;
      for (size_t at = 0; const avro::Field& field : value.node().fields) {
        fields[field.name.c_str()] = ToPython(*field.type, value.items()[at++]);
      }
      return fields;
    }
    default:
      return nb::none();
  }
}

}  // namespace

nb::object ToPython(const Node& type, const Value& value) {
  nb::object plain = PlainValueOf(value);
  if (std::ranges::count(type.branches, StandInOf(&value.node()), StandInOf) < 2) return plain;
  return BranchesModule().attr("in_branch")(plain, value.node().name);
}

Value FromPython(const Node& type, nb::handle value, int depth) {
  if (depth > avro::kMaxDepth) {
    throw FieldError(Code::kLimitExceeded,
                     fmt::format("values nest {} deep at most", avro::kMaxDepth));
  }
  if (const Node* const named = NamedBranch(type, value))
    return FromPython(*named, value[1], depth);
  if (const Node* const read = RememberedBranch(type, value))
    return FromPython(*read, value, depth);
  if (value.is_none()) return Value::Of(type, nullptr);
  if (nb::isinstance<nb::bool_>(value)) return Value::Of(type, nb::cast<bool>(value));
  if (nb::isinstance<nb::bytes>(value))
    return OfBytes(type, value, ViewOf(nb::borrow<nb::bytes>(value)));
  if (nb::isinstance<nb::dict>(value)) return OfDict(type, nb::borrow<nb::dict>(value), depth + 1);
  if (IsSequence(value)) return OfList(type, value, depth + 1);
  if (std::string_view text; nb::try_cast(value, text)) return OfText(type, value, text);
  if (nb::hasattr(value, "__index__")) {
    if (int64_t number = 0; nb::try_cast(value, number)) return Value::Of(type, number);
    throw FieldError(Code::kBadValue, "the number is too large for a long");
  }
  if (double number = 0; nb::try_cast(value, number)) return Value::Of(type, number);
  RefuseAs(type, value);
}

void CheckSameLogicalTypes(const Value& read, const Value& copy) {
  const Node& from = read.node();
  const Node& to = copy.node();
  if (!from.logical_type.empty() && !to.logical_type.empty() &&
      (from.logical_type != to.logical_type || from.decimal != to.decimal)) {
    Refuse(
        fmt::format("it was read as a {}, and would mean something else as this store's {}: "
                    "convert it, and put dict(record)",
                    from.logical_type, to.logical_type));
  }
  if (from.type != to.type) return;
  for (size_t at = 0; from.type == Type::kArray && at < std::min(read.size(), copy.size()); ++at) {
    avro::Within(&FieldError::InItem, at, [&] { CheckSameLogicalTypes(read[at], copy[at]); });
  }
  for (const avro::Field& field : from.fields) {
    if (!to.FindField(field.name)) continue;
    avro::Within(&FieldError::InField, field.name,
                 [&] { CheckSameLogicalTypes(read[field.name], copy[field.name]); });
  }
  if (from.type != Type::kMap) return;
  for (const auto& entry : read.entries()) {
    if (!copy.entries().contains(entry.first)) continue;
    avro::Within(&FieldError::InEntry, entry.first,
                 [&] { CheckSameLogicalTypes(entry.second, copy[entry.first]); });
  }
}

}  // namespace colonnade::python
