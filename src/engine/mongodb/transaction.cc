#include "engine/mongodb/transaction.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "engine/clock_tolerance.h"
#include "engine/mongodb/keys.h"
#include "exec/log.h"
#include "model/ordered_bytes.h"

namespace colonnade::mongo {
namespace {

// What a write counts for beside its bytes, since the time of a commit goes by their number.
constexpr size_t kBytesPerWrite = 256;

// The processes of a cluster each have a clock, so this must also cover the skew between them.
constexpr ClockTolerance kTolerance(std::chrono::minutes(1));

}  // namespace

bool TimestampSource::NoteIfFarAhead(Timestamp drawn, Timestamp now) {
  if (!kTolerance.IsExceeded(drawn, now)) return false;
  const bool is_known = kTolerance.IsExceeded(found_ahead.exchange(drawn), now);
  if (!is_known) LogWarning(kTolerance.Warning(drawn, now));
  return true;
}

std::string TimestampSource::Warning() const { return kTolerance.Warning(found_ahead, clock()); }

MongoTransaction::MongoTransaction(const ClaimedSnapshot& snapshot,
                                   std::span<const RowClaim> claims, TimestampSource& timestamps,
                                   uint64_t revision)
    : snapshot_(snapshot), revision_(revision), timestamps_(timestamps) {
  for (const RowClaim& claim : claims) {
    ClaimedTable& table = tables_.emplace_back(claim);
    for (const std::string_view row : claim.rows) {
      const std::optional<Guard> stored = snapshot.GuardOf(claim, row);
      table.rows[row] = {.guard = stored.value_or(Guard()), .exists = stored.has_value()};
    }
  }
  SelectClaim(0);
}

MongoTransaction::ClaimedRow& MongoTransaction::RowOf(std::string_view row) const {
  const auto claimed = selected_->rows.find(row);
  assert(claimed != selected_->rows.end());
  return claimed->second;
}

void MongoTransaction::Stage(const Space& space, std::string_view key,
                             std::optional<std::string> value) {
  const size_t bytes = key.size() + key.size() / 7 + 1 + (value ? value->size() : 0);
  if (bytes > kMaxEntryBytes) {
    throw Error(
        Code::kLimitExceeded,
        fmt::format("on a cluster a cell or an index entry has at most {} bytes", kMaxEntryBytes));
  }
  // An erase of what is known not to be there sends nothing, as for the cells of a pack.
  const std::optional<Batch> known = value ? std::nullopt : snapshot_.Kept(space, key);
  if (!known || !Within(known->found, {std::string(key), KeyAfter(key)}).empty())
    bytes_ += bytes + kBytesPerWrite;
  writes_.Write(space, key, std::move(value));
}

void MongoTransaction::Put(const Space& space, std::string_view key, std::string_view head,
                           std::string_view tail) {
  Stage(space, key, std::string(head).append(tail));
}

void MongoTransaction::Erase(const Space& space, std::string_view key) {
  Stage(space, key, std::nullopt);
}

void MongoTransaction::EraseRange(const Space& space, const KeyRange& range) {
  writes_.EraseRange(space, range);
}

// A timestamp that is far ahead of the clock was drawn under a wrong one, and must not spread to
// other rows: neither through this process's later draws, nor through a commit that they share with
// its row. The layer above gives that row DrawHighestTimestamps() where it needs them.
Timestamp MongoTransaction::DrawTimestamps(size_t count) {
  const Timestamp now = timestamps_.clock();
  const auto is_far_ahead = [&](Timestamp drawn) { return timestamps_.NoteIfFarAhead(drawn, now); };
  const auto span = static_cast<Timestamp>(count) - 1;
  Timestamp first = 0;
  last_before_ = timestamps_.last;
  do {
    first = is_far_ahead(last_before_) ? now : std::max(now, last_before_ + 1);
    last_after_ = first + span;
  } while (!timestamps_.last.compare_exchange_weak(last_before_, last_after_));
  for (auto& [name, row] : selected_->rows) {
    row.is_ahead = is_far_ahead(row.guard.drawn) && selected_->rows.size() > 1;
    if (!row.is_ahead) first = std::max(first, row.guard.drawn + 1);
  }
  drawn_ = std::max(drawn_, first + span);
  return first;
}

bool MongoTransaction::clock_is_behind() const {
  return std::ranges::any_of(selected_->rows,
                             [](const auto& entry) { return entry.second.is_ahead; });
}

Timestamp MongoTransaction::DrawHighestTimestamps(size_t count) {
  Timestamp highest = drawn_;
  for (const auto& [name, row] : selected_->rows) highest = std::max(highest, row.guard.drawn);
  for (auto& [name, row] : selected_->rows) {
    if (row.is_ahead) row.guard.drawn = highest + static_cast<Timestamp>(count);
  }
  return highest + 1;
}

Timestamp MongoTransaction::TimestampBound(std::string_view row) const {
  return RowOf(row).guard.bound;
}

void MongoTransaction::NoteTimestamp(std::string_view row, Timestamp timestamp) {
  Timestamp& noted = RowOf(row).noted;
  noted = std::max(noted, timestamp);
}

void MongoTransaction::NoteRevision(std::string_view row, Timestamp revision) {
  Timestamp& drawn = RowOf(row).guard.drawn;
  drawn = std::max(drawn, revision);
}

void MongoTransaction::ForgetRow(std::string_view row) { RowOf(row).is_forgotten = true; }

void MongoTransaction::ReturnTimestamps() {
  timestamps_.last.compare_exchange_strong(last_after_, last_before_);
}

// The guards make it a Lamport clock. Following the real one too only keeps the numbers of
// unrelated rows near the order of their commits.
int64_t MongoTransaction::DrawSequenceNumber() {
  int64_t number = timestamps_.clock();
  for (const auto& [name, row] : selected_->rows) number = std::max(number, row.guard.sequence + 1);
  for (auto& [name, row] : selected_->rows) row.guard.sequence = number;
  return number;
}

WriteSet MongoTransaction::Finish() {
  for (const ClaimedTable& table : tables_) {
    for (const auto& [name, row] : table.rows) StageGuard(table.claim, name, row);
  }
  return std::move(writes_);
}

void MongoTransaction::StageGuard(const RowClaim& claim, std::string_view row,
                                  const ClaimedRow& claimed) {
  Guard guard = claimed.guard;
  guard.drawn = std::max(guard.drawn, drawn_);
  guard.bound = std::max({guard.bound, claimed.noted, guard.drawn});
  if (!HasHead(claim, row))
    return writes_.WriteGuardOfName(claim.home, IdOfName(row), guard, claimed.exists);

  const KeyRange keys = KeyRange::Prefix(EncodePart(row));
  const bool gets_marker = writes_.HasPut(claim.home, keys);
  // A guard that does not exist is inserted even so, since only a write can conflict.
  const bool goes = claimed.is_forgotten && claimed.exists && !gets_marker &&
                    !(guard.has_markers && NewCursor(claim.home, keys, {})->valid());
  guard.has_markers |= gets_marker;
  if (goes) {
    writes_.Write(claim.row_space.value(), HeadOf(row), std::nullopt);
  } else {
    writes_.WriteGuard(claim.row_space.value(), HeadOf(row), guard, claimed.exists);
  }
}

}  // namespace colonnade::mongo
