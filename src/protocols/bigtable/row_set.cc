#include "protocols/bigtable/row_set.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/text.h"
#include "protocols/bigtable/names.h"
#include "protocols/bigtable/status.h"

namespace colonnade::bigtable {

ByteRange RowsOf(const google::bigtable::v2::RowRange& range) {
  ByteRange rows = ByteRange::Of(range);
  if (range.start_open().empty() && range.start_closed().empty()) rows.start.clear();
  if (range.end_open().empty() && range.end_closed().empty()) rows.end.reset();
  if (!rows.empty()) return rows;
  Refuse(fmt::format("the start of a row range must be below its end, and {} is not below {}",
                     Quoted(rows.start), Quoted(*rows.end)));
}

std::vector<ByteRange> RowsOf(const google::bigtable::v2::RowSet& set) {
  std::vector<ByteRange> ranges;
  for (const std::string& key : set.row_keys()) {
    CheckRowKey(key);
    ranges.push_back(ByteRange::Single(key));
  }
  for (const auto& range : set.row_ranges()) ranges.push_back(RowsOf(range));
  if (ranges.empty()) ranges.emplace_back();
  std::ranges::sort(ranges, {}, &ByteRange::start);

  auto last = ranges.begin();
  for (auto next = last + 1; next != ranges.end(); ++next) {
    if (!last->Contains(next->start)) {
      if (++last != next) *last = std::move(*next);
    } else if (last->end && (!next->end || *next->end > *last->end)) {
      last->end = std::move(next->end);
    }
  }
  ranges.erase(last + 1, ranges.end());
  return ranges;
}

}  // namespace colonnade::bigtable
