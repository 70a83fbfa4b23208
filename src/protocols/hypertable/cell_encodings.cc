#include "protocols/hypertable/cell_encodings.h"

#include <fmt/core.h>

#include "ThriftBroker/SerializedCellsReader.h"
#include "colonnade/error.h"
#include "model/text.h"
#include "thrift/fields.h"

namespace colonnade::thrift {
namespace {

CellKind KindOf(int64_t flag) {
  if (flag < 0 || flag > UINT8_MAX) {
    throw Error(Code::kBadKey, fmt::format("unknown key flag {}", flag));
  }
  return static_cast<CellKind>(flag);
}

CellView ViewOf(const ht::Cell& cell) {
  const ht::Key& key = cell.key;
  return {key.row,
          key.column_family,
          key.column_qualifier,
          cell.value,
          GET_OPTIONAL(key, timestamp).value_or(kAutoTimestamp),
          KindOf(key.flag)};
}

CellView ViewOf(const ht::CellAsArray& fields) {
  enum : size_t { kRow, kFamily, kQualifier, kValue, kTimestamp, kRevision, kFlag };
  if (fields.empty() || fields.size() > kFlag + 1) {
    throw Error(Code::kBadKey,
                fmt::format("a cell is an array of 2 to 7 strings, not {}", fields.size()));
  }
  const auto text = [&](size_t at) { return at < fields.size() ? fields[at] : std::string_view(); };
  const auto number = [&](size_t at, int64_t absent) {
    const std::optional<int64_t> parsed = at < fields.size() ? ParseCInteger(fields[at]) : absent;
    if (parsed) return *parsed;
    throw Error(Code::kBadKey,
                fmt::format("element {} of a cell is {}, not a number", at, Quoted(fields[at])));
  };
  return {text(kRow),
          text(kFamily),
          text(kQualifier),
          text(kValue),
          number(kTimestamp, kAutoTimestamp),
          KindOf(number(kFlag, ht::KeyFlag::INSERT)),
          number(kRevision, 0)};
}

void Encode(const CellView& cell, ht::Cell& wire) {
  wire.key.row = cell.row;
  wire.key.column_family = cell.family;
  wire.key.column_qualifier = cell.qualifier;
  wire.key.__set_timestamp(cell.timestamp);
  wire.key.__set_revision(cell.revision);
  wire.key.flag = static_cast<ht::KeyFlag::type>(cell.kind);
  wire.value = cell.value;
  wire.__isset.value = !cell.value.empty();
}

void Encode(const CellView& cell, ht::CellAsArray& wire) {
  wire.reserve(5);
  for (const auto field : {cell.row, cell.family, cell.qualifier, cell.value}) {
    wire.emplace_back(field);
  }
  wire.push_back(std::to_string(cell.timestamp));
}

[[noreturn]] void Rethrow(const Hypertable::SerializedCellsError& error) {
  throw Error(static_cast<Code>(error.code()), error.what());
}

}  // namespace

DecodedCells Decode(const ht::Cell& cell) { return {{ViewOf(cell)}}; }

DecodedCells Decode(const ht::CellAsArray& cell) { return {{ViewOf(cell)}}; }

DecodedCells Decode(const std::vector<ht::Cell>& cells) {
  return {ConvertAll(cells, [](const ht::Cell& cell) { return ViewOf(cell); })};
}

DecodedCells Decode(const std::vector<ht::CellAsArray>& cells) {
  return {ConvertAll(cells, [](const ht::CellAsArray& cell) { return ViewOf(cell); })};
}

DecodedCells Decode(const ht::CellsSerialized& cells) try {
  DecodedCells decoded;
  Hypertable::SerializedCellsReader reader(cells);
  while (reader.next()) {
    decoded.cells.push_back({reader.row_view(), reader.column_family_view(),
                             reader.column_qualifier_view(), reader.value_view(),
                             reader.timestamp(), CellKind{reader.cell_flag()}});
  }
  decoded.asks_for_flush = reader.flush();
  return decoded;
} catch (const Hypertable::SerializedCellsError& error) {
  Rethrow(error);
}

template <class Entry>
bool ListEncoder<Entry>::Add(const CellView& cell) {
  constexpr size_t kOverheadBytes = 64;
  bytes_ += cell.bytes() + kOverheadBytes;
  if (bytes_ > max_bytes_ && !entries_.empty()) return false;
  Encode(cell, entries_.emplace_back());
  return true;
}

template class ListEncoder<ht::Cell>;
template class ListEncoder<ht::CellAsArray>;

bool SerializedEncoder::Add(const CellView& cell) try {
  return writer_.add(cell.row, cell.family, cell.qualifier, cell.timestamp, cell.value,
                     static_cast<uint8_t>(cell.kind));
} catch (const Hypertable::SerializedCellsError& error) {
  Rethrow(error);
}

ht::CellsSerialized SerializedEncoder::Finish(bool scan_has_ended) && {
  writer_.finalize(scan_has_ended ? Hypertable::SerializedCellsFlag::EOS : 0);
  return std::move(writer_).release();
}

}  // namespace colonnade::thrift
