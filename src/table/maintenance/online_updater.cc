#include "table/maintenance/online_updater.h"

#include <algorithm>

#include "exec/task.h"
#include "table/cells/declared_entries.h"
#include "table/maintenance/across_snapshots.h"

namespace colonnade {

struct OnlineUpdater::Picked {
  std::string row;
  std::string key;
  std::string header;
};

bool OnlineUpdater::Run(const Space& space, const KeyRange& range, Pick pick, Act act) const {
  return Run(space, range, pick, act,
             [](std::string_view key) { return std::string(RowPartOf(key)); });
}

bool OnlineUpdater::Run(const IndexLayout& index, Pick pick, Act act) const {
  return Run(index.record->space, {}, pick, act,
             [&](std::string_view key) { return RowPartOfEntry(index, key); });
}

bool OnlineUpdater::Run(const Space& space, const KeyRange& range, Pick pick, Act act,
                        absl::FunctionRef<std::string(std::string_view key)> row_part_of) const {
  constexpr size_t kEntriesPerCommit = 512;
  constexpr size_t kBytesPerCommit = 1 << 20;
  std::vector<Picked> picked;
  size_t bytes = 0;
  try {
    for (auto entry =
             snapshot_.reader.NewCursor(space, range.Intersect({from_}), {.fill_cache = false});
         entry->valid(); entry->Next()) {
      ThrowIfStopped(stop_);
      from_ = RestartKeyOf(snapshot_.layout, space, entry->key());
      if (!pick(entry->key(), entry->value())) continue;
      picked.push_back({RowOf(row_part_of(entry->key())), std::string(entry->key()),
                        std::string(entry->value().substr(0, kMaxHeaderBytes))});
      bytes += entry->key().size();
      if (picked.size() < kEntriesPerCommit && bytes < kBytesPerCommit) continue;
      if (!Commit(space, picked, act)) return false;
      picked.clear();
      bytes = 0;
    }
  } catch (const Error& error) {
    // The next pass starts behind what has been picked.
    if (error.code() == Code::kBadSnapshot && !picked.empty() && !Commit(space, picked, act))
      return false;
    throw;
  }
  return picked.empty() || Commit(space, picked, act);
}

bool OnlineUpdater::Commit(const Space& space, const std::vector<Picked>& picked, Act act) const {
  std::vector<std::string_view> rows;
  for (const Picked& entry : picked) {
    if (rows.empty() || rows.back() != entry.row) rows.push_back(entry.row);
  }
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  bool is_current = false;
  core_.catalog.Transact(table_, rows, Durability::kDeferred, Catalog::Writes::kOfMaintenance,
                         [&](EngineTransaction& txn, const Layout& layout) {
                           is_current = &layout == &snapshot_.layout;
                           for (size_t at = 0; is_current && at < picked.size(); ++at) {
                             const std::optional<std::string> value =
                                 txn.Get(space, picked[at].key);
                             if (value && value->starts_with(picked[at].header)) {
                               act(txn, picked[at].key, *value);
                             }
                           }
                         });
  return is_current;
}

}  // namespace colonnade
