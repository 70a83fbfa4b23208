#include "colonnade/scan_spec.h"

#include <fmt/core.h>

#include <algorithm>

#include "colonnade/error.h"
#include "model/ordered_bytes.h"
#include "model/scan_rules.h"

namespace colonnade {

RowInterval RowInterval::Prefix(const std::string& prefix) {
  return {.start = prefix, .end = PrefixEnd(prefix).value_or(""), .end_inclusive = false};
}

void CheckScanShape(const ScanSpec& spec) {
  if (!spec.row_intervals.empty() && !spec.cell_intervals.empty()) {
    throw Error(Code::kBadScanSpec, "a scan takes row intervals or cell intervals, not both");
  }
  if (spec.row_offset != 0 && spec.cell_offset != 0) {
    throw Error(Code::kBadScanSpec, "a scan takes a row offset or a cell offset, not both");
  }
  if (std::min<int64_t>({spec.versions, spec.row_offset, spec.cell_offset, spec.row_limit,
                         spec.cell_limit, spec.cell_limit_per_family}) < 0) {
    throw Error(Code::kBadScanSpec, "versions, limits and offsets cannot be negative");
  }
  if (spec.reverse && spec.reverse_rows) {
    throw Error(Code::kBadScanSpec, "a scan takes reverse or reverse_rows, not both");
  }
  // Their union could have one row in several pieces, which would come backwards.
  if (spec.reverse_rows && spec.predicates_select_rows && !spec.cell_intervals.empty()) {
    throw Error(Code::kBadScanSpec,
                "reverse_rows takes cell intervals or predicates_select_rows, not both");
  }
  if ((spec.reverse || spec.reverse_rows) && spec.return_deletes) {
    throw Error(Code::kBadScanSpec, "a reverse scan cannot return delete markers");
  }
  if (spec.predicates.size() > kMaxPredicates) {
    throw Error(Code::kFailedExpectation,
                fmt::format("a scan takes at most {} column predicates, not {}", kMaxPredicates,
                            spec.predicates.size()));
  }
}

}  // namespace colonnade
