#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "exec/task.h"
#include "protocols/bigtable/methods.h"
#include "protocols/bigtable/mutations.h"
#include "protocols/bigtable/request_parser.h"
#include "protocols/bigtable/status.h"

namespace colonnade::bigtable {
namespace {

using Outcome = IdempotencyTokens::Outcome;

// The mutations of one row, which succeed or fail by themselves.
struct Entry {
  std::variant<const v2::MutateRowRequest*, std::string_view> source;  // Or an encoded entry.
  int64_t mutations = 0;                                               // Of an encoded entry.
  std::optional<Error> failure = {};
  std::optional<IdempotencyTokens::Key> claimed_token = {};
};

bool IsFold(const CellView& cell) { return cell.kind == CellKind::kAggregate; }

// Whether a write was refused for what one of its rows holds. Then nothing has been written, or
// only rows of a typed table, which can be written again.
bool IsFaultOfOneRow(const Error& error) {
  return error.code() == Code::kBadKey || error.code() == Code::kBadValue ||
         error.code() == Code::kConstraintViolation;
}

// Writes entries of a call that may have committed some already. It throws nothing and fails only
// these, since a client would repeat all of a call that fails.
void WriteAfterOthers(const Call& call, Table& table, std::span<Entry> entries);

// Commits entries together, with one sync, and notes the failure of each that has one.
class Batch {
 public:
  Batch(const Call& call, Table& table)
      : call_(call), table_(table), schema_(SchemaForCells(table)), mutations_(schema_) {}
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch() { EndTokens(Outcome::kUnknown); }

  void Write(std::span<Entry> entries) {
    size_t mutations = 0;
    for (const Entry& entry : entries) mutations += entry.mutations;
    mutations_.Reserve(mutations);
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
    const auto* const encoded = std::get_if<std::string_view>(&entry.source);
    if (encoded == nullptr) return Add(entry, *std::get<0>(entry.source));
    mutations_.Detach();
    arena_.Reset();
    auto& parsed = *v2::MutateRowsRequest::Entry::default_instance().New(&arena_);
    ParsePart(*encoded, parsed);
    Add(entry, parsed);
  }

  template <class Message>
  void Add(Entry& entry, const Message& message) {
    const std::string_view token = message.idempotency().token();
    constexpr size_t kMinTokenBytes = 8;
    CheckMutationCount(message.mutations_size());
    if (!token.empty() && token.size() < kMinTokenBytes)
      Refuse("an idempotency token has at least 8 bytes");
    const size_t cells_before = mutations_.cells().size();
    mutations_.Add(message.row_key(), message.mutations());
    if (!token.empty() && std::ranges::any_of(mutations_.cells().subspan(cells_before), IsFold)) {
      // The cells stay only if the token is new.
      absl::Cleanup take_back = [&] { mutations_.Truncate(cells_before); };
      if (table_id_.empty()) table_id_ = table_.Id();
      const auto key = IdempotencyTokens::KeyOf(table_id_, message.row_key(), token);
      if (!call_.tokens.Begin(key)) return;
      entry.claimed_token = key;
      std::move(take_back).Cancel();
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
      for (Entry* const entry : added_) WriteAfterOthers(call_, table_, {entry, 1});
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
  // It has the entry that was parsed last, mostly within its first block.
  alignas(std::max_align_t) std::array<char, 4096> first_block_;
  google::protobuf::Arena arena_{first_block_.data(), first_block_.size()};
  Mutations mutations_;
  std::vector<Entry*> added_;
};

// An engine may refuse such an entry for its size, which must not fail others.
bool IsLarge(const Entry& entry) {
  constexpr size_t kLargeBytes = size_t{1} << 20;
  return std::get<std::string_view>(entry.source).size() > kLargeBytes;
}

void WriteAfterOthers(const Call& call, Table& table, std::span<Entry> entries) try {
  if (call.request.stop().stop_requested()) throw Error(Code::kUnavailable, "the call was stopped");
  Batch(call, table).Write(entries);
} catch (const Error& error) {
  for (Entry& entry : entries) entry.failure = error;
}

void WriteInOrder(const Call& call, Table& table, std::span<Entry> entries) {
  for (std::span<Entry> rest = entries; !rest.empty();) {
    const size_t count = std::max<size_t>(std::ranges::find_if(rest, IsLarge) - rest.begin(), 1);
    if (rest.size() == entries.size()) {
      ThrowIfStopped(call.request.stop());
      Batch(call, table).Write(rest.first(count));
    } else {
      WriteAfterOthers(call, table, rest.first(count));
    }
    rest = rest.subspan(count);
  }
}

}  // namespace

void MutateRow(const Call& call, const v2::MutateRowRequest& in, v2::MutateRowResponse& /*out*/) {
  Entry entry{&in};
  Batch(call, *call.TableOf(in)).Write({&entry, 1});
  if (entry.failure) throw Error(*entry.failure);
}

void MutateRows(const Call& call, const v2::EncodedMutateRowsRequest& in,
                Send<v2::MutateRowsResponse> send) {
  // Even if all have the longest message, a response stays below what every client takes.
  constexpr int kEntriesPerResponse = 2000;
  const std::shared_ptr<Table> table = call.TableOf(in);
  std::vector<Entry> entries;
  entries.reserve(in.entries_size());
  int64_t mutations = 0;
  for (const std::string& entry : in.entries()) {
    entries.push_back(
        {entry, CountField(entry, v2::MutateRowsRequest::Entry::kMutationsFieldNumber)});
    mutations += entries.back().mutations;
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
