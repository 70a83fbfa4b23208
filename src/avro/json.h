#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/avro/value.h"

namespace colonnade::avro {

// Throws `code` for what is no JSON. The result may have any depth.
nlohmann::json ParseJson(std::string_view text, Code code, bool has_comments = false);

// Reads a field's default, in which a union has the first branch that fits. `is_forbidden` is set
// if it is one that Avro forbids and Gora takes.
Value DecodeDefault(const Node& type, const nlohmann::json& json, bool& is_forbidden);

}  // namespace colonnade::avro
