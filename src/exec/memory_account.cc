#include "colonnade/internal/memory_account.h"

namespace colonnade {
namespace {

std::atomic<size_t> process_bytes = 0;
thread_local const std::shared_ptr<MemoryAccount>* current_account = nullptr;

}  // namespace

MemoryAccount::Scope::Scope(const std::shared_ptr<MemoryAccount>& account)
    : outer_(std::exchange(current_account, &account)) {}

MemoryAccount::Scope::~Scope() { current_account = outer_; }

std::shared_ptr<MemoryAccount> MemoryAccount::Current() {
  return current_account != nullptr ? *current_account : nullptr;
}

size_t MemoryAccount::ProcessBytes() { return process_bytes.load(std::memory_order_relaxed); }

void MemoryCharge::Set(size_t bytes) noexcept {
  // A decrease wraps around, and so does its addition to the sums.
  const size_t change = bytes - std::exchange(bytes_, bytes);
  if (change == 0) return;
  for (MemoryAccount* to = account_.get(); to != nullptr; to = to->parent_.get()) {
    to->bytes_.fetch_add(change, std::memory_order_relaxed);
  }
  process_bytes.fetch_add(change, std::memory_order_relaxed);
}

}  // namespace colonnade
