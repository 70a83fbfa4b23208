#include "protocols/hypertable/scan_specs.h"

#include "formats/column_text.h"
#include "hypertable/scans.h"
#include "model/scan_rules.h"
#include "protocols/hypertable/namespaces.h"
#include "thrift/fields.h"

namespace colonnade::thrift {
namespace {

RowInterval RowsOf(const ht::RowInterval& wire) {
  return {wire.__isset.start_row ? wire.start_row : wire.start_row_binary,
          wire.__isset.end_row ? wire.end_row : wire.end_row_binary, wire.start_inclusive,
          wire.end_inclusive};
}

CellInterval CellsOf(const ht::CellInterval& wire) {
  return {formats::ParseCellBound(wire.start_row, wire.start_column, wire.start_inclusive),
          formats::ParseCellBound(wire.end_row, wire.end_column, wire.end_inclusive)};
}

// The lowest of the three bits counts.
Pattern PatternOf(int32_t bits, const std::string& text) {
  using Operation = ht::ColumnPredicateOperation;
  if ((bits & Operation::EXACT_MATCH) != 0) return Pattern::Exact(text);
  if ((bits & Operation::PREFIX_MATCH) != 0) return Pattern::Prefix(text);
  if ((bits & Operation::REGEX_MATCH) != 0) return Pattern::Regex(text);
  return {};
}

ColumnPredicate PredicateOf(const ht::ColumnPredicate& wire) {
  constexpr int kQualifierShift = 8;
  return {wire.column_family, PatternOf(wire.operation >> kQualifierShift, wire.column_qualifier),
          PatternOf(wire.operation, wire.value)};
}

ScanSpec SpecOf(const ht::ScanSpec& wire) {
  return {.row_intervals = ConvertAll(wire.row_intervals, RowsOf),
          .cell_intervals = ConvertAll(wire.cell_intervals, CellsOf),
          .columns = ConvertAll(wire.columns, formats::ParseColumnSelector),
          .start_time = GET_OPTIONAL(wire, start_time),
          .end_time = GET_OPTIONAL(wire, end_time),
          .versions = wire.versions,
          .row_regexp = wire.row_regexp,
          .value_regexp = wire.value_regexp,
          .predicates = ConvertAll(wire.column_predicates, PredicateOf),
          .and_predicates = wire.and_column_predicates,
          .row_offset = wire.row_offset,
          .cell_offset = wire.cell_offset,
          .row_limit = wire.row_limit,
          .cell_limit = wire.cell_limit,
          .cell_limit_per_family = wire.cell_limit_per_family,
          .keys_only = wire.keys_only,
          .return_deletes = wire.return_deletes,
          .scan_and_filter_rows = wire.scan_and_filter_rows,
          .do_not_cache = wire.do_not_cache};
}

}  // namespace

std::shared_ptr<server::Scanner> OpenScanner(const server::Request& request, int64_t ns,
                                             std::string_view table_name,
                                             const ht::ScanSpec& wire) {
  const std::string path = TablePath(request, ns, table_name);
  const std::shared_ptr<Table> table = request.database().OpenTable(path);
  ScanSpec spec = SpecOf(wire);
  CheckScanShape(spec);
  spec = hypertable::LowerScan(std::move(spec), *table);
  try {
    return server::StartScanner(request.session(), "scan of " + path, {},
                                [&](const ReadOptions& options) {
                                  return Selection(table->Scan(spec, options).Release(), nullptr);
                                });
  } catch (const Error&) {
    return std::make_shared<server::Scanner>(std::current_exception());
  }
}

}  // namespace colonnade::thrift
