#include "hql/run/live_scan.h"

#include <cassert>
#include <optional>
#include <string>
#include <utility>

#include "colonnade/batch_source.h"
#include "colonnade/cell_batch.h"

namespace colonnade::hql {
namespace {

// Holds each row back until the scan has passed its end.
class LiveProducer final : public Producer<CellBatch> {
 public:
  LiveProducer(std::shared_ptr<Table> table, ScanSpec spec, std::stop_token stop)
      : table_(std::move(table)),
        spec_(std::move(spec)),
        stop_(std::move(stop)),
        cells_(table_->Scan(spec_, {.stop = stop_})) {}

  bool Produce(CellBatch& batch, std::stop_token stop) override {
    constexpr size_t kBatchBytes = size_t{256} << 10;
    constexpr size_t kMostHeldBytes = size_t{64} << 20;
    while (batch.bytes() < kBatchBytes && !stop.stop_requested()) {
      const CellView* const cell = NextCell();
      if (cell == nullptr || cell->row != row_) {
        if (!row_.empty()) {
          spec_.row_intervals.front().start = row_;
          spec_.row_intervals.front().start_inclusive = false;
        }
        Release(batch);
        is_row_open_ = false;
        if (cell == nullptr) return false;
        row_ = cell->row;
      }
      held_.push_back(*cell);
      if (held_.bytes() < kMostHeldBytes) continue;
      Release(batch);
      is_row_open_ = true;
    }
    return true;
  }

 private:
  // After a restart, the cells of the row that was being held back come again.
  const CellView* NextCell() {
    constexpr int kMostInVain = 3;
    while (true) {
      try {
        if (!cells_) cells_ = table_->Scan(spec_, {.stop = stop_});
        return cells_->Next();
      } catch (const Error& error) {
        if (error.code() != Code::kBadSnapshot || is_row_open_ || ++in_vain_ > kMostInVain) throw;
      }
      cells_.reset();
      held_.clear();
      row_.clear();
    }
  }

  void Release(CellBatch& batch) {
    if (!held_.empty()) in_vain_ = 0;
    for (const CellView& cell : held_) batch.push_back(cell);
    held_.clear();
  }

  const std::shared_ptr<Table> table_;
  ScanSpec spec_;  // It starts after the last whole row.
  const std::stop_token stop_;
  std::optional<Stream<CellView>> cells_;
  std::string row_;  // That which is being held back, if any.
  CellBatch held_;
  bool is_row_open_ = false;  // Some of its cells have been given already.
  int in_vain_ = 0;           // The snapshots that have expired since a row was last given.
};

}  // namespace

Stream<CellView> ScanLive(std::shared_ptr<Table> table, ScanSpec spec,
                          const std::stop_token& stop) {
  assert(spec.row_intervals.size() <= 1 && spec.cell_intervals.empty() && !spec.reverse);
  spec.row_intervals.resize(1);
  return Stream(MakeSource(std::make_unique<LiveProducer>(std::move(table), std::move(spec), stop),
                           {.stop = stop}));
}

}  // namespace colonnade::hql
