#pragma once

#include <functional>

#include "cli/output/output.h"
#include "formats/result_writer.h"

namespace colonnade::cli {

// The values of --format.
using Format = formats::OutputFormat;
// What PrintRows() has printed.
using Printed = formats::WrittenResult;

// Prints a result's `rows` or `cells`, in a way that suits the output: fitted to a terminal,
// and raw if that was asked for. `on_first` is called before anything is printed.
Printed PrintRows(hql::Result& result, Format format, const Output& output,
                  const std::function<void()>& on_first);

}  // namespace colonnade::cli
