#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "cli/output/output.h"
#include "colonnade/hql.h"

namespace colonnade::cli {

enum class Format : uint8_t { kTsv, kTable, kCsv, kJsonl };

struct Printed {
  hql::Progress read = {};
  std::string note = {};  // For the reader, if there is anything to say.
};

// Prints a result's `cells` or `records`. `on_first` is called before anything is printed.
Printed PrintRows(hql::Result& result, Format format, const Output& output,
                  const std::function<void()>& on_first);

}  // namespace colonnade::cli
