#pragma once

#include <string_view>

namespace colonnade {

bool IsUtf8(std::string_view text);

}  // namespace colonnade
