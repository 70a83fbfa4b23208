#include "objects/change_buffer.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/text.h"

namespace colonnade::objects {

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
  // The writer bounds the cells by itself.
  constexpr size_t kMaxKeyListBytes = size_t{16} << 20;
  if (key_bytes_ >= kMaxKeyListBytes) Flush();
  Reporting([&] { writer_->Write(cells); });
  changes_.emplace_back(key, cells.front().kind != CellKind::kDeleteRow);
  key_bytes_ += sizeof changes_.back() + cells.front().row.size();
}

void ChangeBuffer::Flush() {
  Reporting([this] { writer_->Flush(); });
  changes_.clear();
  index_.clear();
  key_bytes_ = indexed_ = 0;
}

std::optional<bool> ChangeBuffer::WillExist(const Key& key) {
  for (; indexed_ < changes_.size(); ++indexed_) {
    index_[changes_[indexed_].first] = changes_[indexed_].second;
  }
  const auto found = index_.find(key);
  return found == index_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace colonnade::objects
