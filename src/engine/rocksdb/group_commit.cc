#include "engine/rocksdb/group_commit.h"

#include <cstring>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

namespace colonnade::rocks {
namespace {

// A batch is a sequence number, which the write fills in, a count, and then its operations. That is
// also how the WAL stores it, so no release of RocksDB can change it.
constexpr size_t kCountOffset = 8;
constexpr size_t kHeaderBytes = 12;

// To copy a larger batch would cost more than a group saves.
constexpr size_t kMaxBytesOfMember = 64 << 10;

}  // namespace

struct GroupCommit::Group {
  void Add(const rocksdb::WriteBatch& batch) {
    bytes.append(batch.Data(), kHeaderBytes);
    count += batch.Count();
    std::memcpy(&bytes[kCountOffset], &count, sizeof count);
  }

  std::string bytes = std::string(kHeaderBytes, '\0');
  uint32_t count = 0;
  std::mutex mutex;  // For what follows.
  std::optional<rocksdb::Status> outcome;
  std::condition_variable has_outcome;
};

rocksdb::Status GroupCommit::Commit(rocksdb::WriteBatch& batch) {
  if (batch.GetDataSize() > kMaxBytesOfMember) return write_(batch);
  std::unique_lock lock(mutex_);
  if (turn_ != Turn::kNobody) return Join(batch, std::move(lock));
  turn_ = Turn::kCaller;
  lock.unlock();
  rocksdb::Status outcome = write_(batch);
  lock.lock();
  turn_ = forming_ ? Turn::kThread : Turn::kNobody;
  if (forming_) has_turn_.notify_one();
  return outcome;
}

rocksdb::Status GroupCommit::Join(rocksdb::WriteBatch& batch, std::unique_lock<std::mutex> lock) {
  try {
    if (!thread_.joinable())
      thread_ = std::jthread([this](const std::stop_token& stop) { WriteGroups(stop); });
  } catch (const std::system_error&) {  // RocksDB then groups the commits by itself.
    lock.unlock();
    return write_(batch);
  }
  if (!forming_) forming_ = std::make_shared<Group>();
  const std::shared_ptr<Group> group = forming_;
  group->Add(batch);
  lock = std::unique_lock(group->mutex);
  group->has_outcome.wait(lock, [&group] { return group->outcome.has_value(); });
  lock.unlock();
  group->has_outcome.notify_all();  // The writing thread has woken only one.
  return *group->outcome;           // NOLINT(bugprone-unchecked-optional-access)
}

void GroupCommit::WriteGroups(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_turn_.wait(lock, stop, [this] { return turn_ == Turn::kThread; })) {
    const std::shared_ptr<Group> group = std::move(forming_);
    lock.unlock();
    rocksdb::WriteBatch batch(std::move(group->bytes));
    rocksdb::Status outcome = write_(batch);
    {
      const std::lock_guard of_group(group->mutex);
      group->outcome = std::move(outcome);
    }
    group->has_outcome.notify_one();
    lock.lock();
    if (!forming_) turn_ = Turn::kNobody;
  }
}

}  // namespace colonnade::rocks
