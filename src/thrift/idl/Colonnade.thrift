// What Hypertable's API lacks. ColonnadeService carries the library's interfaces one to one, and
// include/colonnade/ states their contracts: db_* is Database, tbl_* is Table, writer_* is Writer.
// Keys are any bytes. Fields and methods may be added, and never change.

include "Client.thrift"
include "Hql.thrift"

namespace cpp colonnade.rpc
namespace java colonnade.rpc
namespace perl Colonnade.Rpc
namespace php Colonnade_Rpc
namespace py colonnade_rpc
namespace rb Colonnade.Rpc

// A table, snapshot, scan, writer or tracked query. 0 is none.
typedef i64 Handle

// Cells one after another, each as below, with little-endian integers. Where the row or the
// family is that of the cell before, its length is FFFFFFFF and its bytes are left out.
//
//   kind:1  timestamp:8  revision:8  four lengths:4 each  row  family  qualifier  value
typedef binary PackedCells

// If the handle has ended with a connection or a server, the table at `path` stands in for it,
// provided that it has this id.
struct TableRef {
  1: Handle handle
  2: binary path
  3: string id
}

struct OrderedSchema {
  1: Client.Schema settings  // Without its two maps.
  2: list<Client.ColumnFamilySpec> families
  3: list<Client.AccessGroupSpec> groups
}

enum PatternKind {
  ANY = 0
  EXACT = 1
  PREFIX = 2
  REGEX = 3
}

struct Pattern {
  1: PatternKind kind
  2: binary text
}

// In a list of columns, `value` is ignored.
struct ColumnMatch {
  1: binary family
  2: Pattern qualifier
  3: Pattern value
}

// A row interval uses only `row` and `inclusive`, and a row slice all but `row`.
struct Bound {
  1: binary row
  2: binary family
  3: optional binary qualifier
  4: bool inclusive = true
}

struct Interval {
  1: Bound lower
  2: Bound upper
}

struct Scan {
  1: list<Interval> row_intervals
  2: list<Interval> cell_intervals
  3: list<ColumnMatch> columns
  4: optional i64 start_time
  5: optional i64 end_time
  6: i32 versions
  7: binary row_regexp
  8: binary value_regexp
  9: list<ColumnMatch> predicates
  10: bool and_predicates
  11: i64 row_offset
  12: i64 cell_offset
  13: i64 row_limit
  14: i64 cell_limit
  15: i64 cell_limit_per_family
  16: bool keys_only
  17: bool return_deletes
  18: bool scan_and_filter_rows
  19: bool do_not_cache
  20: bool reverse
}

struct ScanPage {
  1: PackedCells cells
  2: bool is_last
  3: Handle scan  // In the first page, unless it is the last and no rewind was asked for.
}

struct RowSlice {
  1: binary row
  2: optional Bound lower
  3: optional Bound upper
  4: list<ColumnMatch> columns
  5: i32 versions
  6: bool reverse
}

struct CellPosition {
  1: binary family
  2: binary qualifier
  3: i64 timestamp
}

struct PageRequest {
  1: RowSlice slice
  2: optional CellPosition after
  3: i64 max_cells
  4: i64 max_bytes
}

struct RowPage {
  1: PackedCells cells
  2: optional CellPosition resume_after
}

struct Expectation {
  1: binary family
  2: binary qualifier
  3: optional binary value
}

enum Compaction {
  FLUSH = 0
  RECLAIM = 1
  MAJOR = 2
}

enum IndexKinds {
  VALUE = 1
  QUALIFIER = 2
  BOTH = 3
}

struct QueryStatus {
  1: i64 id
  2: binary text
  3: i64 age_ns
  4: i64 rows
}

struct ServerLoad {
  1: string version
  2: i64 uptime_ns
  3: i64 queries
  4: i64 snapshots
  5: i64 memory_budget_bytes
  6: i64 memory_used_bytes
  7: i64 disk_bytes
}

struct ServerStatus {
  1: string name
  2: string host
  3: optional ServerLoad load
}

// To stop a call that is running, close its connection.
service ColonnadeService extends Hql.HqlService {
  // From now on this connection shares its handles only with those from its address that have
  // joined under the same name. The handles end with the last of them.
  void session_join(1: string name) throws (1: Client.ClientException e)
  // Ends a handle of any kind, if it is still open. A writer flushes.
  void handle_close(1: Handle handle) throws (1: Client.ClientException e)

  // Namespaces are created, tested and dropped with the methods of ClientService.
  list<Client.NamespaceListing> db_list(1: binary path) throws (1: Client.ClientException e)
  TableRef db_create_table(1: binary path, 2: OrderedSchema schema)
      throws (1: Client.ClientException e)
  TableRef db_open_table(1: binary path) throws (1: Client.ClientException e)
  void db_drop_table(1: binary path) throws (1: Client.ClientException e)
  void db_rename_table(1: binary path, 2: binary new_path) throws (1: Client.ClientException e)
  bool db_table_exists(1: binary path) throws (1: Client.ClientException e)
  Handle db_take_snapshot() throws (1: Client.ClientException e)
  void db_set_read_only(1: bool read_only) throws (1: Client.ClientException e)
  Handle db_track_query(1: binary text) throws (1: Client.ClientException e)
  // Adds to the progress of tracked queries, and returns those of them that have been killed.
  list<Handle> db_report_queries(1: map<Handle, i64> new_rows) throws (1: Client.ClientException e)
  list<QueryStatus> db_queries() throws (1: Client.ClientException e)
  void db_kill_query(1: i64 id) throws (1: Client.ClientException e)
  list<ServerStatus> db_servers() throws (1: Client.ClientException e)

  string tbl_id(1: TableRef table) throws (1: Client.ClientException e)
  OrderedSchema tbl_get_schema(1: TableRef table) throws (1: Client.ClientException e)
  void tbl_alter(1: TableRef table, 2: OrderedSchema schema) throws (1: Client.ClientException e)
  void tbl_rebuild_indexes(1: TableRef table, 2: IndexKinds kinds = IndexKinds.BOTH)
      throws (1: Client.ClientException e)
  void tbl_compact(1: TableRef table, 2: Compaction kind = Compaction.MAJOR)
      throws (1: Client.ClientException e)
  list<Client.TableSplit> tbl_splits(1: TableRef table) throws (1: Client.ClientException e)

  void tbl_write(1: TableRef table, 2: PackedCells cells) throws (1: Client.ClientException e)
  bool tbl_check_and_mutate(1: TableRef table, 2: binary row, 3: list<Expectation> expected,
      4: PackedCells mutations) throws (1: Client.ClientException e)
  Handle tbl_new_writer(1: TableRef table, 2: bool sync_automatic_flushes = true)
      throws (1: Client.ClientException e)
  // The cells name their families as the schema of `generation` does. If that is no longer the
  // table's, returns false and takes none of them.
  bool writer_write(1: Handle writer, 2: PackedCells cells, 3: i64 generation)
      throws (1: Client.ClientException e)
  void writer_flush(1: Handle writer) throws (1: Client.ClientException e)
  void writer_discard(1: Handle writer) throws (1: Client.ClientException e)

  // Returns at once, with the cells that are at hand. `listed` shows the scan among the queries.
  ScanPage tbl_scan(1: TableRef table, 2: Scan scan, 3: Handle snapshot, 4: bool will_rewind,
      5: bool listed = true) throws (1: Client.ClientException e)
  // Waits for at least one cell, or the end.
  ScanPage scan_next(1: Handle scan) throws (1: Client.ClientException e)
  void scan_rewind(1: Handle scan) throws (1: Client.ClientException e)
  i64 tbl_count_rows(1: TableRef table, 2: Scan scan, 3: Handle snapshot)
      throws (1: Client.ClientException e)
  RowPage tbl_read_page(1: TableRef table, 2: PageRequest request, 3: Handle snapshot)
      throws (1: Client.ClientException e)
}
