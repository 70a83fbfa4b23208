#pragma once

#include <string>

namespace colonnade::formats {

// If it is a Parquet file, throws kNotImplemented with the name of the call that reads it.
void RefuseParquet(const std::string& path);

}  // namespace colonnade::formats
