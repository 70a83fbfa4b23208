#pragma once

#include <stop_token>
#include <string_view>

#include "api/result_budget.h"
#include "protocols/hypertable/cell_encodings.h"
#include "server/scanner.h"

namespace colonnade::thrift {

// Encodes all of a scan as one reply. Past kMaxResultBytes it fails, and recommends `instead`.
template <class Encoder>
auto WholeReply(server::Scanner& scanner, std::string_view instead, const std::stop_token& stop) {
  Encoder encoder(kAnySize);
  ResultBudget budget(instead);
  scanner.Fetch(
      [&](const CellView& cell) {
        budget.Add(cell);
        return encoder.Add(cell);
      },
      stop);
  return std::move(encoder).Finish(/*scan_has_ended=*/true);
}

}  // namespace colonnade::thrift
