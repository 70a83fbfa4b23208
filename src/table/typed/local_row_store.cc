#include "table/typed/local_row_store.h"

#include <fmt/core.h>
#include <algorithm>
#include "model/ordered_bytes.h"
#include "model/text.h"
#include "table/local_snapshot.h"
#include "table/maintenance/alter.h"
#include "table/maintenance/clock_setback.h"
#include "table/typed/row_changes.h"
#include "table/typed/typed_read.h"
#include "table/write/table_transaction.h"

namespace colonnade {
namespace {

class LocalRowStore final : public RowStore {
 public:
  LocalRowStore(std::shared_ptr<Core> core, std::shared_ptr<TableState> state,
                std::shared_ptr<Table> stored)
      : core_(std::move(core)),
        state_(std::move(state)),
        stored_(std::move(stored)),
        layout_(state_->layout()) {
    for (const IndexLayout& index : layout_->indexes()) indexes_.push_back(index.definition());
  }

  const TableShape& shape() const override { return *layout_->shape(); }
  const std::vector<IndexDefinition>& indexes() const override { return indexes_; }
  Workspace workspace() const override {
    return {core_->budget.sort_workspace(), core_->engine->scratch_directory()};
  }
  Limits limits() const override {
    constexpr size_t kLeastBytes = size_t{16} << 20;
    return {core_->limits.atomic_rows, std::max(core_->limits.commit_bytes, kLeastBytes)};
  }

  std::unique_ptr<RowReader> Read(const RowRead& read, const ReadOptions& options) override {
    CheckSchema(LocalSnapshot::View(core_, *state_, options.snapshot)->layout);
    return TypedRead(layout_, read).Start(*stored_, options);
  }

  std::vector<std::string> Explain(const RowRead& read, const ReadOptions& options) override {
    return TypedRead(layout_, read).Explain(*stored_, options);
  }

  void Edit(std::span<const std::string> likely_keys,
            absl::FunctionRef<void(RowTransaction&)> body) override {
    std::vector<std::string_view> rows(likely_keys.begin(), likely_keys.end());
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
    FollowClock(core_);
    std::optional<RowChanges> changes;  // The engine reads its values until the commit has ended.
    TableTransaction::ReadAndWrite(*core_, *state_, rows,
                                   [&](const TableView& view, Claims& claims) {
                                     CheckSchema(view.layout);
                                     if (view.layout.has_ttl()) RaiseTo(state_->read_at, view.now);
                                     body(changes.emplace(view, claims, core_->limits, limits()));
                                     return changes->Finish();
                                   });
  }

  // The numbers follow the clock in nanoseconds, so that processes seldom pick the same.
  int64_t GenerateKeys(size_t count) override {
    std::atomic<int64_t>& next = state_->next_generated_key;
    if (next == 0) {
      Stream<CellView> last = stored_->Scan({.cell_limit = 1, .reverse = true});
      const CellView* const cell = last.Next();
      std::string_view key = cell != nullptr ? cell->row : "";
      if (!key.empty()) RaiseTo(next, std::min(ConsumeInt64(key), INT64_MAX / 4 * 3) + 1);
    }
    RaiseTo(next, core_->expiry.Now());
    return next.fetch_add(static_cast<int64_t>(count));
  }

  void Truncate(const std::stop_token& stop) override {
    FollowClock(core_);
    TruncateTable(core_, *state_, stop);
  }

 private:
  void CheckSchema(const Layout& layout) const {
    if (layout.shape()->generation() == shape().generation()) return;
    throw Error(Code::kSchemaGenerationMismatch,
                fmt::format("{} was altered while the statement ran: run it again",
                            Quoted(state_->path())));
  }

  const std::shared_ptr<Core> core_;
  const std::shared_ptr<TableState> state_;
  const std::shared_ptr<Table> stored_;
  const std::shared_ptr<const Layout> layout_;
  std::vector<IndexDefinition> indexes_;
};

}  // namespace

std::shared_ptr<RowStore> NewLocalRowStore(std::shared_ptr<Core> core,
                                           std::shared_ptr<TableState> state,
                                           std::shared_ptr<Table> stored) {
  core->owner.Check();
  core->catalog.Refresh();
  return std::make_shared<LocalRowStore>(std::move(core), std::move(state), std::move(stored));
}

}  // namespace colonnade
