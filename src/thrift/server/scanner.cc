#include "thrift/server/scanner.h"

#include "colonnade/stages/rows.h"

namespace colonnade::thrift {

Scanner::Scanner(Stream<CellView> cells, std::unique_ptr<TrackedQuery> listed, bool will_rewind,
                 std::shared_ptr<const QuerySummary> summary)
    : listed_(std::move(listed)),
      cells_(std::move(cells)),
      will_rewind_(will_rewind),
      summary_(std::move(summary)) {}

Scanner::Scanner(std::exception_ptr failure)
    : cells_(stages::FromRows<CellView>({})), failure_(std::move(failure)), has_ended_(true) {}

bool Scanner::Fetch(Sink sink, const std::stop_token& stop) {
  const std::stop_callback kill(stop, [this] { Kill(); });
  return Feed(sink, /*may_wait=*/true);
}

bool Scanner::FetchLoaded(Sink sink) { return Feed(sink, /*may_wait=*/false); }

void Scanner::Rewind() {
  const std::lock_guard lock(mutex_);
  cells_.source().MoveToStart();
  is_on_cell_ = has_ended_ = false;
}

bool Scanner::Feed(Sink sink, bool may_wait) {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(has_ended_ ? std::exchange(failure_, nullptr) : failure_);
  if (has_ended_) return true;
  BatchIterator<CellView>& cells = cells_.source();
  const CellView& cell = cells.Current();
  int64_t rows = listed_rows_;
  try {
    for (; is_on_cell_ || (may_wait ? WaitForNext(cells) : cells.MoveNext()); is_on_cell_ = false) {
      is_on_cell_ = true;
      if (!sink(cell)) break;
      if (listed_) rows = row_number_(cell);
    }
    has_ended_ = !is_on_cell_ && cells.AllLoaded();
  } catch (...) {
    // Cells that the sink had taken are lost, so the scan cannot go on.
    failure_ = std::current_exception();
    Finish();
    throw;
  }
  if (listed_) listed_->AddRows(rows - std::exchange(listed_rows_, rows));
  if (has_ended_ && !will_rewind_) Finish();
  return has_ended_;
}

void Scanner::Finish() {
  cells_.source().Close();
  listed_.reset();
}

std::shared_ptr<Scanner> StartScanner(Database& database, std::string listed_as,
                                      ReadOptions options, StartRead start) {
  std::unique_ptr<TrackedQuery> listed =
      listed_as.empty() ? nullptr : database.TrackQuery(std::move(listed_as));
  options.stop = listed ? listed->stop_token() : std::stop_token();
  Selection<CellView> cells = start(options);
  const std::shared_ptr<const QuerySummary> summary = cells.summary();
  return std::make_shared<Scanner>(std::move(cells), std::move(listed), options.will_rewind,
                                   summary);
}

}  // namespace colonnade::thrift
