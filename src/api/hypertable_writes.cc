#include "api/hypertable_writes.h"

#include "colonnade/error.h"
#include "model/mutation_rules.h"

namespace colonnade {

void WriteHypertableCells(Writer& writer, std::span<const CellView> cells) {
  size_t good = 0;
  try {
    for (; good < cells.size(); ++good) CheckHypertableKey(cells[good]);
  } catch (const Error&) {
    writer.Write(cells.first(good));
    throw;
  }
  writer.Write(cells);
}

}  // namespace colonnade
