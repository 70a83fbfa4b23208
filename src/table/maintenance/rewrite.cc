#include "table/maintenance/rewrite.h"

#include <fmt/core.h>
#include <algorithm>

#include "colonnade/internal/arena.h"
#include "exec/task.h"
#include "model/mutation_rules.h"
#include "model/text.h"
#include "table/maintenance/across_snapshots.h"
#include "table/maintenance/spreading.h"

namespace colonnade {
namespace {

// Stores versions in spaces that nobody else knows yet, in large commits.
class Copier {
 public:
  Copier(Core& core, uint32_t table) : core_(core), table_(table) {}

  void Add(const FamilyLayout& family, std::string_view key, StoredVersion version) {
    version.value = arena_.Copy(version.value);
    copies_.push_back({&family, arena_.Copy(key), version});
    if (arena_.bytes() + copies_.size() * sizeof(Copy) >= core_.flush_bytes()) Commit();
  }

  void Commit() {
    core_.engine->Transact({table_}, Durability::kDeferred, [this](EngineTransaction& txn) {
      for (const Copy& copy : copies_) PutVersion(txn, *copy.family, copy.key, copy.version);
    });
    copies_.clear();
    arena_.Clear();
  }

 private:
  struct Copy {
    const FamilyLayout* family;
    std::string_view key;
    StoredVersion version;
  };

  Core& core_;
  const uint32_t table_;
  Arena arena_;
  std::vector<Copy> copies_;
};

// Returns a stored value as one of its family's new type. Throws kBadValue if any of it would be
// lost.
std::string Converted(const Layout& layout, const FamilyLayout& from, const FamilyLayout& to,
                      std::string_view key, std::string_view value) {
  const std::string row = layout.row_shape().TextOfKey(RowOf(key));
  std::optional<std::string> stored =
      StoredTextOf(*to.definition, CanonicalText(from.definition->type.kind, value), row);
  if (stored) return *std::move(stored);
  throw Error(
      Code::kBadValue,
      fmt::format("{} would become NULL in the column {} of the row {}: set it to NULL first",
                  Quoted(value), Quoted(to.name), Quoted(row)));
}

void CopyGroup(const TableView& view, const Space& space, const Layout& target, Copier& copier,
               std::string& start, const std::stop_token& stop) {
  Retention before = view.NewRetention();
  Retention after = view.NewRetention();
  std::string key;
  std::string value;
  for (auto cell = view.reader.NewCursor(space, {start}, {.fill_cache = false}); cell->valid();
       cell->Next()) {
    ThrowIfStopped(stop);
    start = RestartKeyOf(view.layout, space, cell->key());
    const FamilyLayout* const from = view.layout.FindFamily(FamilyIdOf(cell->key()));
    const FamilyLayout* const to = target.FindFamily(FamilyIdOf(cell->key()));
    if (to == nullptr) continue;
    const std::string_view column_key = ColumnKeyOf(*from, cell->key());
    StoredVersion version = DecodeVersion(*from, cell->key(), cell->value());
    if (before.Judge(*from, column_key, version) != Fate::kLive ||
        after.Judge(*to, column_key, version) != Fate::kLive ||
        (to->timestamp_in_value && key == column_key)) {
      continue;
    }
    key = column_key;
    AppendVersion(key, *to, version.timestamp);
    if (from->definition->type != to->definition->type && !to->is_counter)
      version.value = value = Converted(view.layout, *from, *to, key, version.value);
    copier.Add(*to, key, version);
  }
}

}  // namespace

void CopyLiveVersions(Core& core, const TableState& table, const Layout& target,
                      const std::stop_token& stop) {
  const std::shared_ptr<const Layout> current = table.layout();
  Copier copier(core, target.record().id);
  const std::vector<Space> kept = target.record().Spaces();
  for (const auto& group : current->record().groups) {
    if (std::ranges::count(kept, group.second) != 0) continue;
    const auto successor = target.record().groups.find(group.first);
    if (successor != target.record().groups.end())
      SpreadLike(*core.engine, group.second, successor->second);
    AcrossSnapshots(core, table, *current, {}, [&](const TableView& view, std::string& from) {
      CopyGroup(view, group.second, target, copier, from, stop);
    });
  }
  copier.Commit();
}

}  // namespace colonnade
