#include "table/rows/cell_fetcher.h"

#include "colonnade/internal/group_counter.h"
#include "colonnade/stages/filtering.h"
#include "colonnade/stages/transforming.h"
#include "table/read/scan.h"
#include "table/rows/row_walk.h"
#include "table/typed/typed_cells.h"

namespace colonnade {
namespace {

class LocalCellFetcher final : public CellFetcher {
 public:
  LocalCellFetcher(TableViewPtr view, const CellChoice& choice, ReadContext context)
      : view_(std::move(view)),
        choice_(choice),
        context_(std::move(context)),
        patterns_(context_.stop),
        wanted_(WantedCells::Of(view_->layout, choice, patterns_)),
        present_(view_->layout.shared_row_shape(), choice.as_rows) {}

  void Expect(std::span<const Datum> keys) override {
    if (!view_->reader.is_remote() || keys.size() < 2) return;
    std::vector<KeyRange> rows;
    for (const Datum& key : keys) rows.push_back(KeyRange::Prefix(EncodePart(key.bytes())));
    view_->reader.Expect(rows);
  }

  void Open(std::string_view key, const Datum& hint) override {
    const std::string_view how = hint.is_null() ? std::string_view() : hint.bytes();
    const bool has_copies = !how.empty() && how.front() != kFoundInOrder;
    if (!reader_ && has_copies) wanted_.UseCopiesOf(&view_->layout.indexes().at(how.front()));
    // One cursor serves rows that a scan has found, for as long as they stay in its order.
    const bool sweeps = !how.empty() && !has_copies && (!reader_ || (sweeps_ && key > key_));
    if (std::exchange(sweeps_, sweeps) != sweeps || !reader_) {
      reader_.emplace(*view_, wanted_, context_.fill_cache, context_.stop);
      if (sweeps) reader_->Sweep({EncodePart(key)}, /*reverse=*/false);
    }
    key_ = key;
    row_part_.clear();
    AppendPart(row_part_, key);
    family_ = {};
    lacks_cells_ = true;
    if (reader_->Open(row_part_, has_copies ? Field(how.substr(1)) : std::nullopt))
      ++context_.meter->rows_for_cells;
  }

  const CellView* Next() override {
    while (const CellView* const cell = reader_->Next()) {
      if (std::exchange(family_, cell->family) != cell->family) family_cells_ = 0;
      if (choice_.cell_limit_per_family != 0 && ++family_cells_ > choice_.cell_limit_per_family)
        continue;
      lacks_cells_ = false;
      cell_ = present_(*cell);
      if (choice_.keys_only) cell_.value = {};
      return &cell_;
    }
    if (!std::exchange(lacks_cells_, false) || !choice_.as_rows) return nullptr;
    return &(cell_ = present_({.row = key_}));
  }

 private:
  const TableViewPtr view_;
  const CellChoice choice_;
  const ReadContext context_;
  PatternCompiler patterns_;
  WantedCells wanted_;
  CellPresenter present_;
  std::optional<CellReader> reader_;
  bool sweeps_ = false;

  // Of the row that is open.
  std::string key_;
  std::string row_part_;
  bool lacks_cells_ = false;
  std::string_view family_;  // It views the layout.
  int64_t family_cells_ = 0;
  CellView cell_;
};

}  // namespace

std::unique_ptr<CellFetcher> NewCellFetcher(TableViewPtr view, const CellChoice& choice,
                                            const ReadContext& context) {
  return std::make_unique<LocalCellFetcher>(std::move(view), choice, context);
}

Stream<CellView> ScanChosenCells(TableViewPtr view, const CellChoice& choice,
                                 const ReadContext& context) {
  const CellPresenter present(view->layout.shared_row_shape(), choice.as_rows && !choice.keys_only);
  const ScanSpec spec{.columns = choice.columns,
                      .start_time = choice.times.start,
                      .end_time = choice.times.end,
                      .versions = choice.versions,
                      .cell_limit_per_family = choice.cell_limit_per_family,
                      .do_not_cache = !context.fill_cache};
  const auto count = [meter = context.meter, row_number = stages::GroupCounter(&CellView::row)](
                         const CellView& cell) mutable {
    meter->rows_for_cells.store(row_number(cell), std::memory_order_relaxed);
    return true;
  };
  auto cells =
      stages::Filter(StartScan(std::make_shared<ScanPlan>(std::move(view), spec, 0, context.stop),
                               choice.keys_only, context.stop),
                     count);
  return Stream(present.changes_nothing() ? std::move(cells)
                                          : stages::Transform(std::move(cells), present));
}

}  // namespace colonnade
