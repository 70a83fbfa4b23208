#include "thrift/structs.h"

#include "thrift/packed_cells.h"

namespace colonnade::thrift {
namespace {

rpc::Pattern PatternToWire(const Pattern& pattern) {
  rpc::Pattern wire;
  wire.kind = static_cast<rpc::PatternKind::type>(pattern.kind);
  wire.text = pattern.text;
  return wire;
}

Pattern PatternFromWire(const rpc::Pattern& wire) {
  return {EnumFromWire(wire.kind, Pattern::Kind::kAny, Pattern::Kind::kRegex, "pattern"),
          wire.text};
}

rpc::ColumnMatch PredicateToWire(const ColumnPredicate& predicate) {
  rpc::ColumnMatch wire;
  wire.family = predicate.family;
  wire.qualifier = PatternToWire(predicate.qualifier);
  wire.value = PatternToWire(predicate.value);
  return wire;
}

ColumnPredicate PredicateFromWire(const rpc::ColumnMatch& wire) {
  return {wire.family, PatternFromWire(wire.qualifier), PatternFromWire(wire.value)};
}

rpc::Bound BoundToWire(const CellBound& bound) {
  rpc::Bound wire;
  wire.row = bound.row;
  wire.family = bound.family;
  SET_OPTIONAL(wire, qualifier, bound.qualifier);
  wire.inclusive = bound.inclusive;
  return wire;
}

CellBound BoundFromWire(const rpc::Bound& wire) {
  return {wire.row, wire.family, GET_OPTIONAL(wire, qualifier), wire.inclusive};
}

rpc::Bound ColumnBoundToWire(const ColumnBound& bound) {
  return BoundToWire({"", bound.family, bound.qualifier, bound.inclusive});
}

ColumnBound ColumnBoundFromWire(const rpc::Bound& wire) {
  return {wire.family, GET_OPTIONAL(wire, qualifier), wire.inclusive};
}

rpc::Interval CellIntervalToWire(const CellInterval& interval) {
  rpc::Interval wire;
  wire.lower = BoundToWire(interval.start);
  wire.upper = BoundToWire(interval.end);
  return wire;
}

CellInterval CellIntervalFromWire(const rpc::Interval& wire) {
  return {BoundFromWire(wire.lower), BoundFromWire(wire.upper)};
}

rpc::Interval RowIntervalToWire(const RowInterval& interval) {
  return CellIntervalToWire({{.row = interval.start, .inclusive = interval.start_inclusive},
                             {.row = interval.end, .inclusive = interval.end_inclusive}});
}

RowInterval RowIntervalFromWire(const rpc::Interval& wire) {
  return {wire.lower.row, wire.upper.row, wire.lower.inclusive, wire.upper.inclusive};
}

// Copies the fields that have one name and type in ScanSpec and rpc::Scan.
template <class From, class To>
void CopyScanSettings(const From& from, To& to) {
  to.versions = from.versions;
  to.row_regexp = from.row_regexp;
  to.value_regexp = from.value_regexp;
  to.and_predicates = from.and_predicates;
  to.predicates_select_rows = from.predicates_select_rows;
  to.row_offset = from.row_offset;
  to.cell_offset = from.cell_offset;
  to.row_limit = from.row_limit;
  to.cell_limit = from.cell_limit;
  to.cell_limit_per_family = from.cell_limit_per_family;
  to.keys_only = from.keys_only;
  to.return_deletes = from.return_deletes;
  to.scan_and_filter_rows = from.scan_and_filter_rows;
  to.do_not_cache = from.do_not_cache;
  to.reverse = from.reverse;
  to.reverse_rows = from.reverse_rows;
}

// The same for ServerLoad.
template <class From, class To>
void CopyLoad(const From& from, To& to) {
  to.version = from.version;
  to.queries = from.queries;
  to.snapshots = from.snapshots;
  to.memory_budget_bytes = from.memory_budget_bytes;
  to.memory_used_bytes = from.memory_used_bytes;
  to.disk_bytes = from.disk_bytes;
  to.fault = from.fault;
  to.warning = from.warning;
}

}  // namespace

rpc::ColumnMatch ToWire(const ColumnSelector& selector) {
  return PredicateToWire({selector.family, selector.qualifier});
}

ColumnSelector FromWire(const rpc::ColumnMatch& wire) {
  return {wire.family, PatternFromWire(wire.qualifier)};
}

rpc::Scan ToWire(const ScanSpec& spec) {
  rpc::Scan wire;
  wire.row_intervals = ConvertAll(spec.row_intervals, RowIntervalToWire);
  wire.cell_intervals = ConvertAll(spec.cell_intervals, CellIntervalToWire);
  wire.columns = ToWire(spec.columns);
  wire.predicates = ConvertAll(spec.predicates, PredicateToWire);
  SET_OPTIONAL(wire, start_time, spec.start_time);
  SET_OPTIONAL(wire, end_time, spec.end_time);
  CopyScanSettings(spec, wire);
  return wire;
}

ScanSpec FromWire(const rpc::Scan& wire) {
  ScanSpec spec = {.row_intervals = ConvertAll(wire.row_intervals, RowIntervalFromWire),
                   .cell_intervals = ConvertAll(wire.cell_intervals, CellIntervalFromWire),
                   .columns = FromWire(wire.columns),
                   .start_time = GET_OPTIONAL(wire, start_time),
                   .end_time = GET_OPTIONAL(wire, end_time),
                   .predicates = ConvertAll(wire.predicates, PredicateFromWire)};
  CopyScanSettings(wire, spec);
  return spec;
}

rpc::RowSlice ToWire(const RowSlice& slice) {
  rpc::RowSlice wire;
  wire.row = slice.row;
  if (slice.start) wire.__set_lower(ColumnBoundToWire(*slice.start));
  if (slice.end) wire.__set_upper(ColumnBoundToWire(*slice.end));
  wire.columns = ToWire(slice.columns);
  wire.versions = slice.versions;
  wire.reverse = slice.reverse;
  return wire;
}

RowSlice FromWire(const rpc::RowSlice& wire) {
  RowSlice slice = {.row = wire.row,
                    .columns = FromWire(wire.columns),
                    .versions = wire.versions,
                    .reverse = wire.reverse};
  if (wire.__isset.lower) slice.start = ColumnBoundFromWire(wire.lower);
  if (wire.__isset.upper) slice.end = ColumnBoundFromWire(wire.upper);
  return slice;
}

rpc::CellPosition ToWire(const CellPosition& position) {
  rpc::CellPosition wire;
  wire.family = position.family;
  wire.qualifier = position.qualifier;
  wire.timestamp = position.timestamp;
  return wire;
}

CellPosition FromWire(const rpc::CellPosition& wire) {
  return {wire.family, wire.qualifier, wire.timestamp};
}

rpc::RowPage ToWire(const RowPage& page) {
  rpc::RowPage wire;
  wire.cells = PackCells(page.cells);
  if (page.resume_after) wire.__set_resume_after(ToWire(*page.resume_after));
  return wire;
}

RowPage FromWire(const rpc::RowPage& wire) {
  RowPage page;
  for (const CellView& cell : UnpackCells(wire.cells)) page.cells.push_back(cell);
  if (wire.__isset.resume_after) page.resume_after = FromWire(wire.resume_after);
  return page;
}

rpc::Expectation ToWire(const Expectation& expectation) {
  rpc::Expectation wire;
  wire.family = expectation.family;
  wire.qualifier = expectation.qualifier;
  SET_OPTIONAL(wire, value, expectation.value);
  return wire;
}

Expectation FromWire(const rpc::Expectation& wire) {
  return {wire.family, wire.qualifier, GET_OPTIONAL(wire, value)};
}

rpc::Compaction::type ToWire(Compaction kind) { return static_cast<rpc::Compaction::type>(kind); }

Compaction FromWire(rpc::Compaction::type wire) {
  return EnumFromWire(wire, Compaction::kFlush, Compaction::kMajor, "compaction");
}

rpc::IndexKinds::type ToWire(IndexKinds kinds) { return static_cast<rpc::IndexKinds::type>(kinds); }

IndexKinds FromWire(rpc::IndexKinds::type wire) {
  return EnumFromWire(wire, IndexKinds::kValue, IndexKinds::kAll, "index");
}

ht::NamespaceListing ToWire(const NamespaceEntry& entry) {
  ht::NamespaceListing wire;
  wire.name = entry.name;
  wire.is_namespace = entry.is_namespace;
  return wire;
}

NamespaceEntry FromWire(const ht::NamespaceListing& wire) { return {wire.name, wire.is_namespace}; }

ht::TableSplit ToWire(const Split& split) {
  ht::TableSplit wire;
  wire.__set_start_row(split.start_row);
  if (!split.end_row.empty()) wire.__set_end_row(split.end_row);
  wire.__set_location(split.server);
  wire.__set_hostname(split.host);
  return wire;
}

Split FromWire(const ht::TableSplit& wire) {
  return {wire.start_row, wire.end_row, wire.location, wire.hostname};
}

rpc::QueryStatus ToWire(const QueryStatus& query) {
  rpc::QueryStatus wire;
  wire.id = query.id;
  wire.text = query.text;
  wire.owner = query.owner;
  wire.age_ns = query.age.count();
  wire.rows = query.rows;
  return wire;
}

QueryStatus FromWire(const rpc::QueryStatus& wire) {
  return {wire.id, wire.text, std::chrono::nanoseconds(wire.age_ns), wire.rows, wire.owner};
}

rpc::ServerStatus ToWire(const ServerStatus& server) {
  rpc::ServerStatus wire;
  wire.name = server.name;
  wire.host = server.host;
  if (server.load) {
    CopyLoad(*server.load, wire.load);
    wire.load.uptime_ns = server.load->uptime.count();
    wire.__isset.load = true;
  }
  return wire;
}

ServerStatus FromWire(const rpc::ServerStatus& wire) {
  ServerStatus server = {wire.name, wire.host};
  if (wire.__isset.load) {
    server.load = ServerLoad{.uptime = std::chrono::nanoseconds(wire.load.uptime_ns)};
    CopyLoad(wire.load, *server.load);
  }
  return server;
}

rpc::BackupInfo ToWire(const BackupInfo& backup) {
  rpc::BackupInfo wire;
  wire.id = backup.id;
  wire.taken = backup.taken;
  wire.bytes = backup.bytes;
  wire.own_bytes = backup.own_bytes;
  return wire;
}

BackupInfo FromWire(const rpc::BackupInfo& wire) {
  return {wire.id, wire.taken, wire.bytes, wire.own_bytes};
}

rpc::FileReport ToWire(const FileReport& report) {
  rpc::FileReport wire;
  wire.files = report.files;
  wire.bytes = report.bytes;
  wire.faults = report.faults;
  return wire;
}

FileReport FromWire(const rpc::FileReport& wire) { return {wire.files, wire.bytes, wire.faults}; }

}  // namespace colonnade::thrift
