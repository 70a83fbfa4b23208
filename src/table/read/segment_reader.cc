#include "table/read/segment_reader.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "colonnade/error.h"
#include "exec/task.h"

namespace colonnade {
namespace {

constexpr int kMaxEntriesPerBatch = 1 << 15;
// Spares a short read most of its reallocations.
constexpr size_t kFirstCapacity = 64;

bool EndsBefore(const KeyRange& first, const KeyRange& second) {
  return !first.end.empty() && first.end <= second.begin;
}

std::string_view FamilyKeyOf(std::string_view column_key) {
  return column_key.substr(0, PartSize(column_key) + 1);
}

}  // namespace

SegmentReader::SegmentReader(const ScanPlan& plan, const Segment& segment, bool keys_only,
                             std::stop_token stop, const Bookmark* from, size_t cells_to_skip)
    : plan_(plan),
      segment_(segment),
      limits_(plan.limits()),
      reverse_(plan.reverse()),
      keys_only_(keys_only),
      stop_(std::move(stop)),
      run_end_(from != nullptr ? from->run_start : 0),
      cells_to_skip_(cells_to_skip) {
  OpenRun(from);
  if (from != nullptr) Seek(*from);
  SkipEndedRuns();
}

void SegmentReader::OpenRun(const Bookmark* from) {
  source_.reset();
  run_start_ = run_end_;
  const auto start = segment_.begin() + static_cast<ptrdiff_t>(run_start_);
  const auto last = std::adjacent_find(start, segment_.end(), [this](const auto& a, const auto& b) {
    return !(reverse_ ? EndsBefore(b, a) : EndsBefore(a, b));
  });
  const auto end = last == segment_.end() ? last : last + 1;
  run_end_ = end - segment_.begin();
  if (from == nullptr && run_end_ - run_start_ == segment_.size()) {
    source_ = plan_.Read(segment_, stop_);
    return;
  }
  KeyRange rest;
  if (from != nullptr) {
    // Where only the rows come backwards, what is left of a row is no one range with those to come.
    const std::string boundary = BoundaryInto(
        reverse_ == plan_.reverses_columns() ? from->column_key : RowPartOf(from->column_key),
        reverse_);
    rest = reverse_ ? KeyRange{.end = boundary} : KeyRange{.begin = boundary};
  }
  run_.clear();
  for (auto range = start; range != end; ++range) {
    if (KeyRange keys = range->Intersect(rest); !keys.empty()) run_.push_back(std::move(keys));
  }
  source_ = plan_.Read(run_, stop_);
}

void SegmentReader::SkipEndedRuns() {
  while (run_end_ < segment_.size() && source_->entry() == nullptr) {
    ThrowIfStopped(stop_);
    OpenRun(nullptr);
  }
}

// The source starts at the bookmark's column, since it must count that column's versions again.
void SegmentReader::Seek(const Bookmark& bookmark) {
  for (; const CellSource::Entry* const entry = source_->entry(); source_->Next()) {
    ThrowIfStopped(stop_);
    if (entry->visible && entry->cell.kind == CellKind::kInsert &&
        entry->cell.timestamp == bookmark.timestamp && entry->column_key == bookmark.column_key) {
      family_key_ = FamilyKeyOf(bookmark.column_key);
      family_cells_ = bookmark.family_cells;
      return;
    }
  }
  throw Error(Code::kCorruption, "a cell that the scan has read is gone from its snapshot");
}

bool SegmentReader::Fill(CellBatch& batch, size_t batch_bytes) {
  assert(batch.empty());
  batch.reserve(kFirstCapacity);
  bookmark_.reset();
  int entries = 0;
  for (bool met_limit = false; !met_limit && !HasEnded() && entries < kMaxEntriesPerBatch &&
                               batch.bytes() < batch_bytes && !stop_.stop_requested();
       ++entries) {
    const CellSource::Entry& entry = *source_->entry();
    if (entry.visible) {
      if (limits_.cells_per_family != 0 && !TakeFamilySlot(entry)) {
        source_->SkipTo(BoundaryOutOf(family_key_, plan_.reverses_columns()));
        SkipEndedRuns();
        continue;
      }
      Add(entry, batch);
      met_limit = JustMetLimit(entry.cell);
    }
    source_->Next();
    SkipEndedRuns();
  }
  batches_read_ += std::max(static_cast<double>(entries) / kMaxEntriesPerBatch,
                            static_cast<double>(batch.bytes()) / static_cast<double>(batch_bytes));
  entries_ += entries;
  bytes_ += batch.bytes();
  return !HasEnded();
}

std::string SegmentReader::EndWithThisRow() {
  assert(!HasEnded() && segment_.size() == 1 && !reverse_);
  last_row_part_ = RowPartOf(source_->entry()->column_key);
  return BoundaryOutOf(last_row_part_, /*reverse=*/false);
}

bool SegmentReader::HasEnded() const {
  const CellSource::Entry* const entry = source_->entry();
  return entry == nullptr ||
         (!last_row_part_.empty() && !entry->column_key.starts_with(last_row_part_));
}

void SegmentReader::Add(const CellSource::Entry& entry, CellBatch& batch) {
  if (cells_to_skip_ != 0) {
    --cells_to_skip_;
    return;
  }
  const CellView& cell = entry.cell;
  // Markers have no place of their own: each range of a row shows those of the row again.
  if (!bookmark_ && cell.kind == CellKind::kInsert) {
    bookmark_ = {run_start_, std::string(entry.column_key), cell.timestamp, family_cells_ - 1,
                 batch.size()};
  }
  if (!keys_only_) return batch.push_back(cell);
  CellView key = cell;
  key.value = {};
  batch.push_back(key);
}

// This limit is applied here, and not by a stage, so that the rest of a family can be skipped.
bool SegmentReader::TakeFamilySlot(const CellSource::Entry& entry) {
  if (entry.cell.kind != CellKind::kInsert) return true;
  const std::string_view family_key = FamilyKeyOf(entry.column_key);
  if (family_key != family_key_) {
    family_key_ = family_key;
    family_cells_ = 0;
  }
  return ++family_cells_ <= limits_.cells_per_family;
}

// The stages apply the limits. Ending a batch where they are met saves reading what they drop.
bool SegmentReader::JustMetLimit(const CellView& cell) {
  if (++cells_ == limits_.cells_to_read()) return true;
  if (limits_.rows == 0 || cell.row == row_) return false;
  row_ = cell.row;
  return rows_++ == limits_.rows_to_read();
}

}  // namespace colonnade
