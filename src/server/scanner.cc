#include "server/scanner.h"

#include <fmt/core.h>

#include "colonnade/internal/suspendable.h"
#include "colonnade/stages/rows.h"
#include "exec/task.h"
#include "server/session.h"

namespace colonnade::server {

Scanner::Scanner(Stream<CellView> cells, std::unique_ptr<TrackedQuery> listed, bool will_rewind,
                 std::shared_ptr<const QuerySummary> summary)
    : listed_(std::move(listed)),
      cells_(std::move(cells)),
      will_rewind_(will_rewind),
      summary_(std::move(summary)) {}

Scanner::Scanner(std::exception_ptr failure)
    : cells_(stages::FromRows<CellView>({})),
      failure_(std::move(failure)),
      has_ended_(true),
      is_open_(false) {}

bool Scanner::Fetch(Sink sink, const std::stop_token& stop) {
  const std::stop_callback kill(stop, [this] { Kill(); });
  return Feed(sink, /*may_wait=*/true);
}

bool Scanner::FetchLoaded(Sink sink) { return Feed(sink, /*may_wait=*/false); }

void Scanner::Rewind() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  const MemoryAccount::Scope scope(account_);
  cells_.source().MoveToStart();
  DropUntaken();
  has_ended_ = false;
}

void Scanner::Poll() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return Touch();
  if (!is_open_) return;
  try {
    if (listed_) ThrowIfStopped(listed_->stop_token());
    cells_.source().AllLoaded();  // Throws if a statement has killed its own cells.
  } catch (...) {
    was_killed_ = true;
    Fail(std::current_exception());
  }
}

void Scanner::Shrink() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || !is_open_) return;
  if (untaken_ != nullptr && kept_.empty()) {
    kept_.push_back(*untaken_);
    kept_charge_.Set(kept_.bytes());
    untaken_ = &kept_.back();
  }
  stages::TrySuspend(cells_.source());
}

bool Scanner::Evict(std::string_view reason) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  has_expired_ = true;
  if (!is_open_) return false;
  Fail(std::make_exception_ptr(Expiry(reason)));
  return true;
}

Error Scanner::Expiry(std::string_view reason) {
  return {Code::kScannerExpired, fmt::format("the scanner expired because {}", reason)};
}

bool Scanner::Feed(Sink sink, bool may_wait) {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(has_ended_ ? std::exchange(failure_, nullptr) : failure_);
  if (has_ended_) return true;
  const MemoryAccount::Scope scope(account_);
  BatchIterator<CellView>& cells = cells_.source();
  const CellView& current = cells.Current();
  int64_t rows = listed_rows_;
  const auto offer = [&](const CellView& cell) {
    if (!sink(cell)) return false;
    if (listed_) rows = row_number_(cell);
    return true;
  };
  try {
    if (untaken_ != nullptr && offer(*untaken_)) DropUntaken();
    while (untaken_ == nullptr && (may_wait ? WaitForNext(cells) : cells.MoveNext())) {
      if (!offer(current)) untaken_ = &current;
    }
    has_ended_ = untaken_ == nullptr && cells.AllLoaded();
  } catch (...) {
    // Cells that the sink had taken are lost, so the scan cannot go on.
    Fail(std::current_exception());
    throw;
  }
  Touch();
  if (listed_) listed_->AddRows(rows - std::exchange(listed_rows_, rows));
  if (has_ended_ && !will_rewind_) Finish();
  return has_ended_;
}

void Scanner::DropUntaken() {
  untaken_ = nullptr;
  kept_ = {};
  kept_charge_.Set(0);
}

void Scanner::Fail(std::exception_ptr failure) {
  failure_ = std::move(failure);
  has_ended_ = false;  // So that every fetch throws.
  Finish();
}

void Scanner::Finish() {
  is_open_ = false;
  DropUntaken();
  cells_.source().Close();
  listed_.reset();
}

std::shared_ptr<Scanner> StartScanner(const Session& session, std::string listed_as,
                                      ReadOptions options, StartRead start) {
  std::unique_ptr<TrackedQuery> listed =
      listed_as.empty() ? nullptr : session.database().TrackQuery(std::move(listed_as));
  options.stop = listed ? listed->stop_token() : std::stop_token();
  const std::shared_ptr<MemoryAccount> account = session.host().reaper().NewAccount();
  const MemoryAccount::Scope scope(account);
  Selection<CellView> cells = start(options);
  const std::shared_ptr<const QuerySummary> summary = cells.summary();
  return std::make_shared<Scanner>(std::move(cells), std::move(listed), options.will_rewind,
                                   summary);
}

}  // namespace colonnade::server
