#include "table/changes/change_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>
#include <vector>

#include "exec/task.h"
#include "model/ordered_bytes.h"
#include "model/packed_fields.h"
#include "model/token.h"
#include "table/changes/change_codec.h"

namespace colonnade {
namespace {

constexpr std::string_view kScopeOfTokens = "changes";

[[noreturn]] void RefuseToken(std::string_view why) {
  throw Error(
      Code::kTokenExpired,
      fmt::format("{}, so changes would be missed: copy the table again, with a new token", why));
}

// A place in a stream: the position of the last record that has been read in each lane.
class Place {
 public:
  // Makes the place before all records. Throws unless the table has a stream.
  Place(const Core& core, const TableRecord& record, bool is_for_token)
      : table_(record.id), incarnation_(core.engine->incarnation()) {
    if (!record.changes && is_for_token) RefuseToken("the change stream has been turned off");
    if (!record.changes) {
      throw Error(Code::kInvalidOperation,
                  "the table has no change stream: give it one with ALTER TABLE ... SET "
                  "CHANGE_STREAM 7 DAYS");
    }
    space_ = record.changes->id;
  }

  std::string& operator[](size_t lane) { return positions_[lane]; }

  std::string Token() const {
    std::string bytes;
    AppendUint64(bytes, uint64_t{table_} << 32 | space_);
    PackField(incarnation_, bytes);
    for (size_t lane = 0; lane < kLanes; ++lane) {
      if (!positions_[lane].empty())
        bytes.append(1, static_cast<char>(lane)).append(positions_[lane]);
    }
    return SealToken(kScopeOfTokens, bytes);
  }

  void MoveTo(std::string_view token) {
    const std::string opened = OpenToken(kScopeOfTokens, token);
    std::string_view bytes = opened;
    const uint64_t ids = ConsumeUint64(bytes);
    if (ids >> 32 != table_)
      throw Error(Code::kBadToken, "the token is of another table's changes");
    if (TakeField(bytes) != incarnation_)
      RefuseToken("the database has been restored since the token");
    if (static_cast<uint32_t>(ids) != space_)
      RefuseToken("the change stream has been off since the token");
    while (!bytes.empty()) {
      const size_t lane = ConsumeByte(bytes);
      if (lane >= kLanes || bytes.size() < kPositionBytes)
        throw Error(Code::kBadToken, "the token is damaged");
      positions_[lane] = bytes.substr(0, kPositionBytes);
      bytes.remove_prefix(kPositionBytes);
    }
  }

 private:
  const uint32_t table_;
  uint32_t space_ = 0;
  const std::string incarnation_;
  std::array<std::string, kLanes> positions_;
};

std::string_view PositionOf(std::string_view key) { return key.substr(PartSize(key)); }

// Returns a cursor for each lane that has records after the place. Unless the place `is_given`, it
// is first moved past what has been swept away.
std::vector<std::unique_ptr<Cursor>> OpenLanes(const TableView& view, Place& place, bool is_given) {
  const Space& space = *view.layout.record().changes;
  const CursorOptions options{.fill_cache = false};
  std::vector<std::unique_ptr<Cursor>> lanes;
  const auto scout = view.reader.NewCursor(space, {});
  for (size_t lane = 0; lane < kLanes; ++lane) {
    const std::string part = LanePart(lane);
    const KeyRange keys = KeyRange::Prefix(part);
    if (scout->valid() && scout->key() < part) scout->Seek(part);
    const std::string floor(scout->valid() && scout->key() == part ? scout->value() : "");
    if (!is_given) place[lane] = floor;
    if (place[lane] < floor)
      RefuseToken("the token is older than the change stream keeps its records");

    const std::string last_read = part + place[lane];
    if (scout->valid() && scout->key() < last_read) scout->Seek(last_read);
    const bool is_there = scout->valid() && scout->key() == last_read;
    // That happens where data has been put back by other means than a restore of ours.
    if (!is_there && place[lane] != floor)
      RefuseToken("the database has lost the commits up to the token");
    if (is_there) scout->Next();
    if (scout->valid() && keys.Contains(scout->key()))
      lanes.push_back(view.reader.NewCursor(space, {std::string(scout->key()), keys.end}, options));
  }
  return lanes;
}

ChangePage ReadOnce(const Core& core, const TableView& view, const ChangeOptions& options) {
  constexpr size_t kPageChanges = 1024;
  constexpr size_t kPageBytes = size_t{512} << 10;
  Place place(core, view.layout.record(), !options.after.empty());
  if (!options.after.empty()) place.MoveTo(options.after);
  std::vector<std::unique_ptr<Cursor>> lanes = OpenLanes(view, place, !options.after.empty());
  ChangePage page;
  for (size_t bytes = 0;
       !lanes.empty() && page.changes.size() < kPageChanges && bytes < kPageBytes;) {
    ThrowIfStopped(options.stop);
    const auto next = std::ranges::min_element(
        lanes, {}, [](const std::unique_ptr<Cursor>& lane) { return PositionOf(lane->key()); });
    Cursor& record = **next;
    place[LaneOf(record.key())] = PositionOf(record.key());
    Change change = DecodeChange(record.value());
    if (change.kind != Change::Kind::kSchema || options.with_schemas) {
      change.token = place.Token();
      bytes += record.value().size();
      page.changes.push_back(std::move(change));
    }
    record.Next();
    if (!record.valid()) lanes.erase(next);
  }
  page.token = place.Token();
  return page;
}

// Erases the first few records of a lane if they are older than `oldest`. Returns whether it has.
bool SweepLane(EngineTransaction& txn, const Space& space, size_t lane, Timestamp oldest) {
  constexpr size_t kRecordsPerCommit = 1024;
  const std::string part = LanePart(lane);
  const KeyRange kept{KeyAfter(part + txn.Get(space, part).value_or("")),
                      KeyRange::Prefix(part).end};
  std::string floor;
  const auto record = txn.NewCursor(space, kept, {.fill_cache = false});
  for (size_t erased = 0;
       erased < kRecordsPerCommit && record->valid() && TimeOfChange(record->value()) < oldest;
       ++erased) {
    floor = PositionOf(record->key());
    txn.Erase(space, record->key());
    record->Next();
  }
  if (!floor.empty()) txn.Put(space, part, floor);
  return !floor.empty();
}

}  // namespace

ChangePage ReadChangePage(const std::shared_ptr<Core>& core, const TableState& table,
                          const ChangeOptions& options) {
  using Clock = std::chrono::steady_clock;
  // Nothing tells of the commits of peers, or of a drop.
  const std::chrono::milliseconds longest_sleep(core->engine->peers() != nullptr ? 50 : 1000);
  const Clock::time_point start = Clock::now();
  for (ChangeOptions rest = options;;) {
    ThrowIfStopped(options.stop);
    const uint64_t seen = table.new_changes.count();
    ChangePage page = ReadOnce(*core, *LocalSnapshot::View(core, table), rest);
    const auto waited = std::chrono::floor<std::chrono::milliseconds>(Clock::now() - start);
    if (!page.changes.empty() || (options.wait && waited >= *options.wait)) return page;
    rest.after = std::move(page.token);
    table.new_changes.Wait(
        seen, options.wait ? std::min(*options.wait - waited, longest_sleep) : longest_sleep,
        options.stop);
  }
}

std::string ChangeTokenOf(const Core& core, const TableView& view) {
  Place place(core, view.layout.record(), /*is_for_token=*/false);
  for (const auto last =
           view.reader.NewCursor(*view.layout.record().changes, {}, {.reverse = true});
       last->valid();) {
    const size_t lane = LaneOf(last->key());
    place[lane] = PositionOf(last->key()).empty() ? last->value() : PositionOf(last->key());
    last->Seek(LanePart(lane));
  }
  return place.Token();
}

void SweepChanges(const std::shared_ptr<Core>& core, TableState& table,
                  const std::stop_token& stop) {
  if (!table.layout()->record().changes) return;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    for (bool has_erased = true; has_erased;) {
      ThrowIfStopped(stop);
      core->catalog.Transact(
          table, LaneRows().subspan(lane, 1), Durability::kDeferred,
          Catalog::Writes::kOfMaintenance, [&](EngineTransaction& txn, const Layout& layout) {
            const TableRecord& record = layout.record();
            const Timestamp kept = int64_t{record.schema.change_stream_seconds} * 1'000'000'000;
            has_erased =
                record.changes && SweepLane(txn, *record.changes, lane, core->expiry.Now() - kept);
          });
    }
  }
}

}  // namespace colonnade
