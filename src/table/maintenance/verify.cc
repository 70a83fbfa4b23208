#include "table/maintenance/verify.h"

#include "exec/task.h"
#include "table/cells/declared_entries.h"
#include "table/cells/index_entries.h"
#include "table/cells/scanned_rows.h"

namespace colonnade {
namespace {

class Verifier {
 public:
  Verifier(const TableView& view, std::stop_token stop) : view_(view), stop_(std::move(stop)) {}

  IndexReport Run() && {
    for (const FamilyLayout& family : view_.layout.families()) {
      for (const FamilyIndex& index : family.family_indexes) {
        if (index.ready) Check(family, index);
      }
    }
    for (const IndexLayout& index : view_.layout.indexes()) {
      if (index.record->ready) Check(index);
    }
    return std::move(report_);
  }

 private:
  template <class Visit>
  void ForEachEntry(const Space& space, Visit visit) const {
    for (auto entry = view_.reader.NewCursor(space, {}, {.fill_cache = false}); entry->valid();
         entry->Next()) {
      ThrowIfStopped(stop_);
      visit(entry->key(), entry->value());
    }
  }

  void Check(const FamilyLayout& family, const FamilyIndex& index) {
    const std::string name =
        (index.kind == FamilyIndexKind::kValue ? "INDEX " : "QUALIFIER INDEX ") +
        std::string(family.name);
    ForEachEntry(family.space, [&](std::string_view key, std::string_view value) {
      if (FamilyIdOf(key) == family.id &&
          !view_.reader.Get(index.space,
                            IndexEntryKey(index, key, DecodeVersion(family, key, value)))) {
        Add(name, RowPartOf(key), /*missing=*/true);
      }
    });
    ForEachEntry(index.space, [&](std::string_view entry, std::string_view /*value*/) {
      std::string_view rest = entry.substr(PartSize(entry));
      const std::string_view row_part = RowPartOf(rest);
      rest.remove_prefix(row_part.size());
      std::string scratch;
      std::string key = ColumnKey(row_part, family.id, ConsumePart(rest, scratch));
      AppendVersion(key, family, ConsumeInt64(rest));
      const std::optional<std::string> value = view_.reader.Get(family.space, key);
      if (!value || IndexEntryKey(index, key, DecodeVersion(family, key, *value)) != entry) {
        Add(name, row_part, /*missing=*/false);
      }
    });
  }

  void Check(const IndexLayout& index) {
    const std::string& name = index.definition().name;
    const Space& space = index.record->space;
    for (ScannedRows rows(view_); RowContents* const row = rows.Next();) {
      ThrowIfStopped(stop_);
      const std::optional<DeclaredEntry> entry = EntryOf(index, *row);
      if (entry && view_.reader.Get(space, entry->key) != entry->value) {
        Add(name, EncodePart(row->row()), /*missing=*/true);
      }
    }
    const bool may_be_dead = MayHoldDeadEntries(index, view_.layout);
    ForEachEntry(space, [&](std::string_view key, std::string_view value) {
      if (may_be_dead && !IsLive(index, view_, key, value)) return;
      const std::string row_part = RowPartOfEntry(index, key);
      StoredRow row(view_, row_part);
      if (EntryOf(index, row) != DeclaredEntry{std::string(key), std::string(value)}) {
        Add(name, row_part, /*missing=*/false);
      }
    });
  }

  void Add(const std::string& index, std::string_view row_part, bool missing) {
    if (++report_.fault_count > static_cast<int64_t>(IndexReport::kMaxListed)) return;
    std::string scratch;
    report_.faults.push_back({index, std::string(ConsumePart(row_part, scratch)), missing});
  }

  const TableView& view_;
  const std::stop_token stop_;
  IndexReport report_;
};

}  // namespace

IndexReport VerifyIndexes(const TableView& view, const std::stop_token& stop) {
  return Verifier(view, stop).Run();
}

}  // namespace colonnade
