#include "table/query/cell_fetch.h"

#include "colonnade/cell_batch.h"
#include "colonnade/stages/limiting.h"
#include "colonnade/stages/skipping.h"
#include "exec/map_groups.h"

namespace colonnade {
namespace {

// A step of MapGroups().
class Fetcher {
 public:
  Fetcher(CellFetch fetch, const RowQuery& query, const QueryContext& context)
      : fetch_(std::move(fetch)),
        cells_per_family_(query.cell_limit_per_family),
        keys_only_(query.keys_only),
        fill_cache_(context.fill_cache),
        meter_(context.meter) {}

  bool Step(const RecordBatch& rows, CellBatch& batch, const std::stop_token& stop) {
    constexpr size_t kBatchBytes = size_t{512} << 10;
    if (!reader_) {
      reader_.emplace(*fetch_.view, *fetch_.cells, fill_cache_, stop);
      if (fetch_.is_sweep) reader_->Sweep({}, /*reverse=*/false);
    }
    for (; next_ < rows.size(); ++next_, row_part_.clear()) {
      if (row_part_.empty()) Open(rows[next_]);
      while (const CellView* const cell = reader_->Next()) {
        if (cell->family != family_) family_cells_ = 0;
        family_ = cell->family;
        if (cells_per_family_ != 0 && ++family_cells_ > cells_per_family_) continue;
        CellView shown = *cell;
        if (keys_only_) shown.value = {};
        batch.push_back(shown);
        if (batch.bytes() >= kBatchBytes) return true;
      }
    }
    next_ = 0;
    return false;
  }

 private:
  void Open(const Record& row) {
    UnpackFields(row.fields, fields_);
    AppendPart(row_part_, *fields_[RowShape::kRowField]);
    family_ = {};
    if (reader_->Open(row_part_, fields_[RowShape::kCopiesField]) && fetch_.counts_rows) {
      ++meter_->rows_fetched;
    }
  }

  const CellFetch fetch_;
  const int64_t cells_per_family_;
  const bool keys_only_;
  const bool fill_cache_;
  const std::shared_ptr<ReadMeter> meter_;
  std::optional<RowReader> reader_;
  size_t next_ = 0;
  Fields fields_;
  std::string row_part_;     // Of the row that is open.
  std::string_view family_;  // It views the layout.
  int64_t family_cells_ = 0;
};

}  // namespace

BatchIteratorPtr<CellView> FetchCells(Records rows, CellFetch fetch, const RowQuery& query,
                                      const QueryContext& context) {
  constexpr size_t kRowsPerStep = 256;
  BatchIteratorPtr<CellView> cells = stages::MapGroups<RecordBatch, CellBatch>(
      std::move(rows), kRowsPerStep,
      [fetcher = std::make_unique<Fetcher>(std::move(fetch), query, context)](
          const RecordBatch& group, CellBatch& batch, const std::stop_token& stop) {
        return fetcher->Step(group, batch, stop);
      },
      {.prefetch = query.cell_limit == 0});
  if (query.cell_offset != 0) cells = stages::Skip(std::move(cells), query.cell_offset);
  if (query.cell_limit != 0) cells = stages::Limit(std::move(cells), query.cell_limit);
  return cells;
}

}  // namespace colonnade
