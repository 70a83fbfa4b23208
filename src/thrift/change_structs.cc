#include "thrift/change_structs.h"

#include <string>
#include <utility>
#include <vector>

#include "thrift/packed_cells.h"
#include "thrift/schema_structs.h"

namespace colonnade::thrift {
namespace {

std::string Packed(const std::vector<Cell>& cells) {
  CellPacker packer;
  for (const Cell& cell : cells) packer.Add(cell.view());
  return std::move(packer).Finish();
}

std::vector<Cell> Unpacked(std::string_view packed) {
  std::vector<Cell> cells;
  for (const CellView& cell : UnpackCells(packed)) cells.push_back(Cell::CopyOf(cell));
  return cells;
}

}  // namespace

rpc::ChangePage ToWire(const ChangePage& page) {
  rpc::ChangePage wire;
  wire.token = page.token;
  for (const Change& change : page.changes) {
    rpc::Change& sent = wire.changes.emplace_back();
    sent.kind = static_cast<int8_t>(change.kind);
    sent.time = change.time;
    sent.transaction = static_cast<int64_t>(change.transaction);
    sent.row = change.row;
    sent.mutations = Packed(change.mutations);
    sent.before = Packed(change.before);
    sent.after = Packed(change.after);
    sent.has_values = change.has_values;
    if (change.schema) sent.__set_schema(ToWire(*change.schema));
    sent.token = change.token;
  }
  return wire;
}

ChangePage FromWire(const rpc::ChangePage& wire) {
  ChangePage page{.token = wire.token};
  for (const rpc::Change& sent : wire.changes) {
    page.changes.push_back(
        {.kind = static_cast<Change::Kind>(sent.kind),
         .time = sent.time,
         .transaction = static_cast<uint64_t>(sent.transaction),
         .row = sent.row,
         .mutations = Unpacked(sent.mutations),
         .before = Unpacked(sent.before),
         .after = Unpacked(sent.after),
         .has_values = sent.has_values,
         .schema = sent.__isset.schema ? std::optional(FromWire(sent.schema)) : std::nullopt,
         .token = sent.token});
  }
  return page;
}

}  // namespace colonnade::thrift
