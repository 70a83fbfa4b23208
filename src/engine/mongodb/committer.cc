#include "engine/mongodb/committer.h"

#include <algorithm>
#include <array>
#include <list>
#include <ranges>
#include <utility>

#include "engine/mongodb/keys.h"

namespace colonnade::mongo {
namespace {

// Without rows, nothing would keep the writes of two jobs apart.
bool SuitsAGroup(std::span<const RowClaim> claims) {
  constexpr size_t kMostRows = 16;
  size_t rows = 0;
  for (const RowClaim& claim : claims) {
    if (!claim.row_space) return false;
    rows += claim.rows.size();
  }
  return rows != 0 && rows <= kMostRows;
}

// Runs a job's body, and returns false if that has thrown.
//
// A transaction's snapshot may be stale, and its rows may only be assumed to be new. A commit finds
// that out by its guards, but a body that throws never gets there. So an error that may come from
// what was read counts only the second time.
bool RunBody(Job& job, MongoTransaction& transaction) {
  try {
    job.body(transaction);
    return true;
  } catch (const MongoError&) {
    throw;
  } catch (const Error& error) {
    const bool is_from_data = error.code() != Code::kUnavailable &&
                              error.code() != Code::kCancelled && error.code() != Code::kReadOnly;
    if (is_from_data && !std::exchange(job.needs_second_look, true)) return false;
    job.failure = std::current_exception();
  } catch (...) {
    job.failure = std::current_exception();
  }
  job.has_ended = true;
  return false;
}

}  // namespace

void Committer::Run(std::span<const RowClaim> claims,
                    absl::FunctionRef<void(EngineTransaction&)> body) {
  const std::string range = RangeFor(claims);
  // The threads of one process queue for a row, which is far cheaper than conflicting on it.
  std::list<RowLocks::Holder> rows;
  for (const RowClaim& claim : claims) rows.emplace_back(locks_.Of(claim.table), claim.rows);
  Job job{claims, body};
  if (SuitsAGroup(claims)) {
    std::unique_lock lock(mutex_);
    CommitGroups& groups = groups_[range];
    lock.unlock();
    groups.Join(job, [&](std::span<Job* const> jobs) { RunTogether(range, jobs); });
  }
  if (!job.has_ended) RunAlone(range, job);
  if (job.failure) std::rethrow_exception(job.failure);
}

std::string Committer::RangeFor(std::span<const RowClaim> claims) {
  for (const RowClaim& claim : claims) {
    if (!claim.row_space || claim.rows.empty()) continue;
    const std::string id = IdOf(HeadOf(claim.rows.front()));
    return slots_.RangeOn(routing_.OwnerOf(CollectionOf(*claim.row_space), id).name);
  }
  return "";
}

Committer::Tactics Committer::FirstTactics(std::span<Job* const> jobs) {
  constexpr size_t kConvincingRows = 64;
  const std::lock_guard lock(mutex_);
  const auto is_new = [this](const RowClaim& claim) {
    return claim.row_space && habits_[claim.row_space->id].new_rows >= kConvincingRows;
  };
  const bool are_new = std::ranges::all_of(jobs, [&](const Job* job) {
    return !job->needs_second_look && std::ranges::all_of(job->claims, is_new);
  });
  return {are_new ? GuardReading::kAssumeNew : GuardReading::kRead};
}

bool Committer::LearnFromDuplicate(Tactics& tactics) {
  const std::lock_guard lock(mutex_);
  Habits& habits = habits_[tactics.last_space];
  if (tactics.reading == GuardReading::kAssumeNew) {
    habits.new_rows = 0;
    tactics.reading = GuardReading::kRead;
    return true;
  }
  habits.is_overwritten = true;
  return tactics.duplicates.insert(tactics.last_space).second;
}

void Committer::NoteHeads(std::span<const RowClaim> claims, bool has_old_heads) {
  const std::lock_guard lock(mutex_);
  for (const RowClaim& claim : claims) {
    if (!claim.row_space) continue;
    size_t& new_rows = habits_[claim.row_space->id].new_rows;
    new_rows = has_old_heads ? 0 : new_rows + claim.rows.size();
  }
}

// Whatever goes wrong here, the jobs that have not ended meet it again alone.
void Committer::RunTogether(const std::string& range, std::span<Job* const> jobs) {
  SessionPool::Ticket ticket(sessions_);
  Tactics tactics = FirstTactics(jobs);
  try {
    Attempt(ticket.session(), range, jobs, tactics);
    ticket.Keep();
  } catch (const MongoError& error) {
    if (error.server_code() == kDuplicateKey) LearnFromDuplicate(tactics);
    if (error.server_code() != 0) ticket.Keep();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

void Committer::RunAlone(const std::string& range, Job& job) {
  const std::array jobs = {&job};
  SessionPool::Ticket ticket(sessions_);
  Tactics tactics = FirstTactics(jobs);
  bool has_ticked = false;
  for (Backoff backoff; !job.has_ended;) {
    if (job.needs_second_look && !std::exchange(has_ticked, true)) {
      slots_.Tick().get();  // The driver tells every router of that time.
      tactics.reading = GuardReading::kRead;
    }
    try {
      Attempt(ticket.session(), range, jobs, tactics);
    } catch (const MongoError& error) {
      const bool is_duplicate = error.server_code() == kDuplicateKey;
      if (is_duplicate && LearnFromDuplicate(tactics)) continue;
      if (error.kind() == MongoError::Kind::kPermanent && !is_duplicate) throw;
      tactics.reading = GuardReading::kSeize;
      // With no reply, the cluster is away. With one, something holds the rows.
      if (!backoff.Wait(error.server_code() == 0 ? Backoff::kForFailover : Backoff::kForConflicts))
        throw;
    }
  }
  ticket.Keep();
}

void Committer::Attempt(Session& session, const std::string& range, std::span<Job* const> jobs,
                        Tactics& tactics) {
  constexpr size_t kMostBytesOfGroup = size_t{2} << 20;
  std::vector<RowClaim> claims;
  for (const Job* job : jobs) claims.insert(claims.end(), job->claims.begin(), job->claims.end());
  const uint64_t revision = session.Begin(range);
  const ClaimedSnapshot snapshot(session, claims, tactics.reading);
  NoteHeads(claims, snapshot.has_old_heads());
  const auto upserts = [&](uint32_t space) {
    const std::lock_guard lock(mutex_);
    return tactics.duplicates.contains(space) ||
           (snapshot.has_old_rows() && habits_[space].is_overwritten);
  };

  std::list<MongoTransaction> transactions;
  std::vector<Job*> included;
  try {
    WriteSet writes;
    for (size_t bytes = 0; Job* const job : jobs) {
      if (bytes > kMostBytesOfGroup) break;
      MongoTransaction& transaction =
          transactions.emplace_back(snapshot, job->claims, timestamps_, revision);
      if (!RunBody(*job, transaction)) {
        transaction.ReturnTimestamps();
        transactions.pop_back();
        continue;
      }
      bytes += transaction.staged_bytes();
      writes.Merge(transaction.Finish());
      included.push_back(job);
    }
    if (included.empty()) return session.Abort();
    writes.Send(session, snapshot, upserts, tactics.last_space);
    session.Commit();
  } catch (const MongoError&) {
    for (MongoTransaction& undone : std::views::reverse(transactions)) undone.ReturnTimestamps();
    throw;
  } catch (...) {
    // They may have committed, so they must not run again.
    for (Job* const job : included) {
      job->has_ended = true;
      job->failure = std::current_exception();
    }
    throw;
  }
  for (Job* const job : included) job->has_ended = true;
}

}  // namespace colonnade::mongo
