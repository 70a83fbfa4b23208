#pragma once

#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>

#include "engine/mongodb/commit_groups.h"
#include "engine/mongodb/transaction.h"
#include "engine/row_locks.h"

namespace colonnade::mongo {

// Implements Engine::TransactAcross(). A small transaction is first tried in a group with others.
// If that fails, or it is large, it is tried alone until it commits. Thread-safe.
class Committer {
 public:
  // The arguments must outlive it.
  Committer(const Client& client, Routing& routing, Slots& slots, TimestampSource& timestamps)
      : routing_(routing), slots_(slots), timestamps_(timestamps), sessions_(client, slots) {}

  void Run(std::span<const RowClaim> claims, absl::FunctionRef<void(EngineTransaction&)> body);

 private:
  // What the transactions of this process have shown of one space.
  struct Habits {
    size_t new_rows = 0;          // How many rows in succession have had no head.
    bool is_overwritten = false;  // Puts into old rows are likely to replace keys.
  };
  // How an attempt goes about its work, which its failures correct.
  struct Tactics {
    GuardReading reading = GuardReading::kRead;
    std::set<uint32_t> duplicates = {};  // The spaces in which an insert has met its key.
    uint32_t last_space = 0;             // That which was written last.
  };

  // Returns the range of slots on the shard of the claims' first row.
  std::string RangeFor(std::span<const RowClaim> claims);
  Tactics FirstTactics(std::span<Job* const> jobs);
  // Corrects the tactics after an insert has met its key. Returns false if they cannot be at fault.
  bool LearnFromDuplicate(Tactics& tactics);
  void NoteHeads(std::span<const RowClaim> claims, bool has_old_heads);

  void RunTogether(const std::string& range, std::span<Job* const> jobs);
  void RunAlone(const std::string& range, Job& job);
  // Runs the jobs in one MongoDB transaction. A job whose body throws is left out of it, and so are
  // those for which it has no room. Throws a MongoError if it has not committed, or kCommitUnknown,
  // which is then the failure of the jobs in it.
  void Attempt(Session& session, const std::string& range, std::span<Job* const> jobs,
               Tactics& tactics);

  Routing& routing_;
  Slots& slots_;
  TimestampSource& timestamps_;
  TableLocks locks_;
  SessionPool sessions_;
  std::mutex mutex_;
  std::map<uint32_t, Habits> habits_;           // By space.
  std::map<std::string, CommitGroups> groups_;  // By range of slots.
};

}  // namespace colonnade::mongo
