#include "table/maintenance/verify.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "exec/task.h"
#include "model/text.h"
#include "table/cells/declared_entries.h"
#include "table/cells/index_entries.h"
#include "table/cells/scanned_rows.h"
#include "table/maintenance/across_snapshots.h"
#include "table/rows/local_row_store.h"

namespace colonnade {
namespace {

// A row and its entries commit together, so they agree on every snapshot. Each is compared with the
// other on one, but the next may be on another.
class Verifier {
 public:
  Verifier(std::shared_ptr<Core> core, TableState& table, std::stop_token stop)
      : core_(std::move(core)),
        table_(table),
        view_(ViewForReading(core_, table, {})),
        first_view_(view_),
        stop_(std::move(stop)) {}

  IndexReport Run() && {
    for (const FamilyLayout& family : layout().families()) {
      for (const FamilyIndex& index : family.family_indexes) {
        if (index.ready) Check(family, index);
      }
    }
    for (const IndexLayout& index : layout().indexes()) {
      if (index.record->ready) Check(index);
    }
    return std::move(report_);
  }

 private:
  // Something that has been found on one side, and is to be looked for on the other.
  struct Probe {
    std::string row_part;
    KeyRange keys;  // What has to be read for that.
    std::string expected = {};
    std::string expected_value = {};
  };
  using Agrees = absl::FunctionRef<bool(const Probe&)>;
  // Is given a probe, if there is one, and the key from which the listing would go on after it.
  using Take = absl::FunctionRef<void(std::optional<Probe>, std::string next)>;
  using Listed = std::pair<std::optional<Probe>, std::string>;

  static KeyRange Only(const std::string& key) { return {key, KeyAfter(key)}; }

  const Layout& layout() const { return first_view_->layout; }

  // Does the probes that `list` finds from a key on, many at a time, and reports those that fail.
  void Compare(const std::string& index, bool missing,
               absl::FunctionRef<void(const std::string& from, Take)> list, Agrees agrees) {
    constexpr size_t kFirstBatch = 16;
    constexpr size_t kLargestBatch = 256;
    std::string from;
    bool has_expired = false;
    AcrossSnapshots(from, [&] {
      if (std::exchange(has_expired, true)) RenewView();
      std::vector<Listed> batch;
      size_t batch_size = kFirstBatch;
      const auto resolve = [&] {
        Announce(batch);
        for (auto& [probe, next] : std::exchange(batch, {})) {
          if (probe && !agrees(*probe)) Report(index, probe->row_part, missing);
          from = std::move(next);
        }
        batch_size = std::min(2 * batch_size, kLargestBatch);
      };
      list(std::string(from), [&](std::optional<Probe> probe, std::string next) {
        ThrowIfStopped(stop_);
        batch.emplace_back(std::move(probe), std::move(next));
        if (batch.size() == batch_size) resolve();
      });
      resolve();
    });
  }

  void Announce(const std::vector<Listed>& batch) const {
    if (!view_->reader.is_remote()) return;
    std::vector<KeyRange> keys;
    for (const auto& [probe, next] : batch) {
      if (probe) keys.push_back(probe->keys);
    }
    view_->reader.Expect(keys);
  }

  void Report(const std::string& index, std::string_view row_part, bool missing) {
    if (++report_.fault_count > static_cast<int64_t>(IndexReport::kMaxListed)) return;
    report_.faults.push_back({index, RowOf(row_part), missing});
  }

  void RenewView() {
    view_ = ViewForReading(core_, table_, {});
    if (EncodeRecord(view_->layout.record()) == EncodeRecord(layout().record())) return;
    throw Error(Code::kSchemaGenerationMismatch,
                fmt::format("{} was altered while its indexes were verified: verify them again",
                            Quoted(table_.path())));
  }

  // Compares each entry of a space with what `probe_of` makes of it.
  void CompareEntries(
      const std::string& index, bool missing, const Space& space,
      absl::FunctionRef<std::optional<Probe>(std::string_view key, std::string_view value)>
          probe_of,
      Agrees agrees) {
    const auto list = [&](const std::string& from, Take take) {
      for (const auto entry = view_->reader.NewCursor(space, {from}, {.fill_cache = false});
           entry->valid(); entry->Next())
        take(probe_of(entry->key(), entry->value()), KeyAfter(entry->key()));
    };
    Compare(index, missing, list, agrees);
  }

  void Check(const FamilyLayout& family, const FamilyIndex& index) {
    const std::string name =
        (index.kind == FamilyIndexKind::kValue ? "INDEX " : "QUALIFIER INDEX ") +
        std::string(family.name);
    const auto entry_of = [&](std::string_view key, std::string_view value) {
      return IndexEntryKey(index, key, DecodeVersion(family, key, value));
    };
    CompareEntries(
        name, /*missing=*/true, family.space,
        [&](std::string_view key, std::string_view value) -> std::optional<Probe> {
          if (FamilyIdOf(key) != family.id) return std::nullopt;
          return Probe{std::string(RowPartOf(key)), Only(entry_of(key, value))};
        },
        [&](const Probe& entry) {
          return view_->reader.Get(index.space, entry.keys.begin).has_value();
        });
    CompareEntries(
        name, /*missing=*/false, index.space,
        [&](std::string_view entry, std::string_view /*value*/) {
          std::string_view rest = entry.substr(PartSize(entry));
          const std::string_view row_part = RowPartOf(rest);
          rest.remove_prefix(row_part.size());
          std::string scratch;
          std::string key = ColumnKey(row_part, family.id, ConsumePart(rest, scratch));
          AppendVersion(key, family, ConsumeInt64(rest));
          return Probe{std::string(row_part), Only(key), std::string(entry)};
        },
        [&](const Probe& cell) {
          const std::optional<std::string> value = view_->reader.Get(family.space, cell.keys.begin);
          return value && entry_of(cell.keys.begin, *value) == cell.expected;
        });
  }

  void Check(const IndexLayout& index) {
    const std::string& name = index.definition().name;
    const Space& space = index.record->space;
    const auto list_rows = [&](const std::string& from, Take take) {
      for (ScannedRows rows(*view_, {from}); RowContents* const row = rows.Next();) {
        const std::string row_part = EncodePart(row->row());
        std::optional<Probe> probe;
        if (std::optional<DeclaredEntry> entry = EntryOf(index, *row))
          probe = {row_part, Only(entry->key), {}, std::move(entry->value)};
        take(std::move(probe), KeyRange::Prefix(row_part).end);
      }
    };
    Compare(name, /*missing=*/true, list_rows, [&](const Probe& entry) {
      return view_->reader.Get(space, entry.keys.begin) == entry.expected_value;
    });
    const bool may_be_dead = MayHoldDeadEntries(index, layout());
    CompareEntries(
        name, /*missing=*/false, space,
        [&](std::string_view key, std::string_view value) {
          const std::string row_part = RowPartOfEntry(index, key);
          return Probe{row_part, KeyRange::Prefix(row_part), std::string(key), std::string(value)};
        },
        [&](const Probe& entry) {
          if (may_be_dead && !IsLive(index, *view_, entry.expected, entry.expected_value))
            return true;
          StoredRow row(*view_, entry.row_part);
          return EntryOf(index, row) == DeclaredEntry{entry.expected, entry.expected_value};
        });
  }

  const std::shared_ptr<Core> core_;
  TableState& table_;
  TableViewPtr view_;
  const TableViewPtr first_view_;  // It keeps the layout alive that the checks refer to.
  const std::stop_token stop_;
  IndexReport report_;
};

}  // namespace

IndexReport VerifyIndexes(const std::shared_ptr<Core>& core, TableState& table,
                          const std::stop_token& stop) {
  return Verifier(core, table, stop).Run();
}

}  // namespace colonnade
