#pragma once

#include <filesystem>
#include <optional>

#include "formats/result_writer.h"

namespace colonnade::formats {

// Returns the format that a file's extension names, before any ".gz", or nullopt if it names none.
// Throws kNotImplemented for a format that is known and cannot be written, such as Parquet.
std::optional<OutputFormat> FormatOfFile(const std::filesystem::path& path);

// The same for rows, which have no format but those. Throws kInvalidArgument if there is none.
OutputFormat FormatOfRowFile(const std::filesystem::path& path);

// Reads a result to its end into a file, which appears only once it is whole. Returns what was
// read. REQUIRES: the result has `rows` or `cells`.
hql::Progress WriteResultFile(hql::Result& result, const std::filesystem::path& path,
                              const OutputOptions& options);

}  // namespace colonnade::formats
