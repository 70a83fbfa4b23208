#include "table/read/leg_reader.h"

#include <algorithm>
#include <utility>

namespace colonnade {
namespace {

constexpr int kMaxEntriesPerBatch = 1 << 15;
// Spares a short read most of its reallocations.
constexpr size_t kFirstCapacity = 64;

}  // namespace

LegReader::LegReader(const ScanPlan& plan, const Leg& leg, bool keys_only, std::stop_token stop)
    : limits_(plan.limits()),
      reverse_(plan.reverse()),
      keys_only_(keys_only),
      stop_(std::move(stop)),
      source_(plan.Read(leg, stop_)) {}

bool LegReader::Fill(CellBatch& batch, size_t batch_bytes) {
  batch.reserve(kFirstCapacity);
  int entries = 0;
  for (bool met_limit = false; !met_limit && !HasEnded() && entries < kMaxEntriesPerBatch &&
                               batch.bytes() < batch_bytes && !stop_.stop_requested();
       ++entries) {
    const CellSource::Entry& entry = *source_->entry();
    if (entry.visible) {
      if (limits_.cells_per_family != 0 && !TakeFamilySlot(entry)) {
        source_->SkipTo(BoundaryOutOf(family_key_, reverse_));
        continue;
      }
      Add(entry.cell, batch);
      met_limit = JustMetLimit(entry.cell);
    }
    source_->Next();
  }
  batches_read_ += std::max(static_cast<double>(entries) / kMaxEntriesPerBatch,
                            static_cast<double>(batch.bytes()) / static_cast<double>(batch_bytes));
  entries_ += entries;
  bytes_ += batch.bytes();
  return !HasEnded();
}

std::string LegReader::EndWithThisRow() {
  last_row_part_ = RowPartOf(source_->entry()->column_key);
  return BoundaryOutOf(last_row_part_, /*reverse=*/false);
}

bool LegReader::HasEnded() const {
  const CellSource::Entry* const entry = source_->entry();
  return entry == nullptr ||
         (!last_row_part_.empty() && !entry->column_key.starts_with(last_row_part_));
}

void LegReader::Add(const CellView& cell, CellBatch& batch) const {
  if (!keys_only_) return batch.push_back(cell);
  CellView key = cell;
  key.value = {};
  batch.push_back(key);
}

// This limit is applied here, and not by a stage, so that the rest of a family can be skipped.
bool LegReader::TakeFamilySlot(const CellSource::Entry& entry) {
  if (entry.cell.kind != CellKind::kInsert) return true;
  const std::string_view family_key = entry.column_key.substr(0, PartSize(entry.column_key) + 1);
  if (family_key != family_key_) {
    family_key_ = family_key;
    family_cells_ = 0;
  }
  return ++family_cells_ <= limits_.cells_per_family;
}

// The stages apply the limits. Ending a batch where they are met saves reading what they drop.
bool LegReader::JustMetLimit(const CellView& cell) {
  if (++cells_ == limits_.cells_to_read()) return true;
  if (limits_.rows == 0 || cell.row == row_) return false;
  row_ = cell.row;
  return rows_++ == limits_.rows_to_read();
}

}  // namespace colonnade
