#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/cell.h"

// The PackedCells of Colonnade.thrift, which unlike CellsSerialized carry any key and the revision.
namespace colonnade::thrift {

class CellPacker {
 public:
  void Add(const CellView& cell);
  size_t bytes() const { return packed_.size(); }
  std::string Finish() && { return std::move(packed_); }

 private:
  std::string packed_;
  std::string row_;
  std::string family_;
};

std::string PackCells(std::span<const CellView> cells);

// The cells view `packed`. Throws kProtocolError if it is malformed.
std::vector<CellView> UnpackCells(std::string_view packed);

}  // namespace colonnade::thrift
