#pragma once

#include <string>

namespace colonnade::formats {

// If IsParquetFile(path), throws kNotImplemented with the name of the call that reads the file.
void RefuseParquet(const std::string& path);

}  // namespace colonnade::formats
