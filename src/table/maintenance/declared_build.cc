#include <algorithm>
#include <cassert>
#include <mutex>
#include <thread>

#include "exec/task.h"
#include "spill/sorter.h"
#include "table/cells/declared_entries.h"
#include "table/cells/scanned_rows.h"
#include "table/maintenance/across_snapshots.h"
#include "table/maintenance/index_build.h"
#include "table/maintenance/row_indexer.h"
#include "table/maintenance/run_writer.h"
#include "table/maintenance/spreading.h"
#include "table/packs/pack.h"
#include "table/packs/unpacking.h"
#include "table/read/slicer.h"
#include "table/write/constraints.h"

namespace colonnade {
namespace {

std::vector<const IndexLayout*> UnreadyIndexesOf(const Layout& layout) {
  std::vector<const IndexLayout*> indexes;
  for (const IndexLayout& index : layout.indexes()) {
    if (!index.record->ready) indexes.push_back(&index);
  }
  return indexes;
}

// Divides new indexes among the servers by the entries of the table's first rows, if the table has
// outgrown one.
void SpreadIndexes(Core& core, const TableState& table, const Layout& layout) {
  constexpr size_t kSampledRows = 2000;
  if (!IsSpread(*core.engine, RowSpaceOf(layout.record()))) return;
  for (const IndexLayout* index : UnreadyIndexesOf(layout)) {
    KeySample sample;
    size_t seen = 0;
    AcrossSnapshots(core, table, layout, {}, [&](const TableView& view, std::string& from) {
      ScannedRows rows(view, {from});
      for (RowContents* row = nullptr; seen < kSampledRows && (row = rows.Next()) != nullptr;
           ++seen) {
        if (const auto entry = EntryOf(*index, *row)) sample.Add(entry->key);
        from = KeyRange::Prefix(EncodePart(row->row())).end;
      }
    });
    sample.Spread(*core.engine, index->record->space);
  }
}

// Builds declared indexes where no snapshot need last as long as the build. The snapshots only list
// the rows, whose entries are computed from what the commits themselves read. A row that no
// snapshot lists has been written since the build began, and its writer has made its entries.
void BuildRowByRow(Core& core, TableState& table, const Layout& layout, RowIndexer& indexer) {
  const std::vector<const IndexLayout*> indexes = UnreadyIndexesOf(layout);
  SpreadIndexes(core, table, layout);
  for (const IndexLayout* index : indexes) {
    AcrossSnapshots(core, table, layout, {}, [&](const TableView& view, std::string& from) {
      indexer.AddStored(view.reader, *index, from);
    });
  }
  AcrossSnapshots(core, table, layout, {}, [&](const TableView& view, std::string& from) {
    for (ScannedRows rows(view, {from}); const RowContents* const row = rows.Next();) {
      for (const IndexLayout* index : indexes) indexer.Add(std::string(row->row()), *index, {});
      from = KeyRange::Prefix(EncodePart(row->row())).end;
    }
  });
  indexer.Flush();
}

// Builds declared indexes from one snapshot, without reading a row twice: the entries are sorted,
// and stored in large commits. Where a writer has changed a row meanwhile, that has left the
// snapshot's entry behind, so those rows are done again at the end, each while no writer has it.
class DeclaredBuild {
 public:
  DeclaredBuild(Core& core, TableState& table, const Layout& layout, RowIndexer& indexer,
                const std::stop_token& stop)
      : core_(core),
        table_(table),
        start_(core.catalog.now()),
        reader_(core.engine->TakeSnapshot()),
        snapshot_(reader_, table, layout, core.expiry.Now()),
        indexer_(indexer),
        stop_(stop),
        indexes_(UnreadyIndexesOf(layout)) {}

  void Run() {
    for (const IndexLayout* index : indexes_) {
      std::string from;
      indexer_.AddStored(reader_, *index, from);
    }
    indexer_.Flush();
    const std::vector<std::unique_ptr<Sorter>> sorters = SortEntries();
    for (size_t at = 0; at < indexes_.size(); ++at) Store(*sorters[at], *indexes_[at]);

    if (core_.catalog.IsUnchangedSince(table_, start_)) return;
    const UnpackingReader later(core_.engine->TakeSnapshot());
    for (const auto& [name, space] : snapshot_.layout.record().groups)
      CheckChangedRows(AsStored(space), later);
    for (const PendingErase& erase :
         TableView(later, table_, snapshot_.layout, snapshot_.now).pending.All())
      CheckRow(RowPartOf(erase.prefix));
    indexer_.Flush();
  }

 private:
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
    RunWriter writer(core_, table_, snapshot_.layout.record(), index.record->space,
                     core_.flush_bytes(), stop_);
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
      indexer_.Add(std::string(row.row()), *index, StoredKeyOf(*index, row));
  }

  Core& core_;
  TableState& table_;
  const Catalog::Moment start_;
  const UnpackingReader reader_;
  const TableView snapshot_;
  RowIndexer& indexer_;
  const std::stop_token& stop_;
  const std::vector<const IndexLayout*> indexes_;
};

void Fill(Core& core, TableState& table, const Layout& layout, bool is_fenced,
          const std::stop_token& stop) {
  assert(table.maintenance_mutex.IsHeldExclusively());
  if (UnreadyIndexesOf(layout).empty() || layout.record().groups.empty()) return;
  RowIndexer indexer(core, table, layout, is_fenced, stop);
  if (core.engine->peers() != nullptr) return BuildRowByRow(core, table, layout, indexer);
  DeclaredBuild(core, table, layout, indexer, stop).Run();
}

}  // namespace

void FillDeclaredIndexes(Core& core, TableState& table, const Layout& layout,
                         const std::stop_token& stop) {
  Fill(core, table, layout, /*is_fenced=*/false, stop);
}

void FillUniqueIndexes(Core& core, TableState& table, const Layout& layout,
                       const std::stop_token& stop) {
  Fill(core, table, layout, /*is_fenced=*/true, stop);
  for (const IndexLayout& index : layout.indexes()) {
    if (!index.definition().unique || index.record->ready) continue;
    std::string previous;
    AcrossSnapshots(previous, [&] {
      const std::unique_ptr<SpaceReader> filled = core.engine->TakeSnapshot();
      for (const auto entry =
               filled->NewCursor(index.record->space, {previous.empty() ? "" : KeyAfter(previous)});
           entry->valid(); entry->Next()) {
        ThrowIfStopped(stop);
        const std::optional<std::string_view> prefix = UniquePrefixOf(index, entry->key());
        if (prefix && previous.starts_with(*prefix))
          throw RepeatedValue(layout, index, entry->key(), previous);
        previous = entry->key();
      }
    });
  }
}

}  // namespace colonnade
