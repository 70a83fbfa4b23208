#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "colonnade/scan_spec.h"
#include "colonnade/schema.h"
#include "protocols/bigtable/byte_range.h"
#include "protocols/bigtable/times.h"

namespace colonnade::bigtable {

// The part of a filter that a scan can do, and so need not read past. It is told of the steps of
// the filter's outermost chain, in their order, and takes on those that the fixed order of a scan's
// steps reproduces: columns, then times, then versions. The whole filter gives the same result on
// the cells of that scan as on the whole table.
class Pushdown {
 public:
  // The schema must outlive this object.
  explicit Pushdown(const Schema& schema);

  // Steps that keep only some cells. `is_exact` says that they keep all that is in the range.
  void KeepRows(const ByteRange& rows);
  void KeepFamilies(absl::FunctionRef<bool(std::string_view name)> is_kept);
  void KeepQualifiers(const ByteRange& qualifiers, bool is_exact);
  void KeepTimes(TimeRange times);
  void KeepFirstOfColumn(int32_t cells);
  void KeepFirstOfRow(int32_t cells);
  void StripValues();

  // Steps that a scan cannot do.
  void NoteLabel() { is_whole_filter_ = false; }
  void NoteTestOfValues();
  void NoteRowOffset();
  // After a step that can do anything, no other is taken on.
  void NoteAnything();

  // Whether the scan does all that the filter would.
  bool is_whole_filter() const { return is_whole_filter_; }
  // Returns the scan of some rows, which ascend and do not overlap, or nullopt if no cell can pass.
  std::optional<ScanSpec> ScanOf(std::span<const ByteRange> rows) const;

 private:
  void NoteDroppedVersions();

  const Schema& schema_;
  ByteRange rows_;
  std::optional<std::vector<std::string_view>> families_;  // Without a value, all.
  ByteRange qualifiers_;
  TimeRange times_;
  int32_t versions_ = 0;
  int32_t cells_per_family_ = 0;
  bool keys_only_ = false;

  bool is_whole_filter_ = true;
  // Whether the cells that get through the steps so far are those of the scan, in each row that has
  // any, and in each column that has any. Only then can the scan count them.
  bool has_same_rows_ = true;
  bool has_same_columns_ = true;
  // Whether a step so far depends on cells that a later step may drop, because it counts within a
  // row or within a column, or on values that a later one may strip.
  bool needs_all_columns_ = false;
  bool needs_all_versions_ = false;
  bool needs_values_ = false;
  bool needs_all_rows_ = false;
};

}  // namespace colonnade::bigtable
