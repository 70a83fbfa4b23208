#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "colonnade/hql.h"
#include "formats/cells/load_options.h"

// The syntax tree. Names are as they were typed, less their quotes.
namespace colonnade::hql {

// Namespaces

struct CreateNamespace {
  std::string name = {};
  bool if_not_exists = false;
};
struct DropNamespace {
  std::string name = {};
  bool if_exists = false;
};
struct Use {
  std::string name = {};
};
struct ShowListing {
  bool tables_only = false;
};
struct ExistsTable {
  std::string table = {};
};

// Tables

inline constexpr std::pair<std::string_view, Aggregate> kAggregateNames[] = {
    {"SUM", Aggregate::kSum}, {"MIN", Aggregate::kMin}, {"MAX", Aggregate::kMax}};
inline constexpr std::pair<std::string_view, Granularity> kGranularityNames[] = {
    {"NANOSECONDS", Granularity::kNanoseconds},
    {"MICROSECONDS", Granularity::kMicroseconds},
    {"MILLISECONDS", Granularity::kMilliseconds}};

struct FamilyDefinition {
  std::string name = {};
  FamilyOptions options = {};
  DataType type = {};
  bool not_null = false;
  std::optional<std::vector<GcRule>> gc_rules = {};
  std::optional<Aggregate> aggregate = {};
};
struct GroupDefinition {
  AccessGroup group = {};
  std::vector<std::string> families = {};
};
struct TermIndexDefinition {
  std::string family = {};
  bool of_qualifiers = false;
};
using Definition = std::variant<FamilyDefinition, GroupDefinition, TermIndexDefinition>;

struct UniqueConstraint {
  std::string name = {};  // Empty unless CONSTRAINT gives one.
  std::vector<std::string> columns = {};
};

struct SchemaFile {
  std::string name = {};
};
struct LikeTable {
  std::string name = {};
};
struct DefinedSchema {
  std::vector<Definition> definitions = {};
  Schema table_options = {};  // It has no families and no groups.
  std::vector<std::string> primary_key = {};
  std::vector<UniqueConstraint> unique = {};
};
struct CreateTable {
  std::string table = {};
  std::variant<DefinedSchema, LikeTable, SchemaFile> schema = {};
  bool if_not_exists = false;
};

struct AddDefinitions {
  std::vector<Definition> definitions = {};
};
struct ModifyDefinitions {
  std::vector<Definition> definitions = {};
  bool resets_other_options = false;  // Of each family, as Hypertable does.
};
struct DropFamily {
  std::string name = {};
};
struct DropTermIndex {
  TermIndexDefinition index = {};
};
struct RenameFamily {
  std::string name = {};
  std::string new_name = {};
};
struct SetChangeStream {
  int32_t seconds = 0;  // With 0 it is off.
};
struct SetDeletionProtection {
  bool is_on = false;
};

using SchemaChange = std::variant<AddDefinitions, ModifyDefinitions, DropFamily, DropTermIndex,
                                  RenameFamily, SetChangeStream, SetDeletionProtection>;

struct AlterTable {
  std::string table = {};
  std::variant<std::vector<SchemaChange>, SchemaFile> change = {};
};

struct RenameTable {
  std::string table = {};
  std::string new_name = {};
};
struct DropTable {
  std::string table = {};
  bool if_exists = false;
};
struct DescribeTable {
  std::string table = {};
  bool with_ids = false;
};
struct ShowCreateTable {
  std::string table = {};
};
struct CreateIndex {
  std::string table = {};
  IndexDefinition index = {};
  bool if_not_exists = false;
};
struct DropIndex {
  std::string name = {};
  std::optional<std::string> table = {};  // Without it, any of the current namespace.
  bool if_exists = false;
};
struct ShowIndices {
  std::string table = {};
};
struct VerifyIndices {
  std::string table = {};
};
struct RebuildIndices {
  std::string table = {};
  IndexKinds kinds = IndexKinds::kAll;
};
struct Compact {
  Compaction kind = Compaction::kMajor;
  std::optional<std::string> table = {};
  bool every_table = false;
};

// Writing

// INSERT and DELETE.
struct Mutate {
  std::string table = {};
  std::vector<Cell> cells = {};
};

struct LoadData {
  formats::LoadOptions options = {};
  std::string file = {};
  std::string destination = {};
  bool into_file = false;  // Otherwise the destination is a table.
};

// Reading

// One test of a WHERE clause.
struct Test {
  enum class Kind : uint8_t { kRows, kCells, kTimes, kRowRegexp, kValueRegexp, kPredicate };

  Kind kind = Kind::kRows;
  // The kind says which of these counts.
  RowInterval rows = {};
  CellInterval cells = {};
  std::optional<Timestamp> start_time = {};
  std::optional<Timestamp> end_time = {};
  std::string regexp = {};
  ColumnPredicate predicate = {};
};

// Tests of one kind, with OR between them.
using AnyTest = std::vector<Test>;

// DUMP TABLE, and a SELECT in Hypertable's grammar. Each is one scan.
struct Select {
  std::string table = {};
  std::vector<AnyTest> where = {};  // With AND between them.
  ScanSpec scan = {};               // The columns and the options.
  // LIMIT 0 in kSql. To a ScanSpec and to Hypertable, that is no limit.
  bool wants_no_rows = false;
  bool is_live = false;  // DUMP TABLE ... LIVE, which may go on from one snapshot to another.
  CellFormat format = {};
  std::optional<std::string> file = {};
};

// Transactions

struct Begin {};
struct Commit {};
struct Rollback {};

// Operating

struct Help {
  std::string topic = {};
};
struct Status {};
struct SetReadOnly {
  bool read_only = false;
};
struct ShowQueries {};
struct KillQuery {
  int64_t id = 0;
};
struct ShowServers {};
struct StopServer {
  std::string name = {};
};
// BALANCE and CLOSE.
struct DoNothing {};

using Statement =
    std::variant<CreateNamespace, DropNamespace, Use, ShowListing, ExistsTable, CreateTable,
                 AlterTable, RenameTable, DropTable, DescribeTable, ShowCreateTable, CreateIndex,
                 DropIndex, ShowIndices, VerifyIndices, RebuildIndices, Compact, Mutate, LoadData,
                 Select, Begin, Commit, Rollback, Help, Status, SetReadOnly, ShowQueries, KillQuery,
                 ShowServers, StopServer, DoNothing>;

}  // namespace colonnade::hql
