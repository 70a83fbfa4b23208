#pragma once

#include <string>

#include "colonnade/hql.h"

namespace colonnade::test {

// Reads a statement's result to its end, and appends its lines as a shell would print them. If the
// reading throws, `out` has the lines that came before.
inline void AppendPrinted(hql::Result& result, std::string& out) {
  if (result.lines) {
    for (const std::string& line : *result.lines) out += line + "\n";
  } else if (result.rows) {
    for (const RowBatch& batch : result.rows->batches) {
      for (size_t row = 0; row < batch.size; ++row) {
        for (size_t at = 0; at < batch.columns.size(); ++at) {
          out += batch.columns[at][row].Text(result.rows->columns[at].type);
          out += at + 1 < batch.columns.size() ? '\t' : '\n';
        }
      }
    }
  }
  if (result.cells) {
    for (const CellView& cell : *result.cells) result.format.Append(cell, out);
  }
}

// Runs a statement in a session of its own, and returns its lines.
inline std::string Printed(std::shared_ptr<Database> database, std::string_view statement,
                           std::vector<Literal> parameters = {}) {
  hql::Result result =
      hql::Session(std::move(database)).Execute(statement, {.parameters = std::move(parameters)});
  std::string printed;
  AppendPrinted(result, printed);
  return printed;
}

}  // namespace colonnade::test
