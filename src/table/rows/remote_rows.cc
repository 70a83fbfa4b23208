#include "table/rows/remote_rows.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "table/packs/pack.h"
#include "table/read/group_source.h"

namespace colonnade {
namespace {

struct RowView {
  RowView(std::shared_ptr<Core> of, const TableState& table, std::shared_ptr<const Layout> current,
          std::unique_ptr<SpaceReader> row)
      : core(std::move(of)),
        layout(std::move(current)),
        reader(std::move(row)),
        view(reader, table, *layout, core->expiry.Now()) {}

  const std::shared_ptr<Core> core;
  const std::shared_ptr<const Layout> layout;
  const UnpackingReader reader;
  const TableView view;
};

// Whether a scan reads nothing but its columns of one row, forwards.
bool IsOfOneRow(const ScanSpec& spec) {
  if (spec.row_intervals.size() != 1) return false;
  const RowInterval& rows = spec.row_intervals.front();
  return !rows.start.empty() && rows == RowInterval::Single(rows.start) &&
         spec.cell_intervals.empty() && spec.predicates.empty() && !spec.return_deletes &&
         !spec.reverse && !spec.reverse_rows;
}

// Returns the keys that ReadGroups() would ask for. Throws if the columns do not fit the layout.
std::vector<std::pair<Space, KeyRange>> KeysOf(const ScanSpec& spec, const Layout& layout) {
  PatternCompiler patterns({});
  const CellFilter filter(layout, CellFilter::Selected(layout, spec.columns, patterns), {});
  const std::string row_part = EncodePart(spec.row_intervals.front().start);
  std::vector<std::pair<Space, KeyRange>> keys;
  for (const auto& [space, wanted] : filter.groups()) {
    KeyRange range = Narrowed(KeyRange::Prefix(row_part), wanted);
    const std::string pack = PackKey(row_part);
    if (space.has_packs && !range.Contains(pack))
      keys.emplace_back(space, KeyRange{pack, KeyAfter(pack)});
    keys.emplace_back(space, std::move(range));
  }
  return keys;
}

class AheadLister final : public RowLister {
 public:
  AheadLister(RowListerPtr rows, const SpaceReader& reader, size_t first_count)
      : rows_(std::move(rows)), reader_(reader), count_(first_count) {}

  std::string_view Next() override {
    if (++at_ >= ahead_.size()) Refill();
    return at_ < ahead_.size() ? ahead_[at_].begin : std::string_view();
  }

  Field copies() const override { return copies_[at_] ? Field(*copies_[at_]) : Field(); }

 private:
  void Refill() {
    at_ = 0;
    ahead_.clear();
    copies_.clear();
    for (size_t bytes = 0; !has_ended_ && ahead_.size() < count_ && bytes < kBatchBytes;) {
      const std::string_view row_part = rows_->Next();
      has_ended_ = row_part.empty();
      if (has_ended_) break;
      const Field copies = rows_->copies();
      ahead_.push_back(KeyRange::Prefix(row_part));
      copies_.emplace_back(copies);
      bytes += row_part.size() + copies.value_or("").size();
    }
    if (ahead_.size() > 1) reader_.Expect(ahead_);
    count_ = std::min(2 * count_, kBatchRows);
  }

  const RowListerPtr rows_;
  const SpaceReader& reader_;
  size_t count_;  // Of the rows that it takes next.
  bool has_ended_ = false;
  std::vector<KeyRange> ahead_;
  std::vector<std::optional<std::string>> copies_;
  size_t at_ = 0;
};

}  // namespace

// The revision is taken first, so the layout is at least as new. The engine then checks that no
// later revision is in force.
TableViewPtr ViewOfOneRow(const std::shared_ptr<Core>& core, const TableState& table,
                          const ScanSpec& spec) try {
  if (core->engine->peers() == nullptr || !IsOfOneRow(spec)) return nullptr;
  const uint64_t revision = core->catalog.revision();
  std::shared_ptr<const Layout> layout = table.layout();
  if (table.may_have_pending_erases || table.may_have_staged_erases) return nullptr;
  std::unique_ptr<SpaceReader> row =
      core->engine->ReadRow({revision, RowSpaceOf(layout->record()),
                             spec.row_intervals.front().start, KeysOf(spec, *layout)});
  if (!row) return nullptr;
  const auto held = std::make_shared<RowView>(core, table, std::move(layout), std::move(row));
  return {held, &held->view};
} catch (const Error&) {
  return nullptr;  // The layout may be out of date. If not, a snapshot meets the same error.
}

void ExpectSingleRows(const SpaceReader& reader, std::span<const std::vector<KeyRange>> lists) {
  if (!reader.is_remote()) return;
  std::vector<KeyRange> rows;
  for (const std::vector<KeyRange>& ranges : lists) {
    for (const KeyRange& range : ranges) {
      if (range.IsWithinOneRow()) rows.push_back(KeyRange::Prefix(RowPartOf(range.begin)));
    }
  }
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  if (rows.size() > 1) reader.Expect(rows);
}

RowListerPtr ListAhead(RowListerPtr rows, const SpaceReader& reader, int64_t rows_needed) {
  constexpr int64_t kFirstRows = 128;
  return std::make_unique<AheadLister>(
      std::move(rows), reader, rows_needed != 0 ? std::min(rows_needed, kFirstRows) : kFirstRows);
}

}  // namespace colonnade
