#include "table/changes/change_codec.h"

#include "colonnade/error.h"

#include <algorithm>
#include <array>
#include <vector>

#include "engine/engine.h"
#include "model/ordered_bytes.h"
#include "model/packed_fields.h"
#include "table/catalog/table_record.h"

namespace colonnade {
namespace {

constexpr char kFirstLane = '0';

std::string_view TakeBytes(std::string_view& bytes) { return TakeField(bytes).value_or(""); }

void AppendCells(const std::vector<Cell>& cells, std::string& out) {
  AppendUint64(out, cells.size());
  for (const Cell& cell : cells) {
    out += static_cast<char>(cell.kind);
    AppendInt64(out, cell.timestamp);
    for (const std::string* text : {&cell.family, &cell.qualifier, &cell.value})
      PackField(*text, out);
  }
}

std::vector<Cell> TakeCells(const std::string& row, std::string_view& bytes) {
  std::vector<Cell> cells;
  for (uint64_t left = ConsumeUint64(bytes); left > 0; --left) {
    Cell& cell = cells.emplace_back(Cell{row});
    cell.kind = static_cast<CellKind>(ConsumeByte(bytes));
    cell.timestamp = ConsumeInt64(bytes);
    for (std::string* text : {&cell.family, &cell.qualifier, &cell.value}) *text = TakeBytes(bytes);
  }
  return cells;
}

}  // namespace

std::span<const std::string_view> LaneRows() {
  constexpr size_t kNameBytes = kNamePrefix.size() + 1;
  static constexpr auto kNames = [] {
    std::array<std::array<char, kNameBytes>, kLanes> names = {};
    for (size_t lane = 0; lane < kLanes; ++lane) {
      std::ranges::copy(kNamePrefix, names[lane].begin());
      names[lane].back() = static_cast<char>(kFirstLane + lane);
    }
    return names;
  }();
  static constexpr auto kRows = [] {
    std::array<std::string_view, kLanes> rows;
    for (size_t lane = 0; lane < kLanes; ++lane) rows[lane] = {kNames[lane].data(), kNameBytes};
    return rows;
  }();
  return kRows;
}

std::string LanePart(size_t lane) { return {static_cast<char>(kFirstLane + lane), kPartEnd}; }

size_t LaneOf(std::string_view key) {
  const auto lane = static_cast<size_t>(ConsumeByte(key) - kFirstLane);
  if (lane >= kLanes) throw Error(Code::kCorruption, "a change stream has a key of no lane");
  return lane;
}

std::string ChangeKey(size_t lane, int64_t sequence, uint32_t place) {
  std::string key = LanePart(lane);
  AppendInt64(key, sequence);
  for (int shift = 24; shift >= 0; shift -= 8) key += static_cast<char>(place >> shift);
  return key;
}

std::string EncodeChange(const Change& change) {
  std::string bytes;
  AppendInt64(bytes, change.time);
  AppendUint64(bytes, change.transaction);
  bytes += static_cast<char>(change.kind);
  bytes += static_cast<char>(change.has_values ? 1 : 0);
  PackField(change.schema ? EncodeRecord(TableRecord{.schema = *change.schema}) : change.row,
            bytes);
  for (const auto* cells : {&change.mutations, &change.before, &change.after})
    AppendCells(*cells, bytes);
  return bytes;
}

Change DecodeChange(std::string_view bytes) {
  Change change;
  change.time = ConsumeInt64(bytes);
  change.transaction = ConsumeUint64(bytes);
  change.kind = static_cast<Change::Kind>(ConsumeByte(bytes));
  change.has_values = ConsumeByte(bytes) != 0;
  if (change.kind == Change::Kind::kSchema) {
    change.schema = DecodeRecord<TableRecord>(TakeBytes(bytes)).schema;
  } else {
    change.row = TakeBytes(bytes);
  }
  for (auto* cells : {&change.mutations, &change.before, &change.after})
    *cells = TakeCells(change.row, bytes);
  return change;
}

Timestamp TimeOfChange(std::string_view bytes) { return ConsumeInt64(bytes); }

}  // namespace colonnade
