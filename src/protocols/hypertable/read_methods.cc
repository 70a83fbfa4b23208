#include "ClientService.h"
#include "formats/column_text.h"
#include "protocols/hypertable/methods.h"
#include "protocols/hypertable/namespaces.h"
#include "protocols/hypertable/scan_specs.h"
#include "protocols/hypertable/whole_reply.h"

namespace colonnade::thrift {
namespace {

constexpr std::string_view kInsteadOfRow =
    "a scanner (scanner_open and scanner_get_cells) or a RowCursor";

// Some methods call the argument `table_name`, and their variants `name`.
template <class Arguments>
const std::string& TableName(const Arguments& in) {
  if constexpr (requires { in.table_name; }) {
    return in.table_name;
  } else {
    return in.name;
  }
}

void CheckRow(const std::string& row) {
  if (row.empty()) throw Error(Code::kBadKey, "a row key cannot be empty");
}

std::string GetCell(Request& request, const ht::ClientService_get_cell_args& in) {
  const std::shared_ptr<Table> table = OpenTable(request, in.ns, in.table_name);
  CheckRow(in.row);
  const CellBound column = formats::ParseCellBound(in.row, in.column, /*inclusive=*/true);
  if (column.family.empty()) throw Error(Code::kBadCellInterval, "get_cell needs a column family");
  Stream<CellView> cells = table->Scan({.cell_intervals = {{column, column}}, .cell_limit = 1},
                                       {.stop = request.stop()});
  const CellView* const first = cells.Next();
  return first == nullptr ? "" : std::string(first->value);
}

template <class Encoder>
constexpr auto kGetRow = [](Request& request, const auto& in) {
  const std::shared_ptr<Table> table = OpenTable(request, in.ns, TableName(in));
  CheckRow(in.row);
  server::Scanner scanner(
      table->Scan({.row_intervals = {RowInterval::Single(in.row)}, .versions = 1}));
  return WholeReply<Encoder>(scanner, kInsteadOfRow, request.stop());
};

template <class Encoder>
constexpr auto kGetCells = [](Request& request, const auto& in) {
  return WholeReply<Encoder>(*OpenScanner(request, in.ns, TableName(in), in.scan_spec),
                             "a scanner (scanner_open)", request.stop());
};

template <class Encoder>
constexpr auto kNextCells = [](Request& request, const auto& in) {
  Encoder encoder(server::kScanBatchBytes);
  const bool has_ended =
      request.handles()
          .Get<server::Scanner>(in.scanner)
          ->Fetch([&](const CellView& cell) { return encoder.Add(cell); }, request.stop());
  return std::move(encoder).Finish(has_ended);
};

template <class Encoder>
constexpr auto kNextRow = [](Request& request, const auto& in) {
  Encoder encoder(kAnySize);
  ResultBudget budget("scanner_get_cells or a RowCursor");
  std::string row;
  const auto take = [&](const CellView& cell) {
    if (row.empty()) row = cell.row;
    if (cell.row != row) return false;
    budget.Add(cell);
    return encoder.Add(cell);
  };
  const bool has_ended =
      request.handles().Get<server::Scanner>(in.scanner)->Fetch(take, request.stop());
  return std::move(encoder).Finish(has_ended);
};

}  // namespace

void AddReadMethods(Service& service) {
  service.Add(CLIENT_METHOD(get_cell), GetCell);
  service.Add(CLIENT_METHOD(get_row), kGetRow<StructEncoder>);
  service.Add(CLIENT_METHOD(get_row_as_arrays), kGetRow<ArrayEncoder>);
  service.Add(CLIENT_METHOD(get_row_serialized), kGetRow<SerializedEncoder>);
  service.Add(CLIENT_METHOD(get_cells), kGetCells<StructEncoder>);
  service.Add(CLIENT_METHOD(get_cells_as_arrays), kGetCells<ArrayEncoder>);
  service.Add(CLIENT_METHOD(get_cells_serialized), kGetCells<SerializedEncoder>);

  service.Add(CLIENT_METHOD(scanner_open), [](Request& request, const auto& in) {
    return request.handles().Add(OpenScanner(request, in.ns, in.table_name, in.scan_spec));
  });
  service.Add(CLIENT_METHOD(scanner_get_cells), kNextCells<StructEncoder>);
  service.Add(CLIENT_METHOD(scanner_get_cells_as_arrays), kNextCells<ArrayEncoder>);
  service.Add(CLIENT_METHOD(scanner_get_cells_serialized), kNextCells<SerializedEncoder>);
  service.Add(CLIENT_METHOD(scanner_get_row), kNextRow<StructEncoder>);
  service.Add(CLIENT_METHOD(scanner_get_row_as_arrays), kNextRow<ArrayEncoder>);
  service.Add(CLIENT_METHOD(scanner_get_row_serialized), kNextRow<SerializedEncoder>);
  service.Add(CLIENT_METHOD(scanner_close), [](Request& request, const auto& in) {
    request.handles()
        .Get<server::Scanner>(in.scanner)
        ->Kill();  // Another connection may be fetching.
    request.handles().CloseAny(in.scanner);
  });
}

}  // namespace colonnade::thrift
