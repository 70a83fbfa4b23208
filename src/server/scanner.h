#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <stop_token>

#include "colonnade/cell_batch.h"
#include "colonnade/database.h"
#include "colonnade/internal/group_counter.h"
#include "colonnade/internal/memory_account.h"
#include "server/handles.h"

namespace colonnade::server {

// The size of one reply from a scanner.
inline constexpr size_t kScanBatchBytes = 512'000;

// A scan that a client reads in pieces. It frees its snapshot at its end, unless it is to rewind.
// Its buffers are charged to the memory account under which it was made. Thread-safe.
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
  // Fetches as Fetch() does, but only the cells that need no waiting.
  bool FetchLoaded(Sink sink);

  // The summary of a row query, which is complete once that has ended. Null for any other scan.
  const QuerySummary* summary() const { return summary_.get(); }

  // Has the next fetch start from the first cell again. The scan must have been started to rewind.
  void Rewind();
  // Fails the scan with kCancelled, also while a fetch runs.
  void Kill() { cells_.source().Kill(nullptr); }
  // The account that its buffers are charged to, if any.
  const std::shared_ptr<MemoryAccount>& account() const { return account_; }

  // Whether Poll() has found it killed, and closed it.
  bool was_killed() const { return was_killed_; }

  void Poll() override;
  size_t held_bytes() const override { return account_ ? account_->bytes() : 0; }
  void Shrink() override;
  // Unless the scan is over, every later fetch throws Expiry().
  bool Evict(std::string_view reason) override;
  bool has_expired() const override { return has_expired_; }

  // Returns the kScannerExpired of a scan that was evicted for that reason.
  static Error Expiry(std::string_view reason);

 private:
  bool Feed(Sink sink, bool may_wait);
  void DropUntaken();
  void Fail(std::exception_ptr failure);
  void Finish();

  const std::shared_ptr<MemoryAccount> account_ = MemoryAccount::Current();
  std::mutex mutex_;
  std::unique_ptr<TrackedQuery> listed_;
  const Stream<CellView> cells_;
  const bool will_rewind_ = false;
  const std::shared_ptr<const QuerySummary> summary_;
  std::exception_ptr failure_;
  // The cell that the last fetch left, in the scan or in `kept_`. Null if there is none.
  const CellView* untaken_ = nullptr;
  CellBatch kept_;  // Holds that cell while the scan is suspended.
  MemoryCharge kept_charge_{account_};
  bool has_ended_ = false;
  bool is_open_ = true;
  std::atomic<bool> was_killed_ = false;
  std::atomic<bool> has_expired_ = false;
  stages::GroupCounter<std::string_view CellView::*> row_number_{&CellView::row};
  int64_t listed_rows_ = 0;
};

class Session;

// Starts a scan or a row query with the options that it is given.
using StartRead = absl::FunctionRef<Selection<CellView>(const ReadOptions&)>;

// Starts a read that may outlive its connection. Unless `listed_as` is empty, the database lists
// it and can kill it.
std::shared_ptr<Scanner> StartScanner(const Session& session, std::string listed_as,
                                      ReadOptions options, StartRead start);

}  // namespace colonnade::server
