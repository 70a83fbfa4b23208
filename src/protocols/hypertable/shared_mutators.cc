#include "protocols/hypertable/shared_mutators.h"

#include <fmt/core.h>

#include <utility>

#include "hypertable/mutations.h"
#include "protocols/hypertable/mutator_flags.h"

namespace colonnade::thrift {
namespace {

constexpr size_t kMaxApplicationBytes = 1024;
// No call flushes a shared mutator, so one without an interval gets a short one.
constexpr int32_t kPromptMilliseconds = 50;

// False once the table has been dropped, or moved out of its user's grants.
bool IsReachable(const Table& table) try {
  table.GetSchema();
  return true;
} catch (const Error& error) {
  return error.code() != Code::kTableNotFound && error.code() != Code::kNotPermitted;
}

}  // namespace

struct SharedMutators::Slot {
  Slot(server::Reaper& reaper, std::shared_ptr<Table> written, int32_t flags)
      : table(std::move(written)),
        table_id(table->Id()),
        mutator(std::make_shared<server::Mutator>(
            hypertable::NewWriter(table, WriterOptionsOf(flags)))),
        lease(reaper, mutator) {}

  const std::shared_ptr<Table> table;
  const std::string table_id;
  const std::shared_ptr<server::Mutator> mutator;
  const server::Reaper::Lease lease;
};

void SharedMutators::Use(const Key& key, const std::shared_ptr<Table>& table, bool refresh,
                         absl::FunctionRef<void(server::Mutator&)> use) {
  const std::string table_id = table->Id();
  std::vector<SlotPtr> vacated;
  std::unique_lock lock(mutex_);
  const auto found = slots_.find(key);
  const bool is_new = refresh || found == slots_.end() || found->second->table_id != table_id;
  const SlotPtr slot = is_new ? Open(key, table, vacated) : found->second;
  slot->mutator->Touch();
  lock.unlock();
  vacated.clear();
  try {
    use(*slot->mutator);
  } catch (...) {
    if (is_new) {
      const std::lock_guard relock(mutex_);
      const auto held = slots_.find(key);
      if (held != slots_.end() && held->second == slot) slots_.erase(held);
    }
    throw;
  }
}

SharedMutators::SlotPtr SharedMutators::Open(const Key& key, const std::shared_ptr<Table>& table,
                                             std::vector<SlotPtr>& vacated) {
  if (key.application.size() > kMaxApplicationBytes) {
    throw Error(Code::kLimitExceeded,
                fmt::format("an appname has at most {} bytes", kMaxApplicationBytes));
  }
  auto slot =
      std::make_shared<Slot>(host_.reaper(), table, key.flags);  // Refused without the grant.
  const size_t limit = host_.options().max_handles;
  const auto is_full = [&] { return slots_.size() >= limit && !slots_.contains(key); };
  if (is_full()) VacateUnused(vacated);
  if (is_full()) {
    throw Error(Code::kLimitExceeded,
                fmt::format("the server has its {} shared mutators (--max-handles)", limit));
  }
  vacated.push_back(std::exchange(slots_[key], slot));
  host_.flusher().Add(slot->mutator,
                      std::chrono::milliseconds(key.flush_interval_ms > 0 ? key.flush_interval_ms
                                                                          : kPromptMilliseconds));
  return slot;
}

void SharedMutators::VacateUnused(std::vector<SlotPtr>& vacated) {
  const auto stale = server::Reclaimable::Clock::now() - host_.options().idle_timeout;
  std::erase_if(slots_, [&](const auto& entry) {
    const SlotPtr& slot = entry.second;
    if (slot->mutator->last_use() > stale && IsReachable(*slot->table)) return false;
    vacated.push_back(slot);
    return true;
  });
}

}  // namespace colonnade::thrift
