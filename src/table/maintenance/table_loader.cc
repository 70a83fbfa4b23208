// A load fills new spaces, which no reader or writer knows, and then makes them the table's. So it
// reads nothing and locks no row, each space gets its keys in order, and a failure or a crash
// leaves only loose spaces, which are dropped. The caller's thread copies rows, a task encodes
// them, and further tasks commit.

#include "table/maintenance/table_loader.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "exec/log.h"
#include "model/types.h"
#include "spill/sorter.h"
#include "table/catalog/storage_plan.h"
#include "table/maintenance/across_snapshots.h"
#include "table/maintenance/run_writer.h"
#include "table/maintenance/spreading.h"
#include "table/write/mutation.h"
#include "table/write/new_rows.h"

namespace colonnade {
namespace {

// Sees all that has been committed. RocksDB would write again the files that it ingests while a
// snapshot is open, so this takes none where it need not.
std::shared_ptr<const SpaceReader> ReaderOf(Engine& engine) {
  if (engine.latest() == nullptr) return engine.TakeSnapshot();
  return {std::shared_ptr<void>(), engine.latest()};
}

bool IsEmpty(Engine& engine, const TableRecord& record) {
  const std::shared_ptr<const SpaceReader> reader = ReaderOf(engine);
  return std::ranges::none_of(
      record.Spaces(), [&](const Space& space) { return reader->NewCursor(space, {})->valid(); });
}

[[noreturn]] void RefuseRepeatedKey() {
  throw Error(Code::kConstraintViolation, "two rows of the load have the same primary key");
}

// Takes the entries of one space in any order. Two rows with one key would share a stored key, so
// it refuses any that comes twice.
class SpaceFiller {
 public:
  // `index` is null for an access group. Those entries are committed as they come for as long as
  // they ascend, which those of a file mostly do. All cells have the one timestamp.
  SpaceFiller(Core& core, const TableState& table, const Layout& layout, const Space& space,
              const IndexLayout* index, Timestamp timestamp)
      : core_(core),
        layout_(layout),
        space_(space),
        index_(index),
        is_ascending_(index == nullptr),
        sorter_({core.budget.writers() / 2 / Spaces(layout), core.engine->scratch_directory()}, {},
                {}),
        writer_(core, table, layout.record(), space,
                std::min(core.flush_bytes(),
                         core.budget.writers() / 4 /
                             (index == nullptr ? layout.record().groups.size() : Spaces(layout))),
                {}, index == nullptr ? std::optional(timestamp) : std::nullopt) {}

  uint32_t id() const { return space_.id; }

  void Add(const Record& entry) {
    is_ascending_ = is_ascending_ && last_key_ < entry.key;
    if (!is_ascending_) {
      sample_.Add(entry.key);
      return sorter_.Add(entry);
    }
    last_key_ = entry.key;
    writer_.Add(entry);
  }

  void Finish() {
    writer_.Flush();
    sample_.Spread(*core_.engine, space_);
    const std::string last_committed = std::exchange(last_key_, {});
    sorter_.Start();
    const Record* entry = sorter_.Next();
    AcrossSnapshots(last_key_, [&] {
      const std::shared_ptr<const SpaceReader> reader = ReaderOf(*core_.engine);
      const auto committed =
          reader->NewCursor(space_, {last_key_, KeyAfter(last_committed)}, {.fill_cache = false});
      for (; entry != nullptr; entry = sorter_.Next()) {
        SkipTo(*committed, entry->key, /*reverse=*/false);
        if (committed->valid() && committed->key() == entry->key) RefuseRepeatedKey();
        AddSorted(*entry);
      }
    });
    writer_.Flush();
  }

 private:
  void AddSorted(const Record& entry) {
    if (entry.key == last_key_) RefuseRepeatedKey();
    const bool is_unique = index_ != nullptr && index_->definition().unique;
    const auto prefix = is_unique ? UniquePrefixOf(*index_, entry.key) : std::nullopt;
    if (prefix && last_key_.starts_with(*prefix))
      throw RepeatedValue(layout_, *index_, entry.key, last_key_);
    last_key_ = entry.key;
    writer_.Add(entry);
  }

  // The fillers of a load share what all writers may hold.
  static size_t Spaces(const Layout& layout) {
    return layout.record().groups.size() + layout.indexes().size();
  }

  Core& core_;
  const Layout& layout_;
  const Space space_;
  const IndexLayout* const index_;
  bool is_ascending_;
  std::string last_key_;
  Sorter sorter_;
  KeySample sample_;  // Of what is sorted.
  RunWriter writer_;
};

// Turns rows into the entries of a layout's spaces.
class RowEncoder final : private SpaceWriter {
 public:
  RowEncoder(Core& core, const TableState& table, const Layout& layout, Timestamp timestamp)
      : core_(core),
        shape_(layout.row_shape()),
        timestamp_(timestamp),
        layout_(layout),
        texts_(shape_.columns().size()) {
    for (const auto& [name, space] : layout.record().groups)
      fillers_.emplace_back(core, table, layout, AsStored(space), nullptr, timestamp);
    for (const IndexLayout& index : layout.indexes())
      fillers_.emplace_back(core, table, layout, index.record->space, &index, timestamp);
  }

  void Add(std::span<const Datum> row) {
    const std::string key = shape_.EncodeKey(row);
    edits_.clear();
    for (size_t position = 0; position < row.size(); ++position) {
      if (row[position].is_null()) continue;
      const Family& column = shape_.columns()[position];
      const FamilyLayout* const family = layout_.FindFamily(static_cast<uint8_t>(column.id));
      const std::string_view text = StoredTextAt(position, row[position]);
      if (text.size() > kMaxPackedValueBytes)  // This checks its size.
        ToMutation({key, column.name, {}, text}, family, core_.limits, /*is_canonical=*/true);
      edits_.push_back({CellKind::kInsert, family, {}, {timestamp_, timestamp_, text}});
    }
    rows_.Write(EncodePart(key), edits_);
  }

  void Finish() {
    RunInParallel(fillers_.size(), [this](size_t at) { fillers_[at].Finish(); });
  }

 private:
  std::string_view StoredTextAt(size_t position, const Datum& value) {
    const TypeKind kind = shape_.columns()[position].type.kind;
    if (IsString(kind)) return value.bytes();
    texts_[position].clear();
    AppendText(kind, value, texts_[position]);
    return StoredText(kind, texts_[position]);
  }

  void Put(const Space& space, std::string_view key, std::string_view head,
           std::string_view tail) override {
    std::ranges::find(fillers_, space.id, &SpaceFiller::id)
        ->Add({key, tail.empty() ? head : value_.assign(head).append(tail)});
  }

  Core& core_;
  const TableShape& shape_;
  const Timestamp timestamp_;  // Of every cell.
  const Layout& layout_;
  std::deque<SpaceFiller> fillers_;
  NewRows rows_{*this, layout_, /*unique=*/nullptr};
  // Kept for their capacity.
  std::vector<std::string> texts_;
  std::vector<Edit> edits_;
  std::string value_;
};

class TableLoader final : public RowLoader {
 public:
  TableLoader(std::shared_ptr<Core> core, std::shared_ptr<TableState> table)
      : core_(std::move(core)), table_(std::move(table)), alone_(core_->catalog, *table_, {}) {}

  ~TableLoader() override {
    encoding_.Settle();
    encoder_.reset();
    try {
      core_->catalog.Discard(reserved_);
    } catch (const Error& error) {
      LogWarning(fmt::format("the next start frees what a load has left: {}", error.what()));
    }
  }

  // Returns false unless the table still has the layout, and is empty.
  bool Start(const Layout& current) {
    const Timestamp timestamp = DrawTimestamp();
    if (!table_->StillHas(current) || !IsEmpty(*core_->engine, current.record())) return false;
    const Layout& layout = layout_.emplace(PlanEmptiedTable(current.record(), core_->catalog));
    reserved_ = SpacesOnlyIn(layout.record(), current.record());
    core_->catalog.Reserve(reserved_);
    encoder_.emplace(*core_, *table_, layout, timestamp);
    return true;
  }

  void Add(std::span<const Datum> row) override {
    constexpr size_t kHandoverBytes = size_t{1} << 20;
    const std::vector<Family>& columns = layout_->row_shape().columns();
    assert(row.size() == columns.size());
    for (size_t at = 0; at < row.size(); ++at)
      filling_.values.push_back(CopyTo(filling_.arena, columns[at].type.kind, row[at]));
    if (filling_.arena.bytes() + filling_.values.size() * sizeof(Datum) >= kHandoverBytes)
      HandOver();
  }

  bool Commit() override {
    HandOver();
    encoding_.Wait();
    encoder_->Finish();
    encoder_.reset();
    DrawTimestamp();  // The database may have become read-only.
    const FairSharedMutex::Exclusive fenced(table_->fence);
    core_->catalog.Freeze(*table_);
    const TableRecord current = table_->layout()->record();
    const bool is_empty = IsEmpty(*core_->engine, current);
    // If Install() fails, its outcome may be unknown, so only the next start may drop the spaces.
    if (is_empty) reserved_.clear();
    core_->catalog.Install(*table_, is_empty ? layout_->record() : current);
    return is_empty;
  }

 private:
  // Some rows, one after another.
  struct Rows {
    std::vector<Datum> values;
    Arena arena;
  };

  // Throws wherever a write would.
  Timestamp DrawTimestamp() {
    Timestamp timestamp = 0;
    core_->catalog.Transact(*table_, {}, Durability::kDeferred, Catalog::Writes::kOfUsers,
                            [&](EngineTransaction& txn, const Layout& /*layout*/) {
                              timestamp = txn.DrawTimestamps(1);
                            });
    return timestamp;
  }

  void HandOver() {
    encoding_.Wait();
    std::swap(filling_, sealed_);
    filling_.values.clear();
    filling_.arena.Clear();
    encoding_.Start([this] {
      const size_t width = layout_->row_shape().columns().size();
      for (size_t at = 0; at < sealed_.values.size(); at += width)
        encoder_->Add(std::span(sealed_.values).subspan(at, width));
    });
  }

  const std::shared_ptr<Core> core_;
  const std::shared_ptr<TableState> table_;
  const Catalog::MaintenanceLock alone_;
  std::optional<Layout> layout_;  // Of the new spaces.
  std::vector<Space> reserved_;
  std::optional<RowEncoder> encoder_;
  Rows filling_;
  Rows sealed_;  // The task owns it, and the encoder, while it runs.
  Task encoding_;
};

}  // namespace

std::unique_ptr<RowLoader> NewTableLoader(std::shared_ptr<Core> core,
                                          std::shared_ptr<TableState> table,
                                          const std::shared_ptr<const Layout>& layout) {
  const auto takes = [](const FamilyLayout& family) { return NewRows::Takes(family); };
  if (!layout->shape() || layout->has_ttl() || layout->record().changes ||
      !std::ranges::all_of(layout->families(), takes) || !IsEmpty(*core->engine, layout->record()))
    return nullptr;
  auto loader = std::make_unique<TableLoader>(std::move(core), std::move(table));
  return loader->Start(*layout) ? std::move(loader) : nullptr;
}

}  // namespace colonnade
