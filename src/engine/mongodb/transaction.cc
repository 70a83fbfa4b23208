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

// Long rows with a common start share one.
std::string GuardOf(std::string_view row) {
  constexpr size_t kMostBytes = 256;
  return std::string(kAboveKeys) + IdOf(row.substr(0, kMostBytes));
}

// Sends the statements of one kind of write, in commands that stay within MongoDB's limits, and
// are answered long before a socket times out.
class Batcher {
 public:
  Batcher(Session& session, const char* verb, const char* list, const Space& space)
      : session_(session), verb_(verb), list_(list), collection_(CollectionOf(space)) {}

  void Add(const Document& statement) {
    constexpr size_t kCommandBytes = size_t{2} << 20;
    constexpr size_t kCommandStatements = 4096;
    if (statements_.bytes() + statement.bytes() > kCommandBytes ||
        statements_.size() == kCommandStatements)
      Send();
    statements_.Push(statement);
  }

  void Send() {
    if (statements_.size() != 0) {
      session_.Run({{verb_, collection_},
                    {list_, std::exchange(statements_, Document::Array())},
                    {"ordered", false}});
    }
  }

 private:
  Session& session_;
  const char* const verb_;
  const char* const list_;
  const std::string collection_;
  Document statements_ = Document::Array();
};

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

MongoTransaction::MongoTransaction(Session& session, std::span<const RowClaim> claims,
                                   TimestampSource& timestamps, bool seizes)
    : session_(session), timestamps_(timestamps) {
  session_.Begin();
  for (const RowClaim& claim : claims) tables_.push_back(ReadGuards(claim, seizes));
  SelectClaim(0);
}

MongoTransaction::ClaimedTable MongoTransaction::ReadGuards(const RowClaim& claim, bool seizes) {
  ClaimedTable table{claim.home};
  for (const std::string_view row : claim.rows) table.guards.try_emplace(GuardOf(row));
  if (table.guards.empty()) return table;
  const auto [first, last] = std::ranges::minmax(claim.rows);
  table.rows = {EncodePart(first), KeyRange::Prefix(EncodePart(last)).end};

  // On a clustered collection $in reads all between its least and greatest id, and so does a sorted
  // $or.
  Document ranges = Document::Array();
  for (const auto& [id, guard] : table.guards) {
    ranges.Push(Document{{"_id", Document{{"$gte", id}, {"$lte", id}}}});
  }
  if (seizes) {
    const Document touch{{"q", Document{{"$or", ranges}}},
                         {"u", Document{{"$inc", Document{{"n", 1}}}}},
                         {"multi", true}};
    session_.Run({{"update", CollectionOf(table.home)}, {"updates", Document::Array(touch)}});
  }
  const Document reply = session_.Run({{"find", CollectionOf(table.home)},
                                       {"filter", Document{{"$or", ranges}}},
                                       {"batchSize", table.guards.size()},
                                       {"singleBatch", true}});
  reply["cursor.firstBatch"].ForEach([&table](const Element& found) {
    // As in Find::Run(), a reply may go beyond the bounds.
    const auto guard = table.guards.find(found["_id"].text());
    if (guard != table.guards.end())
      guard->second = {.exists = true,
                       .drawn = found["d"].integer(),
                       .bound = found["b"].integer(),
                       .sequence = found["s"].exists() ? found["s"].integer() : 0};
  });
  return table;
}

// Rows are mostly read in order, so a read of one fetches what follows it too.
std::shared_ptr<const Batch> MongoTransaction::Fetch(const Space& space, Find find) const {
  const auto send = [this](const Document& command) { return session_.Run(command); };
  if (find.reverse || space == kCatalogSpace || !selected_->rows.Contains(find.range.begin)) {
    return find.Run(space, send);
  }
  std::shared_ptr<const Batch>& last = read_ahead_[space.id];
  if (last && last->covered.Contains(find.range.begin)) return last;
  if (!find.range.end.empty() && !selected_->rows.end.empty()) {
    find.range.end = std::max(find.range.end, selected_->rows.end);
  }
  return last = find.Run(space, send);
}

std::unique_ptr<Cursor> MongoTransaction::NewCursor(const Space& space, const KeyRange& range,
                                                    CursorOptions options) const {
  return NewBatchCursor(range, options.reverse,
                        std::bind_front(&MongoTransaction::Fetch, this, space));
}

std::optional<std::string> MongoTransaction::Get(const Space& space, std::string_view key) const {
  const std::unique_ptr<Cursor> entry = NewCursor(space, {std::string(key), KeyAfter(key)}, {});
  return entry->valid() ? std::optional<std::string>(entry->value()) : std::nullopt;
}

uint64_t MongoTransaction::EstimateBytes(const Space& /*space*/, const KeyRange& /*range*/) const {
  throw Error(Code::kNotImplemented, "MongoDB cannot count within a transaction");
}

void MongoTransaction::Stage(const Space& space, std::string_view key,
                             std::optional<std::string> value) {
  std::string id = IdOf(key);
  const size_t bytes = id.size() + (value ? value->size() : 0);
  if (bytes > kMaxEntryBytes) {
    throw Error(
        Code::kLimitExceeded,
        fmt::format("on a cluster a cell or an index entry has at most {} bytes", kMaxEntryBytes));
  }
  bytes_ += bytes + kBytesPerWrite;
  auto& entries = writes_[space.id].entries;
  entries.insert_or_assign(entries.end(), std::move(id), std::move(value));
}

void MongoTransaction::Put(const Space& space, std::string_view key, std::string_view head,
                           std::string_view tail) {
  Stage(space, key, std::string(head).append(tail));
}

void MongoTransaction::Erase(const Space& space, std::string_view key) {
  Stage(space, key, std::nullopt);
}

void MongoTransaction::EraseRange(const Space& space, const KeyRange& range) {
  writes_[space.id].erased.push_back(range);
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
  for (auto& [id, guard] : selected_->guards) {
    guard.is_ahead = is_far_ahead(guard.drawn) && selected_->guards.size() > 1;
    if (!guard.is_ahead) first = std::max(first, guard.drawn + 1);
  }
  drawn_ = std::max(drawn_, first + span);
  return first;
}

bool MongoTransaction::clock_is_behind() const {
  return std::ranges::any_of(selected_->guards,
                             [](const auto& entry) { return entry.second.is_ahead; });
}

Timestamp MongoTransaction::DrawHighestTimestamps(size_t count) {
  Timestamp highest = drawn_;
  for (const auto& [id, guard] : selected_->guards) highest = std::max(highest, guard.drawn);
  for (auto& [id, guard] : selected_->guards) {
    if (guard.is_ahead) guard.drawn = highest + static_cast<Timestamp>(count);
  }
  return highest + 1;
}

Timestamp MongoTransaction::TimestampBound(std::string_view row) const {
  const auto guard = selected_->guards.find(GuardOf(row));
  assert(guard != selected_->guards.end());
  return guard->second.bound;
}

void MongoTransaction::NoteTimestamp(std::string_view row, Timestamp timestamp) {
  const auto guard = selected_->guards.find(GuardOf(row));
  assert(guard != selected_->guards.end());
  guard->second.noted = std::max(guard->second.noted, timestamp);
}

void MongoTransaction::ReturnTimestamps() {
  timestamps_.last.compare_exchange_strong(last_after_, last_before_);
}

bool MongoTransaction::has_old_rows() const {
  return std::ranges::any_of(tables_, [](const ClaimedTable& table) {
    return std::ranges::any_of(table.guards, [](const auto& entry) { return entry.second.exists; });
  });
}

// The guards make it a Lamport clock. Following the real one too only keeps the numbers of
// unrelated rows near the order of their commits.
int64_t MongoTransaction::DrawSequenceNumber() {
  int64_t number = timestamps_.clock();
  for (const auto& [id, guard] : selected_->guards) number = std::max(number, guard.sequence + 1);
  for (auto& [id, guard] : selected_->guards) guard.sequence = number;
  return number;
}

void MongoTransaction::WriteGuards(const ClaimedTable& table) {
  Batcher inserts(session_, "insert", "documents", table.home);
  Batcher updates(session_, "update", "updates", table.home);
  for (const auto& [id, guard] : table.guards) {
    Document bounds{{"d", std::max(guard.drawn, drawn_)},
                    {"b", std::max({guard.bound, guard.noted, guard.drawn, drawn_})}};
    if (guard.sequence != 0) bounds.Add("s", guard.sequence);
    if (guard.exists) {
      // An update that changes nothing conflicts with nothing, hence the count.
      updates.Add({{"q", Document{{"_id", id}}},
                   {"u", Document{{"$set", bounds}, {"$inc", Document{{"n", 1}}}}}});
    } else {
      bounds.Add("_id", id);
      inserts.Add(bounds);
    }
  }
  updates.Send();
  inserts.Send();
}

void MongoTransaction::Commit(absl::FunctionRef<bool(uint32_t space)> upserts, uint32_t& current) {
  for (const ClaimedTable& table : tables_) WriteGuards(table);
  for (const auto& [id, writes] : writes_) {
    const Space space{current = id};
    const bool may_overwrite = upserts(id);
    Batcher deletes(session_, "delete", "deletes", space);
    Batcher puts(session_, may_overwrite ? "update" : "insert",
                 may_overwrite ? "updates" : "documents", space);
    for (const KeyRange& range : writes.erased) deletes.Add({{"q", FilterOf(range)}, {"limit", 0}});
    deletes.Send();
    for (const auto& [key, value] : writes.entries) {
      if (!value) {
        deletes.Add({{"q", Document{{"_id", key}}}, {"limit", 1}});
      } else if (may_overwrite) {
        puts.Add({{"q", Document{{"_id", key}}},
                  {"u", Document{{"$set", Document{{"v", Binary{*value}}}}}},
                  {"upsert", true}});
      } else {
        puts.Add({{"_id", key}, {"v", Binary{*value}}});
      }
    }
    deletes.Send();
    puts.Send();
  }
  session_.Commit();
}

}  // namespace colonnade::mongo
