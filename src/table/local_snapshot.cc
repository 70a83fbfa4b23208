#include "table/local_snapshot.h"

#include <fmt/core.h>

#include "model/text.h"

namespace colonnade {
namespace {

struct PinnedView {
  PinnedView(std::shared_ptr<const Snapshot> pinned, std::shared_ptr<const Layout> current,
             const SpaceReader& reader, const TableState& table, Timestamp now)
      : snapshot(std::move(pinned)),
        layout(std::move(current)),
        view(reader, table, *layout, now) {}

  std::shared_ptr<const Snapshot> snapshot;
  std::shared_ptr<const Layout> layout;
  TableView view;
};

}  // namespace

TableViewPtr LocalSnapshot::View(const std::shared_ptr<Core>& core, const TableState& table,
                                 const std::shared_ptr<const Snapshot>& snapshot) {
  const std::shared_ptr<const LocalSnapshot> local =
      snapshot ? std::dynamic_pointer_cast<const LocalSnapshot>(snapshot)
               : std::make_shared<LocalSnapshot>(core);
  if (!local || local->core_ != core)
    throw Error(Code::kBadSnapshot, "the snapshot belongs to another database");
  // A layout is made once its record has been committed. So one that was made before the snapshot
  // and still stands is the snapshot's, unless a peer has replaced it.
  std::shared_ptr<const Layout> layout = table.layout();
  if (layout->number() > local->last_layout_ || core->engine->peers() != nullptr)
    layout = local->LayoutOf(table);
  const auto pinned =
      std::make_shared<PinnedView>(local, std::move(layout), *local->reader_, table, local->now_);
  return {pinned, &pinned->view};
}

std::shared_ptr<const Layout> LocalSnapshot::LayoutOf(const TableState& table) const {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const Layout>& layout = layouts_[table.id()];
  if (layout) return layout;
  layout = core_->catalog.LayoutAt(*reader_, table);
  if (!layout) {
    throw Error(Code::kTableNotFound,
                fmt::format("the table {} is not in the snapshot", Quoted(table.path())));
  }
  return layout;
}

}  // namespace colonnade
