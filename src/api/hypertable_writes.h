#pragma once

#include <span>

#include "colonnade/writer.h"

namespace colonnade {

// As Writer::Write(), but a key that Hypertable cannot carry is a bad one too.
void WriteHypertableCells(Writer& writer, std::span<const CellView> cells);

}  // namespace colonnade
