#include "table/maintenance/finish_erase.h"

#include <map>

#include "exec/task.h"
#include "table/cells/index_entries.h"

namespace colonnade {
namespace {

constexpr size_t kBytesPerStep = 1 << 20;

// Neighbouring keys to erase. Many go as one range, which a cluster erases with one command.
class KeyRun {
 public:
  KeyRun(EngineTransaction& txn, const Space& space) : txn_(txn), space_(space) {}

  void Add(std::string_view key) {
    if (keys_.size() < kKeysWorthARange) keys_.emplace_back();
    keys_.back() = key;
    // An engine may stage each key of a range, which must count towards the size of the step.
    bytes_ += key.size();
    if (bytes_ >= kBytesPerStep) Erase();
  }

  void Erase() {
    if (keys_.size() == kKeysWorthARange) {
      txn_.EraseRange(space_, {keys_.front(), KeyAfter(keys_.back())});
    } else {
      for (const std::string& key : keys_) txn_.Erase(space_, key);
    }
    keys_.clear();
    bytes_ = 0;
  }

 private:
  static constexpr size_t kKeysWorthARange = 256;

  EngineTransaction& txn_;
  const Space space_;
  std::vector<std::string> keys_;  // The first ones, and the last.
  size_t bytes_ = 0;
};

// Erases covered keys from the start of `range`, and returns the part that it did not get to.
std::optional<KeyRange> Step(EngineTransaction& txn, const Layout& layout, const Space& space,
                             const PendingErase& erase, const KeyRange& range, size_t most_keys) {
  KeyRun run(txn, space);
  const std::unique_ptr<Cursor> cells = txn.NewCursor(space, range, {.fill_cache = false});
  for (size_t keys = 0; cells->valid() && keys < most_keys && txn.staged_bytes() < kBytesPerStep;
       cells->Next(), ++keys) {
    if (const FamilyLayout* const family = layout.FindFamily(FamilyIdOf(cells->key()))) {
      const StoredVersion version = DecodeVersion(*family, cells->key(), cells->value());
      if (!erase.Covers(version)) {
        run.Erase();
        continue;
      }
      EraseIndexEntries(txn, *family, cells->key(), version);
    }
    run.Add(cells->key());
  }
  run.Erase();
  if (!cells->valid()) return std::nullopt;
  return KeyRange{std::string(cells->key()), range.end};
}

}  // namespace

void FinishErase(Core& core, TableState& table, const PendingErase& erase,
                 const std::stop_token& stop) {
  std::string scratch;
  std::string_view prefix = erase.prefix;
  const std::string_view row = ConsumePart(prefix, scratch);
  // What is left of each space that has been started. A space that an ALTER adds starts afresh.
  std::map<uint32_t, std::optional<KeyRange>> left;
  for (bool finished = false; !finished;) {
    ThrowIfStopped(stop);
    Space unfinished;
    std::optional<KeyRange> rest;
    core.catalog.Transact(
        table, {&row, 1}, Durability::kDeferred, Catalog::Writes::kOfMaintenance,
        [&](EngineTransaction& txn, const Layout& layout) {
          finished = true;
          for (const auto& [name, space] : layout.record().groups) {
            if (!left.try_emplace(space.id, KeyRange::Prefix(erase.prefix)).first->second) continue;
            unfinished = space;
            finished = false;
          }
          if (finished) return txn.Erase(layout.tombstones(), erase.Key());
          rest =
              Step(txn, layout, unfinished, erase, *left[unfinished.id], core.limits.erased_keys);
        });
    if (!finished) left[unfinished.id] = std::move(rest);
  }
}

}  // namespace colonnade
