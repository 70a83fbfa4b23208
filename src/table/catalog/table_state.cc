#include "table/catalog/table_state.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "model/text.h"

namespace colonnade {

Space RowSpaceOf(const TableRecord& record) {
  if (record.groups.empty()) return record.tombstones;
  return std::ranges::min(std::views::values(record.groups), {}, &Space::id);
}

TableState::TableState(std::string path, TableRecord record)
    : id_(record.id),
      home_(record.tombstones),
      path_(std::move(path)),
      layout_(std::make_shared<Layout>(std::move(record))) {}

std::string TableState::path() const {
  const std::lock_guard lock(mutex_);
  return path_;
}

std::shared_ptr<const Layout> TableState::layout() const {
  const std::lock_guard lock(mutex_);
  if (!layout_) {
    throw Error(Code::kTableNotFound, fmt::format("the table {} has been dropped", Quoted(path_)));
  }
  return layout_;
}

void TableState::SetPath(std::string path) {
  const std::lock_guard lock(mutex_);
  path_ = std::move(path);
}

void TableState::SetLayout(std::shared_ptr<const Layout> layout) {
  const std::lock_guard lock(mutex_);
  layout_.swap(layout);
  current_ = layout_.get();
}

}  // namespace colonnade
