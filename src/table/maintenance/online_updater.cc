#include "table/maintenance/online_updater.h"

#include "exec/task.h"
#include "table/cells/declared_entries.h"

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
  std::string scratch;
  for (auto entry = snapshot_.reader.NewCursor(space, range, {.fill_cache = false}); entry->valid();
       entry->Next()) {
    ThrowIfStopped(stop_);
    if (!pick(entry->key(), entry->value())) continue;
    const std::string row_part = row_part_of(entry->key());
    std::string_view row = row_part;
    picked.push_back({std::string(ConsumePart(row, scratch)), std::string(entry->key()),
                      std::string(entry->value().substr(0, kMaxHeaderBytes))});
    bytes += entry->key().size();
    if (picked.size() < kEntriesPerCommit && bytes < kBytesPerCommit) continue;
    if (!Commit(space, picked, act)) return false;
    picked.clear();
    bytes = 0;
  }
  return picked.empty() || Commit(space, picked, act);
}

bool OnlineUpdater::Commit(const Space& space, const std::vector<Picked>& picked, Act act) const {
  std::vector<std::string_view> rows;
  for (const Picked& entry : picked) {
    if (rows.empty() || rows.back() != entry.row) rows.push_back(entry.row);
  }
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
