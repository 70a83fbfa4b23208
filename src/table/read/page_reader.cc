#include "table/read/page_reader.h"

#include "api/result_budget.h"
#include "exec/task.h"
#include "table/read/group_source.h"
#include "table/read/scan_plan.h"

namespace colonnade {
namespace {

constexpr int kMaxRejectsPerPage = 100'000;

ScanSpec SpecOf(const RowSlice& slice) {
  if (slice.row.empty()) throw Error(Code::kBadKey, "a row key cannot be empty");
  const auto bound = [&](const std::optional<ColumnBound>& column) {
    if (!column) return CellBound{slice.row};
    return CellBound{slice.row, column->family, column->qualifier, column->inclusive};
  };
  return {.cell_intervals = {{bound(slice.start), bound(slice.end)}},
          .columns = slice.columns,
          .versions = slice.versions,
          .reverse = slice.reverse};
}

CellPosition PositionOf(const CellSource::Entry& entry) {
  std::string_view key = entry.column_key.substr(PartSize(entry.column_key) + 1);
  std::string scratch;
  return {std::string(entry.family->name), std::string(ConsumePart(key, scratch)),
          entry.cell.timestamp};
}

class PageBuilder {
 public:
  PageBuilder(const ScanPlan& plan, PageSize size, std::stop_token stop)
      : plan_(plan), size_(size), stop_(std::move(stop)) {}

  // Adds the entries of a range, less the first ones for which `is_behind` holds, unless the page
  // has ended.
  template <class IsBehind>
  void Read(const KeyRange& range, bool reverse, IsBehind is_behind) {
    if (page_.resume_after || range.empty()) return;
    const CellSourcePtr source = ReadGroups(plan_.view(), plan_.filter(), range, {reverse});
    for (; source->entry() != nullptr && !page_.resume_after; source->Next()) {
      ThrowIfStopped(stop_);
      if (!is_behind(*source->entry())) Offer(*source->entry());
    }
  }

  RowPage Finish() && { return std::move(page_); }

 private:
  void Offer(const CellSource::Entry& entry) {
    if (!entry.visible) {
      if (++rejects_ >= kMaxRejectsPerPage && entry.family != nullptr) {
        page_.resume_after = PositionOf(entry);
      }
      return;
    }
    bytes_ += entry.cell.bytes();
    const size_t cells = page_.cells.size() + 1;
    if (cells == 1 || (cells <= size_.cells && bytes_ <= size_.bytes &&
                       bytes_ + cells * kResultBytesPerCell <= kMaxResultBytes)) {
      return page_.cells.push_back(entry.cell);
    }
    const CellView& last = page_.cells.back();
    page_.resume_after = {std::string(last.family), std::string(last.qualifier), last.timestamp};
  }

  const ScanPlan& plan_;
  const PageSize size_;
  const std::stop_token stop_;
  RowPage page_;
  size_t bytes_ = 0;
  int rejects_ = 0;
};

}  // namespace

RowPage ReadRowPage(TableViewPtr view, const RowSlice& slice,
                    const std::optional<CellPosition>& after, PageSize size,
                    const std::stop_token& stop) {
  if (size.cells == 0 || size.bytes == 0) {
    throw Error(Code::kInvalidArgument, "a page cannot be limited to 0 cells or 0 bytes");
  }
  const ScanPlan plan(std::move(view), SpecOf(slice), /*workspace_bytes=*/0);
  if (plan.segments().front().empty()) return {};
  KeyRange rest = plan.segments().front().front();
  PageBuilder page(plan, size, stop);
  if (after) {
    const FamilyLayout& family = plan.view().layout.GetFamily(after->family, Code::kUnknownFamily);
    const KeyRange column =
        KeyRange::Prefix(ColumnKey(EncodePart(slice.row), family.id, after->qualifier));
    if (!family.timestamp_in_value) {
      // Versions that are limited in number must be counted from the column's first.
      KeyRange versions = column;
      if (slice.versions == 0 && !family.counts_versions()) {
        AppendVersion(versions.begin, family, after->timestamp);
      }
      page.Read(rest.Intersect(versions), /*reverse=*/false, [&](const CellSource::Entry& entry) {
        const Timestamp time = entry.cell.timestamp;
        return family.oldest_first ? time <= after->timestamp : time >= after->timestamp;
      });
    }
    rest = rest.Intersect(slice.reverse ? KeyRange{{}, column.begin} : KeyRange{column.end});
  }
  page.Read(rest, slice.reverse, [](const CellSource::Entry& /*entry*/) { return false; });
  return std::move(page).Finish();
}

}  // namespace colonnade
