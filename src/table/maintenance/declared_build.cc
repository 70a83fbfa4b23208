#include <algorithm>
#include <cassert>
#include <mutex>
#include <thread>

#include "exec/task.h"
#include "spill/sorter.h"
#include "table/cells/declared_entries.h"
#include "table/cells/scanned_rows.h"
#include "table/maintenance/index_build.h"
#include "table/maintenance/run_writer.h"
#include "table/packs/pack.h"
#include "table/packs/unpacking.h"
#include "table/read/slicer.h"
#include "table/write/constraints.h"

namespace colonnade {
namespace {

// Builds declared indexes from a snapshot, without reading a row twice: the entries are sorted, and
// stored in large commits. Where a writer has changed a row meanwhile, that has left the snapshot's
// entry behind, so those rows are done again at the end, each while no writer has it.
class DeclaredBuild {
 public:
  DeclaredBuild(Core& core, TableState& table, const Layout& layout, const std::stop_token& stop)
      : core_(core),
        table_(table),
        start_(core.catalog.now()),
        reader_(core.engine->TakeSnapshot()),
        snapshot_(reader_, table, layout, core.expiry.Now()),
        stop_(stop) {
    for (const IndexLayout& index : layout.indexes()) {
      if (!index.record->ready) indexes_.push_back(&index);
    }
  }

  void Run() {
    if (indexes_.empty()) return;
    for (const IndexLayout* index : indexes_) CheckStoredEntries(*index);
    const std::vector<std::unique_ptr<Sorter>> sorters = SortEntries();
    for (size_t at = 0; at < indexes_.size(); ++at) Store(*sorters[at], *indexes_[at]);

    if (core_.catalog.IsUnchangedSince(table_, start_)) return;
    const UnpackingReader later(core_.engine->TakeSnapshot());
    for (const auto& [name, space] : snapshot_.layout.record().groups)
      CheckChangedRows(AsStored(space), later);
    for (const PendingErase& erase :
         TableView(later, table_, snapshot_.layout, snapshot_.now).pending.All())
      CheckRow(RowPartOf(erase.prefix));
    Redo();
  }

 private:
  // A row whose entry in an index has to be written again, and a key that may be stale there.
  struct Suspect {
    std::string row;
    const IndexLayout* index;
    std::optional<std::string> key;
  };

  // A build that was interrupted may have left any entries.
  void CheckStoredEntries(const IndexLayout& index) {
    for (const auto entry =
             snapshot_.reader.NewCursor(index.record->space, {}, {.fill_cache = false});
         entry->valid(); entry->Next())
      Add({RowOfEntry(index, entry->key()), &index, std::string(entry->key())});
    Redo();
  }

  std::vector<std::unique_ptr<Sorter>> SortEntries() const {
    const Workspace share{core_.budget.sort_workspace() / indexes_.size(),
                          core_.engine->scratch_directory()};
    std::vector<std::unique_ptr<Sorter>> sorters(indexes_.size());
    for (std::unique_ptr<Sorter>& sorter : sorters)
      sorter = std::make_unique<Sorter>(share, SortOptions(), stop_);
    // Each core takes one slice of the rows after another.
    constexpr uint64_t kSliceBytes = 1 << 20;
    const size_t cores =
        reader_.estimates_are_cheap() ? std::clamp(std::thread::hardware_concurrency(), 1U, 4U) : 1;
    Slicer slicer(reader_, AsStored(snapshot_.layout.record().groups.begin()->second), {});
    std::mutex mutex;
    RunInParallel(cores, [&](size_t /*core*/) {
      for (std::unique_lock lock(mutex); !slicer.done(); lock.lock()) {
        const KeyRange slice = slicer.Take(cores > 1 ? kSliceBytes : UINT64_MAX).keys;
        lock.unlock();
        AddEntries(slice, sorters, mutex);
      }
    });
    return sorters;
  }

  // Adds the entries of some rows to each index's sorter, which `mutex` guards.
  void AddEntries(const KeyRange& slice, const std::vector<std::unique_ptr<Sorter>>& sorters,
                  std::mutex& mutex) const {
    constexpr size_t kBatchBytes = 64 << 10;
    std::vector<RecordBatch> batches(indexes_.size());
    const auto hand_over = [&](size_t at) {
      const std::lock_guard lock(mutex);
      for (const Record& entry : batches[at].records()) sorters[at]->Add(entry);
      batches[at].clear();
    };
    for (ScannedRows rows(snapshot_, slice); RowContents* const row = rows.Next();) {
      ThrowIfStopped(stop_);
      for (size_t at = 0; at < indexes_.size(); ++at) {
        if (const auto entry = EntryOf(*indexes_[at], *row))
          batches[at].push_back({entry->key, entry->value});
        if (batches[at].bytes() >= kBatchBytes) hand_over(at);
      }
    }
    for (size_t at = 0; at < indexes_.size(); ++at) hand_over(at);
  }

  void Store(Sorter& entries, const IndexLayout& index) const {
    RunWriter writer(core_, table_, index.record->space, core_.flush_bytes(), stop_,
                     [&index](std::string_view key) { return RowOfEntry(index, key); });
    for (entries.Start(); const Record* const entry = entries.Next();) writer.Add(*entry);
    writer.Flush();
  }

  // Finds the rows in which the two snapshots differ. Every write changes a key or a header.
  void CheckChangedRows(const Space& space, const SpaceReader& later) {
    const auto before = snapshot_.reader.NewCursor(space, {}, {.fill_cache = false});
    const auto after = later.NewCursor(space, {}, {.fill_cache = false});
    while (before->valid() || after->valid()) {
      ThrowIfStopped(stop_);
      const bool has_both = before->valid() && after->valid();
      if (has_both && before->key() == after->key() && before->value() == after->value()) {
        before->Next();
        after->Next();
        continue;
      }
      const bool is_before_first = has_both ? before->key() < after->key() : before->valid();
      const KeyRange row = KeyRange::Prefix(RowPartOf((is_before_first ? before : after)->key()));
      CheckRow(row.begin);
      SkipTo(*before, row.end, /*reverse=*/false);
      SkipTo(*after, row.end, /*reverse=*/false);
    }
  }

  void CheckRow(std::string_view row_part) {
    StoredRow row(snapshot_, std::string(row_part));
    for (const IndexLayout* index : indexes_)
      Add({std::string(row.row()), index, StoredKeyOf(*index, row)});
  }

  void Add(Suspect suspect) {
    constexpr size_t kSuspectsPerCommit = 256;
    suspects_.push_back(std::move(suspect));
    if (suspects_.size() == kSuspectsPerCommit) Redo();
  }

  void Redo() {
    ThrowIfStopped(stop_);
    if (suspects_.empty()) return;
    std::vector<std::string_view> rows;
    for (const Suspect& suspect : suspects_) rows.push_back(suspect.row);
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
    core_.engine->Transact(
        table_.ClaimOf(rows), Durability::kDeferred, [&](EngineTransaction& txn) {
          const UnpackingReader cells(txn);
          const TableView current(cells, table_, snapshot_.layout, core_.expiry.Now());
          for (const auto& [name, index, key] : suspects_) {
            StoredRow row(current, EncodePart(name));
            const std::optional<DeclaredEntry> entry = EntryOf(*index, row);
            if (key && (!entry || entry->key != *key)) txn.Erase(index->record->space, *key);
            if (entry) txn.Put(index->record->space, entry->key, entry->value);
          }
        });
    suspects_.clear();
  }

  Core& core_;
  TableState& table_;
  const Catalog::Moment start_;
  const UnpackingReader reader_;
  const TableView snapshot_;
  const std::stop_token& stop_;
  std::vector<const IndexLayout*> indexes_;
  std::vector<Suspect> suspects_;
};

}  // namespace

void FillDeclaredIndexes(Core& core, TableState& table, const Layout& layout,
                         const std::stop_token& stop) {
  assert(table.maintenance_mutex.IsHeldExclusively());
  DeclaredBuild(core, table, layout, stop).Run();
}

void FillUniqueIndexes(Core& core, TableState& table, const Layout& layout,
                       const std::stop_token& stop) {
  FillDeclaredIndexes(core, table, layout, stop);
  const std::unique_ptr<SpaceReader> filled = core.engine->TakeSnapshot();
  for (const IndexLayout& index : layout.indexes()) {
    if (!index.definition().unique || index.record->ready) continue;
    std::string previous;
    for (const auto entry = filled->NewCursor(index.record->space, {}); entry->valid();
         entry->Next()) {
      ThrowIfStopped(stop);
      const std::optional<std::string_view> prefix = UniquePrefixOf(index, entry->key());
      if (prefix && previous.starts_with(*prefix))
        throw RepeatedValue(layout, index, entry->key(), previous);
      previous = entry->key();
    }
  }
}

}  // namespace colonnade
