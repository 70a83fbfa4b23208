#include "objects/change_buffer.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/text.h"

namespace colonnade::objects {
namespace {

constexpr size_t kMaxBytes = size_t{16} << 20;

size_t BytesOf(const std::vector<Cell>& cells) {
  size_t bytes = 0;
  for (const Cell& cell : cells) bytes += sizeof cell + cell.view().bytes();
  return bytes;
}

}  // namespace

FlushError::FlushError(const Error& cause, std::vector<Key> keys)
    : Error(cause.code(),
            keys.empty()
                ? std::string(cause.detail())
                : fmt::format(
                      "{}; the changes of up to {} objects, from the key {} on, are not written",
                      cause.detail(), keys.size(), Quoted(keys[0].text()))),
      keys_(std::move(keys)) {}

template <class Work>
void ChangeBuffer::Reporting(Work work) {
  try {
    work();
  } catch (const Error& error) {
    std::vector<Key> keys;
    keys.reserve(changes_.size());
    for (const auto& [key, exists] : changes_) keys.push_back(key);
    std::ranges::sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    throw FlushError(error, std::move(keys));
  }
}

void ChangeBuffer::Add(const Key& key, std::span<const CellView> cells) {
  if (bytes_ >= kMaxBytes || updates_.contains(key)) Flush();
  Reporting([&] { writer_->Write(cells); });
  changes_.emplace_back(key, cells.front().kind != CellKind::kDeleteRow);
  bytes_ += sizeof changes_.back() + cells.front().row.size();
}

void ChangeBuffer::Add(const Key& key, const std::string& row, Update update) {
  if (bytes_ >= kMaxBytes) Flush();
  changes_.emplace_back(key, true);
  bytes_ += sizeof(RowUpdates) + 3 * row.size() + BytesOf(update.changes) + BytesOf(update.whole);
  updates_.try_emplace(key, RowUpdates{row}).first->second.updates.push_back(std::move(update));
}

void ChangeBuffer::Flush() {
  Reporting([this] {
    writer_->Flush();
    ApplyUpdates();
  });
  std::vector<Key> lost;
  for (const auto& [key, row] : updates_) {
    if (row.has_lost_update) lost.push_back(key);
  }
  Clear();
  if (lost.empty()) return;
  throw FlushError(Error(Code::kBadKey,
                         "an object has been deleted since some of its fields were "
                         "read, and cannot be put again from those"),
                   std::move(lost));
}

void ChangeBuffer::ApplyUpdates() {
  std::vector<RowUpdates*> rows;
  rows.reserve(updates_.size());
  for (auto& [key, row] : updates_) rows.push_back(&row);
  WriteConcurrently(rows.size(), [&](size_t at) {
    RowUpdates& own = *rows[at];
    for (Update& update : own.updates) {
      if (update.changes.empty() && update.whole.empty()) continue;
      own.has_lost_update |= !ApplyUpdate(*table_, own.row, update);
      update = {};  // So that another try after a failure does not repeat it.
    }
  });
}

void ChangeBuffer::Discard() {
  writer_->Discard();
  Clear();
}

void ChangeBuffer::Clear() {
  updates_.clear();
  changes_.clear();
  index_.clear();
  bytes_ = indexed_ = 0;
}

std::optional<bool> ChangeBuffer::WillExist(const Key& key) {
  for (; indexed_ < changes_.size(); ++indexed_) {
    index_[changes_[indexed_].first] = changes_[indexed_].second;
  }
  const auto found = index_.find(key);
  return found == index_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace colonnade::objects
