#pragma once

#include <string_view>

// The process's log, on standard error. It is for what no caller can be told.
namespace colonnade {

void LogInfo(std::string_view message);
void LogWarning(std::string_view message);

}  // namespace colonnade
