#pragma once

#include <rocksdb/status.h>
#include <rocksdb/write_batch.h>

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

namespace colonnade::rocks {

// Lets concurrent commits share one write and one sync of the WAL. Thread-safe.
//
// RocksDB groups commits too, but between two syncs it wakes the next leader, and every follower
// competes with that for a core. The disk then stands idle nearly as long as it works. Here a
// commit that comes alone is written by its caller. Those that come meanwhile are written by one
// thread, which goes from group to group without sleeping, and wakes only one caller of each.
class GroupCommit {
 public:
  // Writes a batch durably. It must not throw.
  using Write = std::function<rocksdb::Status(rocksdb::WriteBatch&)>;

  explicit GroupCommit(Write write) : write_(std::move(write)) {}

  // Writes the batch durably, alone or with others, and returns the status of that write.
  rocksdb::Status Commit(rocksdb::WriteBatch& batch);

 private:
  struct Group;

  rocksdb::Status Join(rocksdb::WriteBatch& batch, std::unique_lock<std::mutex> lock);
  // Writes the groups that form, whenever the turn has passed to the thread.
  void WriteGroups(const std::stop_token& stop);

  enum class Turn : uint8_t { kNobody, kCaller, kThread };

  const Write write_;
  std::mutex mutex_;
  Turn turn_ = Turn::kNobody;
  std::shared_ptr<Group> forming_;  // Null while nobody waits for a turn.
  std::condition_variable_any has_turn_;
  std::jthread thread_;  // It starts when the first group forms.
};

}  // namespace colonnade::rocks
