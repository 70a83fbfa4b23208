#include "objects/cell_text.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <cassert>
#include <cmath>

namespace colonnade::objects {
namespace {

using avro::Type;
using Data = avro::Value::Data;

template <class Parsed, class Kept>
std::optional<Data> Parse(bool (*parse)(absl::string_view, Parsed*), std::string_view text) {
  Parsed parsed = {};
  return parse({text.data(), text.size()}, &parsed) ? std::optional<Data>(Kept{parsed})
                                                    : std::nullopt;
}

}  // namespace

std::string ToCellText(const avro::Value& value) {
  assert(value.node().is_scalar() && !value.is_null());
  switch (value.type()) {
    case Type::kBoolean:
      return value.As<bool>() ? "true" : "false";
    case Type::kInt:
    case Type::kLong:
      return std::to_string(value.As<int64_t>());
    case Type::kFloat:
    case Type::kDouble: {
      const auto number = value.As<double>();
      if (!std::isfinite(number)) {
        return std::isnan(number) ? "NaN" : number > 0 ? "1e999" : "-1e999";
      }
      return value.type() == Type::kFloat ? fmt::format("{}", value.As<float>())
                                          : fmt::format("{}", number);
    }
    default:
      return value.As<std::string>();
  }
}

std::optional<Data> FromCellText(const avro::Node& type, std::string_view text) {
  switch (type.type) {
    case Type::kBoolean:
      return Parse<bool, int64_t>(absl::SimpleAtob, text);
    case Type::kInt:
      return Parse<int32_t, int64_t>(absl::SimpleAtoi, text);
    case Type::kLong:
      return Parse<int64_t, int64_t>(absl::SimpleAtoi, text);
    case Type::kFloat:
      return Parse<float, double>(absl::SimpleAtof, text);
    case Type::kDouble:
      return Parse<double, double>(absl::SimpleAtod, text);
    case Type::kEnum: {
      std::optional<size_t> symbol = type.FindSymbol(text);
      if (!symbol) symbol = type.default_symbol;
      return symbol ? std::optional<Data>(static_cast<int64_t>(*symbol)) : std::nullopt;
    }
    default:
      if (!type.is_scalar() || type.type == Type::kNull ||
          (type.type == Type::kFixed && text.size() != type.size)) {
        return std::nullopt;
      }
      return std::string(text);
  }
}

}  // namespace colonnade::objects
