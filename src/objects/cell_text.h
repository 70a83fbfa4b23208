#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "colonnade/avro/value.h"

// Scalars as the plain text that HQL reads and compares.
namespace colonnade::objects {

// A number is the shortest decimal that reads back, and infinity is 1e999, so that all but NaN
// compare as numbers. REQUIRES: the value is a scalar, and not null.
std::string ToCellText(const avro::Value& value);
// Returns nullopt if the text is none of the type's values. An unknown symbol is an enum's default.
std::optional<avro::Value::Data> FromCellText(const avro::Node& type, std::string_view text);

}  // namespace colonnade::objects
