#include "table/rows/estimate.h"

#include <algorithm>

#include "table/packs/pack.h"

namespace colonnade {
namespace {

constexpr size_t kSampledRanges = 8;
constexpr int kSampledKeys = 200;
constexpr int kCountedRows = 16;
// About what a key and its value keep of their size in a compressed file.
constexpr double kStoredShare = 0.4;

double EstimateRange(const SpaceReader& reader, const Space& space, const KeyRange& range,
                     bool of_rows) {
  double items = 0;
  size_t bytes = 0;
  std::string row;
  const std::unique_ptr<Cursor> entry = reader.NewCursor(space, range);
  for (int keys = 0; keys < kSampledKeys && entry->valid(); ++keys, entry->Next()) {
    bytes += entry->key().size() + entry->value().size();
    if (of_rows && RowPartOf(entry->key()) == row) continue;
    row = RowPartOf(entry->key());
    ++items;
  }
  if (!entry->valid()) return items;
  // A wide row fills the sample by itself, so a few more rows are counted, with one seek each.
  auto counted = static_cast<int>(items);
  for (; of_rows && counted < kCountedRows; ++counted) {
    SkipTo(*entry, KeyRange::Prefix(row).end, /*reverse=*/false);
    if (!entry->valid()) return counted;
    row = RowPartOf(entry->key());
  }
  const double samples = static_cast<double>(reader.EstimateBytes(space, range)) /
                         (static_cast<double>(bytes) * kStoredShare);
  return std::max<double>(counted, items * std::max(samples, 2.0));
}

double Estimate(const SpaceReader& reader, const Space& space, const std::vector<KeyRange>& ranges,
                bool of_rows) {
  const size_t sampled = std::min(ranges.size(), kSampledRanges);
  double sum = 0;
  for (size_t sample = 0; sample < sampled; ++sample) {
    sum += EstimateRange(reader, space, ranges[sample * ranges.size() / sampled], of_rows);
  }
  return sampled == 0 ? 0 : sum * static_cast<double>(ranges.size()) / static_cast<double>(sampled);
}

}  // namespace

double EstimateEntries(const SpaceReader& reader, const Space& space,
                       const std::vector<KeyRange>& ranges) {
  return Estimate(reader, space, ranges, /*of_rows=*/false);
}

double EstimateRows(const TableView& view, const std::vector<KeyRange>& ranges) {
  if (std::ranges::all_of(ranges, &KeyRange::IsWithinOneRow)) {
    return static_cast<double>(ranges.size());
  }
  double most = 0;
  for (const auto& [name, space] : view.layout.record().groups) {
    most = std::max(most, Estimate(view.reader, AsStored(space), ranges, /*of_rows=*/true));
  }
  return most;
}

}  // namespace colonnade
