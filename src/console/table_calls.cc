#include <algorithm>
#include <chrono>
#include <span>

#include "colonnade/hql.h"
#include "colonnade/row_cursor.h"
#include "console/api.h"
#include "formats/pivot.h"
#include "formats/text_rows.h"
#include "hql/run/schema_text.h"
#include "model/path.h"
#include "model/text.h"

namespace colonnade::console {
namespace {

std::shared_ptr<Table> TableOf(Database& database, const Json& request) {
  return database.OpenTable(BytesOfId(request, "table"));
}

// Adds the tables of a namespace, with their sizes.
void ListTables(const std::shared_ptr<Database>& database, const std::string& parent,
                Json& tables) {
  hql::Result sizes =
      hql::Session(database, {.current_namespace = parent}).Execute("SHOW TABLES WITH SIZES");
  formats::TextRows rows(*sizes.rows);
  while (const ResultLine* const row = rows.Next()) {
    const std::string path = JoinPath(parent, *row->fields[0]);
    tables.push_back({{"id", IdOf(path)},
                      {"path", Shown(path)},
                      {"estimated_rows", *ParseInteger(*row->fields[1])},
                      {"bytes", *ParseInteger(*row->fields[2])}});
  }
}

Json Tree(const std::shared_ptr<Database>& database) {
  Json namespaces = Json::array();
  Json tables = Json::array();
  for (std::vector<std::string> pending = {"/"}; !pending.empty();) {
    const std::string parent = std::move(pending.back());
    pending.pop_back();
    bool has_tables = false;
    for (const auto& [name, is_namespace] : database->List(parent)) {
      has_tables |= !is_namespace;
      if (!is_namespace) continue;
      pending.push_back(JoinPath(parent, name));
      namespaces.push_back(Shown(pending.back()));
    }
    // An identity sees the namespaces that lead to its grants, but may not ask for their sizes.
    if (has_tables) ListTables(database, parent, tables);
  }
  return {{"namespaces", std::move(namespaces)}, {"tables", std::move(tables)}};
}

// Returns the families that have not been dropped, in the order of their definition.
std::vector<Family> FamiliesOf(Schema schema) {
  std::erase_if(schema.families, [](const Family& family) { return family.dropped; });
  return std::move(schema.families);
}

Json Describe(Table& table) {
  const Schema schema = table.GetSchema();
  const std::string name = table.Path().substr(1);
  Json columns = Json::array();
  for (const Family& family : FamiliesOf(schema)) {
    columns.push_back({{"name", Shown(family.name)},
                       {"type", TypeName(family.type)},
                       {"key_position", family.key_position},
                       {"not_null", family.not_null},
                       {"is_counter", family.options.counter.value_or(false)},
                       {"max_versions", family.options.max_versions.value_or(0)},
                       {"ttl_seconds", family.options.ttl_seconds.value_or(0)},
                       {"has_gc_rules", !family.gc_rules.empty()},
                       {"is_aggregate", family.aggregate != Aggregate::kNone},
                       {"group", Shown(family.group)},
                       {"has_value_index", family.value_index},
                       {"has_qualifier_index", family.qualifier_index}});
  }
  Json indexes = Json::array();
  for (const IndexDefinition& index : table.Indexes()) {
    indexes.push_back({{"name", Shown(index.name)},
                       {"definition", Shown(hql::IndexToHql(name, index), kFullWidth)}});
  }
  return {{"name", name},
          {"is_typed", schema.is_typed()},
          {"change_stream_seconds", schema.change_stream_seconds},
          {"columns", std::move(columns)},
          {"indexes", std::move(indexes)},
          {"definition", Shown(hql::SchemaToHql(name, schema), 10 * kFullWidth)}};
}

// Returns a page of rows, from the key `start` or from the first, and the key of the row that
// follows. Of each family it has the first few current values, so a row may be of any width.
Json ReadRows(Table& table, const Json& request) {
  constexpr int64_t kRows = 50;
  constexpr int64_t kCellsPerFamily = 4;
  constexpr size_t kWidth = 200;
  ScanSpec spec{.versions = 1, .row_limit = kRows + 1, .cell_limit_per_family = kCellsPerFamily};
  if (request.contains("start")) spec.row_intervals = {{.start = BytesOfId(request, "start")}};
  Json rows = Json::array();
  std::string row;
  for (const CellView& cell : table.Scan(spec)) {
    if (cell.row != row) {
      if (rows.size() == kRows) return {{"rows", std::move(rows)}, {"next", IdOf(cell.row)}};
      row = cell.row;
      rows.push_back({{"id", IdOf(row)}, {"key", Shown(row, kWidth)}, {"cells", Json::array()}});
    }
    rows.back()["cells"].push_back({{"family", Shown(cell.family)},
                                    {"qualifier", Shown(cell.qualifier, kWidth)},
                                    {"value", Shown(cell.value, kWidth)}});
  }
  return {{"rows", std::move(rows)}, {"next", nullptr}};
}

// Returns a page of a row's versions, and the token of the next. The database holds nothing between
// pages. With a `family` it reads only that, from the qualifiers that start with `prefix`.
Json ReadCells(const std::shared_ptr<Table>& table, const Json& request) {
  constexpr size_t kCells = 100;
  RowSlice slice{.row = BytesOfId(request, "row")};
  if (request.contains("family")) {
    const std::string prefix = request.value("prefix", "");
    slice.columns = {{request.at("family"), prefix.empty() ? Pattern() : Pattern::Prefix(prefix)}};
  }
  RowCursor cursor(table, std::move(slice),
                   {.live = true, .page = {kCells + 1}, .token = request.value("start", "")});
  Json cells = Json::array();
  while (cells.size() < kCells && cursor.Peek() != nullptr) {
    const CellView& cell = *cursor.Next();
    cells.push_back({{"family", Shown(cell.family)},
                     {"qualifier", Shown(cell.qualifier)},
                     {"time", TimeText(cell.timestamp)},
                     {"value", Shown(cell.value, kFullWidth)},
                     {"bytes", cell.value.size()}});
  }
  const std::string token = cursor.token();
  return {{"cells", std::move(cells)}, {"next", cursor.Peek() != nullptr ? Json(token) : Json()}};
}

// Pairs the values that a change has found with those that it has left, for its first columns.
Json DescribeChange(const Change& change) {
  constexpr size_t kColumns = 20;
  constexpr size_t kWidth = 200;
  Json columns = Json::array();
  std::vector<std::string> names;
  bool has_more = false;
  for (const auto& [side, cells] :
       {std::pair("after", &change.after), std::pair("before", &change.before)}) {
    for (const Cell& cell : *cells) {
      const std::string name = formats::ColumnName(cell.family, cell.qualifier);
      const size_t at = std::ranges::find(names, name) - names.begin();
      has_more |= at == kColumns;
      if (at == kColumns) continue;
      if (at == names.size()) {
        names.push_back(name);
        columns.push_back({{"name", Shown(name, kWidth)}});
      }
      columns[at][side] = Shown(cell.value, kWidth);
    }
  }
  const bool deletes_row =
      !change.mutations.empty() && change.mutations.back().kind == CellKind::kDeleteRow;
  const char* const kind = change.kind == Change::Kind::kTruncate ? "truncate"
                           : deletes_row                          ? "delete"
                                                                  : "write";
  return {{"kind", kind},
          {"time", TimeText(change.time)},
          {"row", Shown(change.row, kWidth)},
          {"columns", std::move(columns)},
          {"has_more", has_more || (change.kind == Change::Kind::kRow && !change.has_values)}};
}

// Returns the last of the next changes `after` a token, and how many there were. Without a token it
// only returns that of the present.
Json ReadChanges(Table& table, const Json& request) {
  constexpr size_t kShown = 100;
  const ChangePage page = request.contains("after")
                              ? table.ReadChanges({.after = request.at("after"),
                                                   .wait = std::chrono::milliseconds(500)})
                              : ChangePage{.token = table.ChangeToken()};
  Json changes = Json::array();
  for (const Change& change : std::span(page.changes).last(std::min(page.changes.size(), kShown)))
    changes.push_back(DescribeChange(change));
  return {{"changes", std::move(changes)}, {"count", page.changes.size()}, {"token", page.token}};
}

}  // namespace

void AddTableCalls(Api& api) {
  Database& database = *api.database();
  const auto browse = std::make_shared<server::Metrics::Method>(api.metrics(), "browse");
  api.AddGet("tables", [&api] { return Tree(api.database()); });
  api.Add("table",
          [&database](const Json& request) { return Describe(*TableOf(database, request)); });
  api.Add("table/rows", [&database, browse](const Json& request) {
    return Counted(*browse, [&] { return ReadRows(*TableOf(database, request), request); });
  });
  api.Add("table/cells", [&database, browse](const Json& request) {
    return Counted(*browse, [&] { return ReadCells(TableOf(database, request), request); });
  });
  api.Add("table/changes", [&database](const Json& request) {
    return ReadChanges(*TableOf(database, request), request);
  });
}

}  // namespace colonnade::console
