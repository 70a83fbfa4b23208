#include "avro/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cassert>
#include <charconv>
#include <cmath>

#include "avro/internal.h"
#include "avro/logical_types.h"
#include "colonnade/avro/codec.h"
#include "model/text.h"

namespace colonnade::avro {
namespace {

using Json = nlohmann::json;
using OrderedJson = nlohmann::ordered_json;
using boost::locale::conv::utf_to_utf;

[[noreturn]] void Refuse(std::string problem) {
  throw FieldError(Code::kBadValue, std::move(problem));
}

template <class AnyJson>
std::optional<double> SpecialNumber(const AnyJson& json) {
  if (json == "NaN") return std::nan("");
  if (json == "Infinity" || json == "-Infinity") return json == "Infinity" ? HUGE_VAL : -HUGE_VAL;
  return std::nullopt;
}

// Data frames write the integers of a column with gaps as 5.0. Past 2^53 digits may have been lost.
template <class AnyJson>
bool IsWholeReal(const AnyJson& json) {
  const double number = json.is_number_float() ? json.template get<double>() : std::nan("");
  return number == std::trunc(number) && std::abs(number) < 0x1p53;
}

// How well a branch suits some JSON, without looking inside it: 0 is not at all.
template <class AnyJson>
int Suitability(const Node& branch, const AnyJson& json) {
  switch (branch.type) {
    case Type::kNull:
      return json.is_null() ? 3 : 0;
    case Type::kBoolean:
      return json.is_boolean() ? 3 : 0;
    case Type::kInt:
    case Type::kLong:
      return json.is_number_integer() ? 3 : IsWholeReal(json) ? 1 : 0;
    case Type::kFloat:
    case Type::kDouble:
      return json.is_number() || SpecialNumber(json) ? 2 : 0;
    case Type::kArray:
      return json.is_array() ? 3 : 0;
    case Type::kMap:
    case Type::kRecord:
      return json.is_object() ? 3 : 0;
    default:
      return json.is_string() ? 3 : 0;
  }
}

// Returns the branch that suits plain JSON best, or null unless there is just one.
template <class AnyJson>
const Node* PlainBranch(const Node& type, const AnyJson& json) {
  const Node* best = nullptr;
  int most = 0;
  for (const Node* branch : type.branches) {
    const int suitability = Suitability(*branch, json);
    if (suitability >= most) best = suitability > most ? branch : nullptr;
    most = std::max(most, suitability);
  }
  return best;
}

// Returns the branch that JSON such as {"string": "x"} names, or null.
template <class AnyJson>
const Node* WrappedBranch(const Node& type, const AnyJson& json) {
  return json.is_object() && json.size() == 1 ? type.FindBranch(json.begin().key()) : nullptr;
}

std::string Shown(const Json& json) {
  if (json.is_string()) return Quoted(json.get_ref<const std::string&>());
  return json.is_structured() ? fmt::format("an {}", json.type_name()) : json.dump();
}

// The bytes of a decimal can spell a number by chance: 0.49 is "1". Those are written with a
// leading zero byte, which leaves their value as it is, so that text such as "12.50" can be
// refused. Bytes that already look like the result get one more, so that reading always takes one
// away.
bool NeedsLeadingZero(const Node& type, std::string_view bytes) {
  if (!IsDecimal(type) || type.type != Type::kBytes) return false;
  return SpellsNumber(bytes.substr(std::min(bytes.find_first_not_of('\0'), bytes.size())));
}

// A fixed has no room for a leading zero, so there only the precision tells text from bytes.
// REQUIRES: the bytes are of a positive number.
bool ExceedsPrecision(const Node& type, std::string_view bytes) {
  assert(type.decimal && !bytes.empty() && static_cast<uint8_t>(bytes.front()) < 0x80);
  double number = 0;
  for (const char byte : bytes) number = number * 256 + static_cast<uint8_t>(byte);
  return std::log10(number) >= static_cast<double>(type.decimal->first);
}

std::string DecodeBytes(const std::string& text) {
  std::string bytes;
  for (const char32_t c : utf_to_utf<char32_t>(text)) {
    if (c > 0xff) Refuse("bytes are written as the characters U+0000 to U+00FF");
    bytes += static_cast<char>(c);
  }
  return bytes;
}

std::string DecodeDecimal(const Node& type, const std::string& text) {
  const std::string bytes = DecodeBytes(text);
  if (SpellsNumber(bytes) && (type.type == Type::kBytes || ExceedsPrecision(type, bytes))) {
    Refuse(fmt::format(R"({} spells a number, but a decimal is given as the bytes of its unscaled )"
                       R"(value; if these are such bytes, put \u0000 before them)",
                       Quoted(bytes)));
  }
  return bytes.substr(NeedsLeadingZero(type, bytes) ? 1 : 0);
}

class Decoder {
 public:
  // With `is_forbidden`, it reads a default.
  explicit Decoder(bool* is_forbidden = nullptr) : is_forbidden_(is_forbidden) {}

  Value Decode(const Node& type, const Json& json, int depth) const {
    if (IsGorasDefault(type, json)) {
      *is_forbidden_ = true;
      return Value::Initial(type);
    }
    if (type.type == Type::kUnion) return DecodeUnion(type, json, depth);
    if (!type.is_scalar()) CheckDepth(depth);
    if (Suitability(type, json) == 0) {
      Refuse(fmt::format("{} is given for {}", Shown(json), Described(type)));
    }
    switch (type.type) {
      case Type::kNull:
        return {type, {}};
      case Type::kBoolean:
        return Value::Of(type, json.get<bool>());
      case Type::kInt:
      case Type::kLong:
        return json.is_number_unsigned() ? Value::Of(type, json.get<uint64_t>())
                                         : Value::Of(type, json.get<int64_t>());
      case Type::kFloat:
      case Type::kDouble:
        return Value::Of(type, json.is_number() ? json.get<double>() : *SpecialNumber(json));
      case Type::kBytes:
      case Type::kFixed: {
        const auto& text = json.get_ref<const std::string&>();
        return Value::Of(
            type, IsDecimal(type) && !is_default() ? DecodeDecimal(type, text) : DecodeBytes(text));
      }
      case Type::kString:
      case Type::kEnum:
        return Value::Of(type, json.get_ref<const std::string&>());
      default:
        return {type, DecodeContainer(type, json, depth + 1)};
    }
  }

 private:
  // Fits() looks so many levels into a value. Without a bound, the work in a recursive union could
  // double with each level.
  static constexpr int kLevelsCompared = 3;

  bool is_default() const { return is_forbidden_ != nullptr; }

  bool IsGorasDefault(const Node& type, const Json& json) const {
    if (!is_default() || type.is_scalar()) return false;
    if (type.type != Type::kUnion) {
      return json.is_null() || (type.type == Type::kArray && json == Json::object());
    }
    return json.is_null() && type.branches[0]->type == Type::kRecord &&
           type.FindBranch("null") == nullptr;
  }

  // Returns false if Decode() would fail within the first `levels` containers.
  bool Fits(const Node& type, const Json& json, int levels) const {
    if (IsGorasDefault(type, json)) return true;
    if (type.type == Type::kUnion) {
      return (!is_default() && WrappedBranch(type, json) != nullptr) ||
             std::ranges::any_of(type.branches,
                                 [&](const Node* branch) { return Fits(*branch, json, levels); });
    }
    if (Suitability(type, json) == 0) return false;
    if (type.is_scalar()) {
      try {
        Decode(type, json, 0);
        return true;
      } catch (const FieldError&) {
        return false;
      }
    }
    if (levels == 0) return true;
    if (type.items != nullptr) {
      return std::all_of(json.begin(), json.end(),
                         [&](const Json& item) { return Fits(*type.items, item, levels - 1); });
    }
    size_t known = 0;
    for (const Field& field : type.fields) {
      const auto given = json.find(field.name);
      const bool is_given = given != json.end();
      if (is_given ? !Fits(*field.type, *given, levels - 1) : !MayBeLeftOut(field)) return false;
      known += is_given ? 1 : 0;
    }
    return known == json.size() || is_default();
  }

  const Node& BranchOfDefault(const Node& type, const Json& json) const {
    if (json.is_null() && type.FindBranch("null") != nullptr) return *type.FindBranch("null");
    const auto first = std::ranges::find_if(
        type.branches, [&](const Node* branch) { return Fits(*branch, json, kLevelsCompared); });
    return first == type.branches.end() ? *type.branches[0] : **first;
  }

  Value DecodeUnion(const Node& type, const Json& json, int depth) const {
    if (is_default()) return Decode(BranchOfDefault(type, json), json, depth);
    if (const Node* const named = WrappedBranch(type, json)) {
      return Decode(*named, json.front(), depth);
    }
    if (const Node* const plain = PlainBranch(type, json)) return Decode(*plain, json, depth);
    const Node* fitting = nullptr;
    for (const Node* branch : type.branches) {
      if (!Fits(*branch, json, kLevelsCompared)) continue;
      if (fitting != nullptr) {
        Refuse(fmt::format(R"({} fits several branches: name one, as in {{"{}": ...}})",
                           Shown(json), fitting->name));
      }
      fitting = branch;
    }
    if (fitting != nullptr) return Decode(*fitting, json, depth);
    Refuse(fmt::format("{} is given for {}, and fits none", Shown(json), Described(type)));
  }

  Value::Data DecodeContainer(const Node& type, const Json& json, int depth) const {
    Value::Items items;
    if (type.type == Type::kMap) {
      Value::Entries entries;
      for (const auto& entry : json.items()) {
        entries.emplace_hint(entries.end(), entry.key(),
                             Within(&FieldError::InEntry, entry.key(),
                                    [&] { return Decode(*type.items, entry.value(), depth); }));
      }
      return entries;
    }
    if (type.type == Type::kArray) {
      for (const Json& item : json) {
        items.push_back(Within(&FieldError::InItem, items.size(),
                               [&] { return Decode(*type.items, item, depth); }));
      }
      return items;
    }
    size_t known = 0;
    for (const Field& field : type.fields) known += json.count(field.name);
    for (auto entry = json.begin(); known != json.size() && !is_default(); ++entry) {
      if (!type.FindField(entry.key())) {
        Refuse(fmt::format("{} has no field {}", type.short_name(), Quoted(entry.key())));
      }
    }
    for (const Field& field : type.fields) {
      items.push_back(Within(&FieldError::InField, field.name, [&] {
        if (const auto given = json.find(field.name); given != json.end()) {
          return Decode(*field.type, *given, depth);
        }
        return ValueLeftOut(field);
      }));
    }
    return items;
  }

  bool* const is_forbidden_;
};

// So that 0.1f is written as 0.1.
double ShortestDouble(float number) {
  const std::string digits = fmt::format("{}", number);
  double wide = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), wide);
  return static_cast<float>(wide) == number ? wide : number;
}

OrderedJson Encode(const Node& type, const Value& value, Unions unions);

OrderedJson EncodeContainer(const Value& value, Unions unions) {
  const Node& type = value.node();
  if (type.type == Type::kArray) {
    OrderedJson::array_t array;
    for (const Value& item : value.items()) array.push_back(Encode(*type.items, item, unions));
    return array;
  }
  OrderedJson::object_t object;  // Appending skips its search for the key.
  object.reserve(value.size());
  if (type.type == Type::kMap) {
    for (const auto& [key, item] : value.entries()) {
      CheckUtf8(key);
      object.emplace_back(key, Encode(*type.items, item, unions));
    }
  }
  for (size_t at = 0; at < type.fields.size(); ++at) {
    const Field& field = type.fields[at];
    object.emplace_back(field.name, Within(&FieldError::InField, field.name, [&] {
                          return Encode(*field.type, value.items()[at], unions);
                        }));
  }
  return object;
}

OrderedJson EncodeBranch(const Value& value, Unions unions) {
  switch (value.type()) {
    case Type::kNull:
      return nullptr;
    case Type::kBoolean:
      return value.As<bool>();
    case Type::kInt:
    case Type::kLong:
      return value.As<int64_t>();
    case Type::kFloat:
    case Type::kDouble: {
      const auto number = value.As<double>();
      if (!std::isfinite(number)) {
        return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
      }
      return value.type() == Type::kFloat ? ShortestDouble(value.As<float>()) : number;
    }
    case Type::kBytes:
    case Type::kFixed: {
      std::u32string characters;
      if (NeedsLeadingZero(value.node(), value.As<std::string_view>())) characters += U'\0';
      for (const char byte : value.As<std::string_view>()) characters += static_cast<uint8_t>(byte);
      return utf_to_utf<char>(characters);
    }
    case Type::kString:
    case Type::kEnum:
      CheckUtf8(value.As<std::string_view>());
      return value.As<std::string_view>();
    default:
      return EncodeContainer(value, unions);
  }
}

OrderedJson Encode(const Node& type, const Value& value, Unions unions) {
  OrderedJson json = EncodeBranch(value, unions);
  if (type.type != Type::kUnion || value.is_null()) return json;
  if (unions == Unions::kPlain && PlainBranch(type, json) == &value.node() &&
      WrappedBranch(type, json) == nullptr) {
    return json;
  }
  OrderedJson wrapped;
  wrapped[value.node().name] = std::move(json);
  return wrapped;
}

}  // namespace

Json ParseJson(std::string_view text, Code code, bool has_comments) {
  try {
    return Json::parse(text, nullptr, /*allow_exceptions=*/true, has_comments);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw FieldError(code, fmt::format("it is not JSON: {:.200}", what.substr(what.find(' ') + 1)));
  }
}

Value DecodeDefault(const Node& type, const Json& json, bool& is_forbidden) {
  return Decoder(&is_forbidden).Decode(type, json, 1);
}

std::string EncodeJson(const Node& type, const Value& value, Unions unions) {
  return Encode(type, value, unions).dump();
}

Value DecodeJson(const Node& type, std::string_view json) {
  return Decoder().Decode(type, ParseJson(json, Code::kBadValue), 0);
}

}  // namespace colonnade::avro
