#include "server/handles.h"

#include <fmt/core.h>

#include <atomic>
#include <random>

namespace colonnade::server {
namespace {

int64_t RandomStart(int bits) {
  std::random_device random;
  return std::uniform_int_distribution<int64_t>(int64_t{1} << (bits - 1),
                                                int64_t{1} << bits)(random);
}

}  // namespace

int64_t HandleTable::NewId() {
  static std::atomic<int64_t> next = RandomStart(47);
  return next++;
}

int64_t HandleTable::NewShortId() {
  static std::atomic<int64_t> next = RandomStart(30);
  return next++ % INT32_MAX + 1;
}

int64_t HandleTable::Add(const std::shared_ptr<Handle>& handle, int64_t id) {
  const std::lock_guard lock(mutex_);
  if (handles_.size() >= limit_) {
    std::erase_if(handles_, [](const auto& entry) { return entry.second.handle->has_expired(); });
  }
  if (handles_.size() >= limit_) {
    throw Error(Code::kLimitExceeded,
                fmt::format("this client has its {} handles (--max-handles): close some", limit_));
  }
  handles_.try_emplace(id, reaper_, handle);
  return id;
}

void HandleTable::CloseAny(int64_t id) {
  std::unique_lock lock(mutex_);
  const auto closed = handles_.extract(id);
  lock.unlock();  // A handle may take long to end.
}

void HandleTable::ThrowBadId(Code code, std::string_view kind, int64_t id) {
  throw Error(code, fmt::format("this client has no open {} with the id {}", kind, id));
}

std::shared_ptr<Handle> HandleTable::FindAny(int64_t id) const {
  const std::lock_guard lock(mutex_);
  const auto found = handles_.find(id);
  if (found == handles_.end()) return nullptr;
  found->second.handle->Touch();
  return found->second.handle;
}

std::shared_ptr<HandleTable> HandleTables::Join(const Owner& owner) {
  const std::lock_guard lock(mutex_);
  if (auto table = by_owner_[owner].lock()) return table;
  std::erase_if(by_owner_, [](const auto& entry) { return entry.second.expired(); });
  auto table = std::make_shared<HandleTable>(reaper_, limit_);
  by_owner_[owner] = table;
  return table;
}

void HandleTables::Seal(std::string_view identity) {
  const std::lock_guard lock(mutex_);
  std::erase_if(by_owner_,
                [identity](const auto& entry) { return entry.first.identity == identity; });
}

}  // namespace colonnade::server
