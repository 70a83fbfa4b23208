#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "Client_types.h"
#include "ThriftBroker/SerializedCellsWriter.h"
#include "colonnade/cell.h"
#include "thrift/method.h"

// Hypertable's three encodings of cells.
namespace colonnade::thrift {

// The cells of a write, viewing its request.
struct DecodedCells {
  std::vector<CellView> cells = {};
  bool asks_for_flush = false;
};

// These throw if any cell is malformed. Whether a cell may be written is for the table to say.
DecodedCells Decode(const ht::Cell& cell);
DecodedCells Decode(const std::vector<ht::Cell>& cells);
DecodedCells Decode(const ht::CellAsArray& cell);
DecodedCells Decode(const std::vector<ht::CellAsArray>& cells);
DecodedCells Decode(const ht::CellsSerialized& cells);

inline constexpr size_t kAnySize = SIZE_MAX;

// An encoder gathers one reply. Add() takes a first cell of any size, and returns false once the
// reply would pass `max_bytes`.
template <class Entry>
class ListEncoder {
 public:
  explicit ListEncoder(size_t max_bytes) : max_bytes_(max_bytes) {}

  bool Add(const CellView& cell);
  std::vector<Entry> Finish(bool /*scan_has_ended*/) && { return std::move(entries_); }

 private:
  const size_t max_bytes_;
  size_t bytes_ = 0;
  std::vector<Entry> entries_;
};

using StructEncoder = ListEncoder<ht::Cell>;
using ArrayEncoder = ListEncoder<ht::CellAsArray>;

class SerializedEncoder {
 public:
  explicit SerializedEncoder(size_t max_bytes)
      : writer_(max_bytes == kAnySize ? kFirstBytes : max_bytes, max_bytes == kAnySize) {}

  bool Add(const CellView& cell);
  ht::CellsSerialized Finish(bool scan_has_ended) &&;

 private:
  static constexpr size_t kFirstBytes = 2048;

  Hypertable::SerializedCellsWriter writer_;
};

}  // namespace colonnade::thrift
