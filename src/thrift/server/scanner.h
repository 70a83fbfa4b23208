#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <stop_token>

#include "colonnade/database.h"
#include "colonnade/stages/group_counter.h"
#include "thrift/server/handles.h"

namespace colonnade::thrift {

// The size of one reply from a scanner, as in Hypertable.
inline constexpr size_t kScanBatchBytes = 512'000;

// A scan that a client reads in pieces. It frees its snapshot at its end, unless it is to rewind.
// Thread-safe.
class Scanner final : public Handle {
 public:
  static constexpr Code kBadId = Code::kBadScannerId;
  static constexpr std::string_view kName = "scanner";

  // Takes a cell, or returns false to leave it for the next fetch.
  using Sink = absl::FunctionRef<bool(const CellView&)>;

  // `listed`, if there is one, is told of the rows and ends with the scan.
  explicit Scanner(Stream<CellView> cells, std::unique_ptr<TrackedQuery> listed = {},
                   bool will_rewind = false, std::shared_ptr<const QuerySummary> summary = {});
  // The first fetch throws the failure, and later ones find the end.
  explicit Scanner(std::exception_ptr failure);

  // Feeds `sink` until it refuses a cell, and returns whether the scan has ended. A request to
  // stop kills the scan. Once it has failed, every fetch throws.
  bool Fetch(Sink sink, const std::stop_token& stop);
  // The same, with only the cells that need no waiting.
  bool FetchLoaded(Sink sink);

  // Of a row query that has ended.
  const QuerySummary* summary() const { return summary_.get(); }

  void Rewind();
  void Kill() { cells_.source().Kill(nullptr); }

 private:
  bool Feed(Sink sink, bool may_wait);
  void Finish();

  std::mutex mutex_;
  std::unique_ptr<TrackedQuery> listed_;
  const Stream<CellView> cells_;
  const bool will_rewind_ = false;
  const std::shared_ptr<const QuerySummary> summary_;
  std::exception_ptr failure_;
  bool is_on_cell_ = false;  // The current one has not been taken.
  bool has_ended_ = false;
  stages::GroupCounter<std::string_view CellView::*> row_number_{&CellView::row};
  int64_t listed_rows_ = 0;
};

using StartRead = absl::FunctionRef<Selection<CellView>(const ReadOptions&)>;

// Starts a read that may outlive its connection. Unless `listed_as` is empty, the database lists
// it and can kill it.
std::shared_ptr<Scanner> StartScanner(Database& database, std::string listed_as,
                                      ReadOptions options, StartRead start);

}  // namespace colonnade::thrift
