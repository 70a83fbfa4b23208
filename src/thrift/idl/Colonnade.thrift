// What Hypertable's API lacks. ColonnadeService carries the library's interfaces one to one, and
// include/colonnade/ states their contracts: db_* is Database, txn_* is Transaction, tbl_* is
// Table, and writer_* is Writer. Keys are any bytes. Fields and methods may be added, and never change.

include "Client.thrift"
include "Hql.thrift"

namespace cpp colonnade.rpc
namespace java colonnade.rpc
namespace perl Colonnade.Rpc
namespace php Colonnade_Rpc
namespace py colonnade_rpc
namespace rb Colonnade.Rpc

// A table, snapshot, transaction, scan, writer or tracked query. 0 is none.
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
  4: Handle transaction  // The one through which it was opened.
}

// As in data_type.h.
struct DataType {
  1: i8 kind
  2: i8 precision
  3: i8 scale
}

struct GcRule {
  1: i32 keep
  2: i64 age_microseconds
}

// What a family has beside Hypertable's definition of it.
struct FamilyExtras {
  1: DataType type
  2: bool not_null
  3: i32 key_position
  4: DataType field_type
  5: i8 field_encoding
  6: list<GcRule> gc_rules
  7: i8 aggregate
  8: binary annotation
  9: i32 id_epoch
}

struct OrderedSchema {
  1: Client.Schema settings  // Without its two maps.
  2: list<Client.ColumnFamilySpec> families
  3: list<Client.AccessGroupSpec> groups
  4: list<FamilyExtras> extras  // One for each family, or none.
  5: bool is_of_families
  6: i32 change_stream_seconds
  7: i8 granularity
  8: bool deletion_protection
  9: list<binary> split_rows
  10: i32 id_epoch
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
  21: bool predicates_select_rows
  22: bool reverse_rows
}

struct Column {
  1: binary family
  2: binary qualifier
}

enum Side {
  LEFT = 0
  RIGHT = 1
}

struct Literal {
  1: binary text
  2: bool is_number
  3: i8 type  // Of a parameter in SQL, as TypeKind in data_type.h numbers it.
}

enum ConditionKind {
  ALL_OF = 0
  ANY_OF = 1
  NEGATION = 2
  COLUMN = 3
  ROW = 4
}

enum Comparison {
  EXISTS = 0
  ONE_OF = 1
  NOT_EQUAL = 2
  LESS = 3
  LESS_OR_EQUAL = 4
  GREATER = 5
  GREATER_OR_EQUAL = 6
  STARTS_WITH = 7
  ENDS_WITH = 8
  MATCHES = 9
}

struct ConditionNode {
  1: ConditionKind kind
  2: i32 operands
  3: Side side
  4: ColumnMatch column
  5: Comparison comparison
  6: list<Literal> literals
}

// A tree, each node followed by its operands. Every row meets the empty list.
typedef list<ConditionNode> Condition

enum TermKind {
  VALUE = 0
  ROW = 1
  COUNT_ROWS = 2
  COUNT = 3
  SUM = 4
  MIN = 5
  MAX = 6
  AVERAGE = 7
}

struct Term {
  1: TermKind kind
  2: Column column
  3: Side side
}

struct SortKey {
  1: Term term
  2: bool numeric
  3: bool descending
  4: bool from_end
}

enum JoinKind {
  INNER = 0
  LEFT = 1
  RIGHT = 2
  FULL = 3
  CROSS = 4
}

struct TableJoin {
  1: JoinKind kind
  2: TableRef table
  3: optional Column left
  4: optional Column right
}

struct RowQuery {
  1: list<ColumnMatch> columns
  2: list<Term> fields
  3: optional TableJoin join
  4: Condition where
  5: list<Term> group_by
  6: list<SortKey> order_by
  7: i64 offset
  8: i64 limit
  9: optional binary after
  10: optional binary before
  11: optional i64 start_time
  12: optional i64 end_time
  13: i32 versions
  14: i64 cell_offset
  15: i64 cell_limit
  16: i64 cell_limit_per_family
  17: bool keys_only
  18: bool do_not_cache
}

struct ReadCounters {
  1: i64 seeks
  2: i64 entries
  3: i64 rows_fetched
}

struct QuerySummary {
  1: optional string next_page
  2: optional string previous_page
  3: ReadCounters counters
}

struct ScanPage {
  1: PackedCells cells
  2: bool is_last
  3: Handle scan  // In the first page, unless it is the last and no rewind was asked for.
  4: optional QuerySummary summary  // In the last page of a row query.
}

struct ResultColumn {
  1: binary name
  2: DataType type
}

struct Heading {
  1: ColumnMatch columns
  2: DataType type
}

struct SqlReply {
  1: bool is_declined
  2: optional i64 changed_rows
  // Of a query: its first cells. If it has `columns`, the value of each cell is a batch of rows, as
  // Serialize() in model/types.h writes them.
  3: list<ResultColumn> columns
  4: optional ScanPage page
  5: optional list<Heading> headings
  6: binary table
}

struct HqlPage {
  1: Hql.HqlResult result
  2: optional QuerySummary summary  // Of a row query.
}

struct IndexedColumn {
  1: Column column
  2: bool numeric
}

struct IndexDefinition {
  1: binary name
  2: list<IndexedColumn> columns
  3: list<SortKey> order_by
  4: list<Column> included
  5: bool suffix
  6: bool is_unique
}

struct IndexFault {
  1: binary index
  2: binary row
  3: bool missing
}

struct IndexReport {
  1: i64 fault_count
  2: list<IndexFault> faults
}

struct IndexRead {
  1: binary name
  2: Condition where
  3: bool backward
  4: binary start  // A key to seek, or empty for the first entry.
  5: bool skip_start
  6: i32 max_entries
}

struct IndexEntry {
  1: binary key
  2: binary row
  3: PackedCells copies
}

// The entries are in the order in which they were read.
struct IndexBatch {
  1: list<SortKey> order
  2: list<IndexEntry> entries
  3: bool more
  4: ReadCounters counters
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

struct Change {
  1: i8 kind  // As Change::Kind in changes.h numbers it.
  2: i64 time
  3: i64 transaction
  4: binary row
  5: PackedCells mutations
  6: PackedCells before
  7: PackedCells after
  8: bool has_values
  9: optional OrderedSchema schema
  10: string token
}

struct ChangePage {
  1: list<Change> changes
  2: string token
}

enum Compaction {
  FLUSH = 0
  RECLAIM = 1
  MAJOR = 2
}

enum IndexKinds {
  VALUE = 1
  QUALIFIER = 2
  ALL = 3
}

struct QueryStatus {
  1: i64 id
  2: binary text
  3: i64 age_ns
  4: i64 rows
  5: binary owner
}

struct ServerLoad {
  1: string version
  2: i64 uptime_ns
  3: i64 queries
  4: i64 snapshots
  5: i64 memory_budget_bytes
  6: i64 memory_used_bytes
  7: i64 disk_bytes
  8: string fault
  9: string warning
}

struct ServerStatus {
  1: string name
  2: string host
  3: optional ServerLoad load
}

struct BackupInfo {
  1: i64 id
  2: i64 taken
  3: i64 bytes
  4: i64 own_bytes
}

struct FileReport {
  1: i64 files
  2: i64 bytes
  3: list<string> faults
}

// To stop a call that is running, close its connection.
service ColonnadeService extends Hql.HqlService {
  // From now on this connection shares its handles only with those from its address that have
  // joined under the same name. The handles end with the last of them.
  void session_join(1: string name) throws (1: Client.ClientException e)
  // Ends a handle of any kind, if it is still open. A writer flushes.
  void handle_close(1: Handle handle) throws (1: Client.ClientException e)

  // As hql_query, with a value for each "?" of the statement, and with the page tokens.
  HqlPage hql_query_page(1: i64 ns, 2: string command, 3: list<Literal> parameters)
      throws (1: Client.ClientException e)

  // Runs a query or a change of rows. It declines an INSERT whose values are cells. `local_times`
  // says what the strings that TIMESTAMP is compared with mean in the client's time zone.
  SqlReply sql_execute(1: binary current_namespace, 2: binary statement, 3: list<Literal> parameters,
                       4: map<binary, i64> local_times, 5: Handle transaction)
      throws (1: Client.ClientException e)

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
  // The directory is the server's, beneath its --file-root.
  BackupInfo db_backup(1: binary directory, 2: i32 keep) throws (1: Client.ClientException e)
  FileReport db_verify_files() throws (1: Client.ClientException e)
  Handle db_track_query(1: binary text) throws (1: Client.ClientException e)
  // Adds to the progress of tracked queries, and returns those of them that have been killed.
  list<Handle> db_report_queries(1: map<Handle, i64> new_rows) throws (1: Client.ClientException e)
  list<QueryStatus> db_queries() throws (1: Client.ClientException e)
  void db_kill_query(1: i64 id) throws (1: Client.ClientException e)
  list<ServerStatus> db_servers() throws (1: Client.ClientException e)
  // What /metrics has, in Prometheus's text format. It needs the admin grant on "/".
  string db_metrics() throws (1: Client.ClientException e)

  // To close a transaction's handle rolls it back. A commit closes it, whatever comes of that.
  Handle db_begin() throws (1: Client.ClientException e)
  void txn_commit(1: Handle transaction) throws (1: Client.ClientException e)
  TableRef txn_create_table(1: Handle transaction, 2: binary path, 3: OrderedSchema schema)
      throws (1: Client.ClientException e)
  TableRef txn_open_table(1: Handle transaction, 2: binary path)
      throws (1: Client.ClientException e)
  void txn_drop_table(1: Handle transaction, 2: binary path) throws (1: Client.ClientException e)
  Handle txn_take_snapshot(1: Handle transaction) throws (1: Client.ClientException e)

  string tbl_id(1: TableRef table) throws (1: Client.ClientException e)
  binary tbl_path(1: TableRef table) throws (1: Client.ClientException e)
  OrderedSchema tbl_get_schema(1: TableRef table) throws (1: Client.ClientException e)
  void tbl_alter(1: TableRef table, 2: OrderedSchema schema) throws (1: Client.ClientException e)
  void tbl_rebuild_indexes(1: TableRef table, 2: IndexKinds kinds = IndexKinds.ALL)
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

  // Returns the value of a column's first version, as a list of one or none.
  list<binary> tbl_get(1: TableRef table, 2: binary row, 3: binary family, 4: binary qualifier,
      5: Handle snapshot) throws (1: Client.ClientException e)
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

  // These two go on with scan_next. A line comes as the value of a cell: each field is its length
  // in 4 bytes, little-endian, and its bytes, and the length FFFFFFFF is a missing field.
  ScanPage tbl_select(1: TableRef table, 2: RowQuery query, 3: Handle snapshot,
      4: bool listed = true) throws (1: Client.ClientException e)
  ScanPage tbl_select_lines(1: TableRef table, 2: RowQuery query, 3: Handle snapshot,
      4: bool listed = true) throws (1: Client.ClientException e)
  list<binary> tbl_explain(1: TableRef table, 2: RowQuery query, 3: Handle snapshot)
      throws (1: Client.ClientException e)

  // Waits for a second at most, whatever it is asked.
  ChangePage tbl_read_changes(1: TableRef table, 2: string after, 3: i32 wait_ms,
      4: bool with_schemas) throws (1: Client.ClientException e)
  string tbl_change_token(1: TableRef table, 2: Handle snapshot)
      throws (1: Client.ClientException e)

  void tbl_create_index(1: TableRef table, 2: IndexDefinition index)
      throws (1: Client.ClientException e)
  void tbl_drop_index(1: TableRef table, 2: binary name) throws (1: Client.ClientException e)
  list<IndexDefinition> tbl_indexes(1: TableRef table) throws (1: Client.ClientException e)
  IndexReport tbl_verify_indexes(1: TableRef table) throws (1: Client.ClientException e)
  // May return fewer entries than it is asked for, but not none while there are more.
  IndexBatch tbl_read_index(1: TableRef table, 2: IndexRead request, 3: Handle snapshot)
      throws (1: Client.ClientException e)
}
