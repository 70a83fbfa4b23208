#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "exec/task.h"
#include "protocols/bigtable/methods.h"
#include "protocols/bigtable/mutations.h"
#include "protocols/bigtable/status.h"

namespace colonnade::bigtable {
namespace {

using Outcome = IdempotencyTokens::Outcome;

// The mutations of one row, which succeed or fail by themselves.
struct Entry {
  std::string_view row;
  const Mutations::Wire& mutations;
  std::string_view token;
  std::optional<Error> failure = {};
  std::optional<IdempotencyTokens::Key> claimed_token = {};
};

template <class Message>
Entry EntryOf(const Message& message) {
  return {message.row_key(), message.mutations(), message.idempotency().token()};
}

bool IsFold(const CellView& cell) { return cell.kind == CellKind::kAggregate; }

// Whether a write was refused for what one of its rows holds. Then nothing has been written, or
// only rows of a typed table, which can be written again.
bool IsFaultOfOneRow(const Error& error) {
  return error.code() == Code::kBadKey || error.code() == Code::kBadValue ||
         error.code() == Code::kConstraintViolation;
}

// Commits entries together, with one sync, and notes the failure of each that has one.
class Batch {
 public:
  Batch(const Call& call, Table& table)
      : call_(call), table_(table), schema_(SchemaForCells(table)), mutations_(schema_) {}
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch() { EndTokens(Outcome::kUnknown); }

  void Write(std::span<Entry> entries) {
    for (Entry& entry : entries) {
      try {
        Add(entry);
      } catch (const Error& error) {
        entry.failure = error;
      }
    }
    try {
      if (!mutations_.cells().empty()) table_.Write(mutations_.cells());
      EndTokens(Outcome::kApplied);
    } catch (const Error& error) {
      Recover(error);
    }
  }

 private:
  void Add(Entry& entry) {
    constexpr size_t kMinTokenBytes = 8;
    CheckMutationCount(entry.mutations.size());
    if (!entry.token.empty() && entry.token.size() < kMinTokenBytes)
      Refuse("an idempotency token has at least 8 bytes");
    const size_t cells_before = mutations_.cells().size();
    mutations_.Add(entry.row, entry.mutations);
    if (!entry.token.empty() &&
        std::ranges::any_of(mutations_.cells().subspan(cells_before), IsFold)) {
      // The cells stay only if the token is new.
      mutations_.Truncate(cells_before);
      if (table_id_.empty()) table_id_ = table_.Id();
      const auto key = IdempotencyTokens::KeyOf(table_id_, entry.row, entry.token);
      if (!call_.tokens.Begin(key)) return;
      entry.claimed_token = key;
      mutations_.Add(entry.row, entry.mutations);
    }
    added_.push_back(&entry);
  }

  void Recover(const Error& error) {
    if (IsFaultOfOneRow(error)) {
      EndTokens(Outcome::kNotApplied);
      // A lone entry is checked again if its family may just have been dropped.
      if (added_.size() == 1 && table_.GetSchema().generation == schema_.generation) {
        added_.front()->failure = error;
        return;
      }
      for (Entry* const entry : added_) {
        ThrowIfStopped(call_.request.stop());
        Batch(call_, table_).Write({entry, 1});
      }
      return;
    }
    // A large write takes several commits, and to repeat one of those would add twice.
    const bool is_unknown = error.code() == Code::kCommitUnknown ||
                            (added_.size() > 1 && error.category() == Category::kUnavailable &&
                             std::ranges::any_of(mutations_.cells(), IsFold));
    EndTokens(is_unknown ? Outcome::kUnknown : Outcome::kNotApplied);
    Code code = is_unknown ? Code::kCommitUnknown : error.code();
    if (code == Code::kLimitExceeded && added_.size() == 1) code = Code::kInvalidArgument;
    for (Entry* const entry : added_) entry->failure = Error(code, error.detail());
  }

  void EndTokens(Outcome outcome) {
    for (Entry* const entry : added_) {
      if (const auto key = std::exchange(entry->claimed_token, std::nullopt))
        call_.tokens.End(*key, outcome);
    }
  }

  const Call& call_;
  Table& table_;
  const Schema schema_;
  std::string table_id_;  // Empty until it is needed.
  Mutations mutations_;
  std::vector<Entry*> added_;
};

// An engine may refuse such an entry for its size, which must not fail others.
bool IsLarge(const Entry& entry) {
  constexpr size_t kLargeBytes = size_t{1} << 20;
  size_t bytes = 0;
  for (const v2::Mutation& mutation : entry.mutations) bytes += mutation.set_cell().value().size();
  return bytes > kLargeBytes;
}

void WriteInOrder(const Call& call, Table& table, std::span<Entry> entries) {
  while (!entries.empty()) {
    ThrowIfStopped(call.request.stop());
    const size_t count =
        std::max<size_t>(std::ranges::find_if(entries, IsLarge) - entries.begin(), 1);
    Batch(call, table).Write(entries.first(count));
    entries = entries.subspan(count);
  }
}

}  // namespace

void MutateRow(const Call& call, const v2::MutateRowRequest& in, v2::MutateRowResponse& /*out*/) {
  Entry entry = EntryOf(in);
  Batch(call, *call.TableOf(in)).Write({&entry, 1});
  if (entry.failure) throw Error(*entry.failure);
}

void MutateRows(const Call& call, const v2::MutateRowsRequest& in,
                Send<v2::MutateRowsResponse> send) {
  // Even if all have the longest message, a response stays below what every client takes.
  constexpr int kEntriesPerResponse = 2000;
  const std::shared_ptr<Table> table = call.TableOf(in);
  std::vector<Entry> entries;
  entries.reserve(in.entries_size());
  int64_t mutations = 0;
  for (const v2::MutateRowsRequest::Entry& entry : in.entries()) {
    entries.push_back(EntryOf(entry));
    mutations += entry.mutations_size();
  }
  CheckMutationCount(mutations);
  WriteInOrder(call, *table, entries);

  v2::MutateRowsResponse response;
  for (size_t index = 0; index < entries.size(); ++index) {
    if (response.entries_size() == kEntriesPerResponse) {
      send(response, /*is_last=*/false);
      response.Clear();
    }
    v2::MutateRowsResponse::Entry& result = *response.add_entries();
    result.set_index(static_cast<int64_t>(index));
    const Status status = entries[index].failure ? StatusOf(*entries[index].failure) : Status();
    result.mutable_status()->set_code(static_cast<int32_t>(status.category));
    if (entries[index].failure) result.mutable_status()->set_message(status.message);
  }
  send(response, /*is_last=*/true);
}

}  // namespace colonnade::bigtable
