#include "query/results.h"

#include "colonnade/batch_source.h"
#include "colonnade/cell_batch.h"
#include "colonnade/internal/group_counter.h"
#include "colonnade/stages/filtering.h"
#include "colonnade/stages/limiting.h"
#include "colonnade/stages/skipping.h"
#include "exec/on_close.h"
#include "exec/stoppable.h"
#include "model/query_text.h"
#include "query/planner.h"

namespace colonnade::query {
namespace {

// What both kinds of result do with their plan: they take its rows one at a time.
template <class Batch>
class PlanProducer : public Producer<Batch> {
 public:
  PlanProducer(PlanPtr plan, Launch launch)
      : context_(std::move(launch.context)),
        plan_(std::move(plan)),
        query_(std::move(launch.query)),
        input_(plan_->Open(context_)) {}

  void Kill(const std::exception_ptr& /*cause*/) noexcept final { query_->Kill(); }

 protected:
  // Returns how many rows of `batch_` are left from `next_` on, or 0 at the end.
  size_t RowsAtHand() {
    if (next_ < batch_.size) return batch_.size - next_;
    next_ = 0;
    if (!input_->Next(batch_)) batch_.size = 0;
    query_->AddRows(static_cast<int64_t>(batch_.size));
    return batch_.size;
  }

  // Returns false, for Produce() to return.
  bool End() {
    input_.reset();
    context_.summary->counters = context_.read.meter->Read();
    context_ = {};  // The snapshot holds on to disk space.
    return false;
  }

  Context context_;
  RowBatch batch_;
  size_t next_ = 0;

 private:
  const PlanPtr plan_;
  const std::shared_ptr<RunningQuery> query_;
  OperatorPtr input_;
};

// What one load of a result yields: at most one batch.
struct Loaded : std::vector<RowBatch> {
  size_t bytes() const {
    return empty() ? 0
                   : front().arena.bytes() + front().size * front().columns.size() * sizeof(Datum);
  }
};

// Gathers the plan's batches, which a filter may have left small.
class RowProducer final : public PlanProducer<Loaded> {
 public:
  RowProducer(PlanPtr plan, std::vector<Column> columns, Launch launch)
      : PlanProducer(std::move(plan), std::move(launch)), columns_(std::move(columns)) {}

  bool Produce(Loaded& load, std::stop_token /*stop*/) override {
    RowBatch rows{.columns = std::vector<std::vector<Datum>>(columns_.size())};
    bool has_more = true;
    while (!IsFull(rows) && (has_more = RowsAtHand() != 0)) Copy(rows);
    if (rows.size != 0) load.push_back(std::move(rows));
    return has_more || End();
  }

 private:
  // Copies the next rows, as many as the batch has room for.
  void Copy(RowBatch& rows) {
    size_t count = 0;
    for (size_t bytes = rows.arena.bytes();
         next_ + count < batch_.size && rows.size + count < kBatchRows && bytes < kBatchBytes;
         ++count) {
      for (const auto& [slot, type] : columns_) {
        if (IsString(type.kind)) bytes += batch_.columns[slot][next_ + count].bytes().size();
      }
    }
    for (size_t at = 0; at < columns_.size(); ++at) {
      const auto& [slot, type] = columns_[at];
      const auto values = std::span(batch_.columns[slot]).subspan(next_, count);
      std::vector<Datum>& copies = rows.columns[at];
      copies.insert(copies.end(), values.begin(), values.end());
      if (!IsString(type.kind)) continue;
      for (Datum& copy : std::span(copies).last(count)) copy = CopyTo(rows.arena, type.kind, copy);
    }
    next_ += count;
    rows.size += count;
  }

  const std::vector<Column> columns_;
};

class CellProducer final : public PlanProducer<CellBatch> {
 public:
  CellProducer(PlanPtr rows, const TableSource& table, Slot key, Slot hint, Launch launch)
      : PlanProducer(std::move(rows), std::move(launch)),
        fetcher_(table.store()->Fetch(*table.cells, context_.read)),
        key_(key),
        hint_(hint) {}

  bool Produce(CellBatch& cells, std::stop_token /*stop*/) override {
    constexpr size_t kLoadBytes = size_t{512} << 10;
    while (cells.bytes() < kLoadBytes) {
      if (const CellView* const cell = is_in_row_ ? fetcher_->Next() : nullptr) {
        cells.push_back(*cell);
        continue;
      }
      // What has been found goes out before a search for more rows, which may take long.
      if (std::exchange(is_in_row_, false) && next_ == batch_.size && ++batches_ > 1 &&
          !cells.empty())
        return true;
      if (RowsAtHand() == 0) {
        fetcher_.reset();
        return End();
      }
      if (next_ == 0) fetcher_->Expect(std::span(batch_.columns[key_]).first(batch_.size));
      fetcher_->Open(batch_.columns[key_][next_].bytes(), batch_.columns[hint_][next_]);
      ++next_;
      is_in_row_ = true;
    }
    return true;
  }

 private:
  std::unique_ptr<CellFetcher> fetcher_;
  const Slot key_;
  const Slot hint_;
  bool is_in_row_ = false;
  // Of rows. The first does not end a load, so that a short result takes only one.
  int64_t batches_ = 0;
};

// Fills in the counters of a summary when its source has ended.
class Summarizing final : public stages::Forwarding<CellView> {
 public:
  Summarizing(BatchIteratorPtr<CellView> source, const Context& context)
      : Forwarding(std::move(source)), meter_(context.read.meter), summary_(context.summary) {}

 private:
  bool DoMoveNext() override {
    if (source().MoveNext()) return true;
    if (source().AllLoaded()) summary_->counters = meter_->Read();
    return false;
  }

  const std::shared_ptr<ReadMeter> meter_;
  const std::shared_ptr<QuerySummary> summary_;
};

}  // namespace

Context NewContext(size_t slots, std::shared_ptr<const Snapshot> snapshot, std::stop_token stop,
                   Workspace workspace) {
  return {slots,
          {std::move(snapshot), std::move(stop), std::make_shared<ReadMeter>()},
          std::move(workspace),
          std::make_shared<QuerySummary>()};
}

Stream<RowBatch> ReadRows(PlanPtr plan, std::vector<Column> columns, Launch launch) {
  const SourceOptions options{.load_first_batch = launch.loads_first_batch,
                              .stop = launch.query->stop()};
  return Stream(MakeSource(
      std::make_unique<RowProducer>(std::move(plan), std::move(columns), std::move(launch)),
      options));
}

Stream<CellView> Listed(Stream<CellView> cells, std::shared_ptr<RunningQuery> query) {
  auto counted =
      stages::Filter(std::move(cells).Release(),
                     [listed = query.get(), row_number = stages::GroupCounter(&CellView::row),
                      rows = int64_t{0}](const CellView& cell) mutable {
                       if (row_number(cell) != rows) {
                         ++rows;
                         listed->AddRows(1);
                       }
                       return true;
                     });
  const std::stop_token stop = query->stop();
  return Stream(stages::Stoppable(
      stages::OnClose(std::move(counted), [query = std::move(query)](const auto& /*outcome*/) {}),
      stop));
}

CellQuery::CellQuery(TableSourcePtr table, const ExprPtr& where, std::vector<OrderKey> order,
                     PageRequest page, Cut cut)
    : table_(std::move(table)),
      cut_(cut),
      key_(table_->ValueOf({.kind = StoredColumn::Kind::kRowKey}, "ROW")),
      hint_(table_->ValueOf({.kind = StoredColumn::Kind::kFetchHint}, {})) {
  const CellChoice& cells = *table_->cells;
  const bool takes_every_row = !where && order.empty() && page.wants_all();
  if (takes_every_row && (!cells.as_rows || cells.columns.empty())) return;
  BreakTies({&key_, 1}, order);
  const Page wanted(std::move(order), std::move(page));
  rows_ =
      wanted.Cut(PlanSource({.table = table_}, where, std::array{key_, hint_}, wanted.window()));
}

std::vector<std::string> CellQuery::Explain(const Context& context) const {
  const std::vector<ColumnSelector>& columns = table_->cells->columns;
  const std::string listed = columns.empty() ? "*" : ToText(columns);
  table_->store()->Fetch(*table_->cells, context.read);  // It refuses an unknown family.
  if (!rows_) return {"Scan " + listed + " in one pass"};
  std::vector<std::string> lines = {"Fetch " + listed};
  for (const std::string& line : rows_->Explain(context)) lines.push_back("  " + line);
  return lines;
}

Stream<CellView> CellQuery::Start(Launch launch) const {
  const Context context = {.read = launch.context.read, .summary = launch.context.summary};
  BatchIteratorPtr<CellView> cells;
  if (rows_) {
    // A page that is cut within a row has no place for a token to name.
    if (cut_.cell_limit != 0) launch.context.summary = std::make_shared<QuerySummary>();
    const SourceOptions options{.prefetch = cut_.cell_limit == 0,
                                .load_first_batch = launch.loads_first_batch,
                                .stop = context.read.stop};
    cells = MakeSource(
        std::make_unique<CellProducer>(rows_, *table_, key_->slot, hint_->slot, std::move(launch)),
        options);
    if (cut_.cell_offset == 0 && cut_.cell_limit == 0) return Stream(std::move(cells));
  } else {
    cells = Listed(table_->store()->FetchAll(*table_->cells, context.read), std::move(launch.query))
                .Release();
  }
  if (cut_.cell_offset != 0) cells = stages::Skip(std::move(cells), cut_.cell_offset);
  if (cut_.cell_limit != 0) cells = stages::Limit(std::move(cells), cut_.cell_limit);
  return Stream(stages::Stoppable<CellView>(
      std::make_unique<Summarizing>(std::move(cells), context), context.read.stop));
}

}  // namespace colonnade::query
