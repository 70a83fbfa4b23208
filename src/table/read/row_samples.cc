#include "table/read/row_samples.h"

#include <algorithm>
#include <set>
#include <string>

#include "table/read/slicer.h"

namespace colonnade {
namespace {

KeyRange KeysOfRows(std::string_view start, std::string_view end) {
  return {EncodePart(start), end.empty() ? "" : EncodePart(end)};
}

uint64_t BytesOf(const TableView& view, const KeyRange& keys) {
  uint64_t bytes = 0;
  for (const auto& [name, space] : view.layout.record().groups)
    bytes += view.reader.EstimateBytes(space, keys);
  return bytes;
}

// Slices the largest group, and takes the others to be spread alike.
void AddCutsBySize(const TableView& view, const KeyRange& keys, uint64_t piece_bytes,
                   std::set<std::string>& cuts) {
  const uint64_t pieces = BytesOf(view, keys) / piece_bytes + 1;
  if (pieces == 1) return;
  const auto bytes_of = [&](const auto& group) {
    return view.reader.EstimateBytes(group.second, keys);
  };
  const auto& largest = *std::ranges::max_element(view.layout.record().groups, {}, bytes_of);
  const uint64_t slice_bytes = bytes_of(largest) / pieces + 1;
  Slicer slicer(view.reader, largest.second, keys);
  const std::unique_ptr<Cursor> cells =
      view.reader.NewCursor(largest.second, keys, {.fill_cache = false});
  for (Slicer::Slice slice = slicer.Take(slice_bytes); !slicer.done();
       slice = slicer.Take(slice_bytes)) {
    cells->Seek(slice.keys.end);
    if (!cells->valid()) return;
    cuts.insert(RowOf(cells->key()));
  }
}

}  // namespace

std::vector<RowSample> SampleRows(const TableView& view, std::span<const Shard> shards,
                                  std::string_view start, std::string_view end,
                                  uint64_t piece_bytes) {
  const std::vector<std::string>& split_rows = view.layout.record().schema.split_rows;
  std::set<std::string> cuts(split_rows.begin(), split_rows.end());
  for (const Shard& shard : shards) cuts.insert(shard.first_row);
  if (view.reader.estimates_are_cheap())
    AddCutsBySize(view, KeysOfRows(start, end), piece_bytes, cuts);

  std::vector<RowSample> samples;
  RowSample last{std::string(start)};
  const auto add = [&](std::string_view row) {
    last = {std::string(row), last.bytes_before + BytesOf(view, KeysOfRows(last.row, row))};
    samples.push_back(last);
  };
  for (const std::string& cut : cuts) {
    if (cut > start && (end.empty() || cut < end)) add(cut);
  }
  add(end);
  return samples;
}

}  // namespace colonnade
