#include <fmt/core.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <charconv>
#include <chrono>

#include "calls.h"
#include "colonnade/cell_batch.h"
#include "colonnade/row_cursor.h"

namespace colonnade::python {
namespace {

using nb::literals::operator""_a;
using MaybeBytes = std::optional<nb::bytes>;
// Row, family, qualifier, value, timestamp and the number of a CellKind.
using Mutations = std::vector<
    std::tuple<nb::bytes, nb::bytes, nb::bytes, nb::bytes, std::optional<Timestamp>, uint8_t>>;
// A family, and perhaps one qualifier.
using Selector = std::pair<nb::bytes, MaybeBytes>;
// Its first and last rows, and whether each belongs to it.
using Interval = std::tuple<nb::bytes, nb::bytes, bool, bool>;

std::string TextOf(const nb::bytes& bytes) { return std::string(ViewOf(bytes)); }

std::optional<std::string> TextOf(const MaybeBytes& bytes) {
  return bytes ? std::optional(TextOf(*bytes)) : std::nullopt;
}

// They view the mutations.
std::vector<CellView> CellsOf(const Mutations& mutations) {
  std::vector<CellView> cells;
  for (const auto& [row, family, qualifier, value, timestamp, kind] : mutations) {
    cells.push_back({ViewOf(row), ViewOf(family), ViewOf(qualifier), ViewOf(value),
                     timestamp.value_or(kAutoTimestamp), CellKind{kind}});
  }
  return cells;
}

nb::bytes ColumnOf(const CellView& cell) {
  if (cell.qualifier.empty()) return BytesOf(cell.family);
  return BytesOf(std::string(cell.family).append(":").append(cell.qualifier));
}

nb::tuple TupleOf(const CellView& cell) {
  return nb::make_tuple(BytesOf(cell.row), ColumnOf(cell), BytesOf(cell.value), cell.timestamp);
}

std::vector<ColumnSelector> SelectorsOf(const std::vector<Selector>& columns) {
  std::vector<ColumnSelector> selectors;
  for (const auto& [family, qualifier] : columns) {
    selectors.push_back(
        {TextOf(family), qualifier ? Pattern::Exact(TextOf(*qualifier)) : Pattern()});
  }
  return selectors;
}

HeldAlone<Stream<CellView>> Scan(const Held<Table>& held, const std::vector<Interval>& intervals,
                                 const MaybeBytes& prefix, const std::vector<Selector>& columns,
                                 std::optional<Timestamp> before, int32_t versions, int64_t limit,
                                 bool reverse) {
  ScanSpec spec{.columns = SelectorsOf(columns),
                .end_time = before,
                .versions = versions,
                .row_limit = limit,
                .reverse = reverse};
  for (const auto& [start, end, has_start, has_end] : intervals) {
    spec.row_intervals.push_back({TextOf(start), TextOf(end), has_start, has_end});
  }
  if (prefix) spec.row_intervals.push_back(RowInterval::Prefix(TextOf(*prefix)));
  const std::stop_source stop;
  return HoldAlone(
      Unlocked([&, table = held.get()] { return table->Scan(spec, {.stop = stop.get_token()}); }),
      stop);
}

// Adds the cells that need no waiting, and returns whether those were the last.
bool TakeLoaded(Stream<CellView>& stream, CellBatch& cells) {
  BatchIterator<CellView>& source = stream.source();
  while (source.MoveNext()) cells.push_back(source.Current());
  return source.AllLoaded();
}

// Returns some cells, and none only at the end. A short read is loaded already, and needs no
// thread.
nb::list NextCells(const HeldAlone<Stream<CellView>>& held) {
  const auto scan = held.get();
  CellBatch cells;
  const auto take_loaded = [&cells](Stream<CellView>& stream) {
    return TakeLoaded(stream, cells) || !cells.empty();
  };
  const auto wait_and_take = [&](Stream<CellView>& stream) {
    const CellView* const first = stream.Next();
    if (first != nullptr) cells.push_back(*first);
    return first == nullptr || take_loaded(stream);
  };
  if (!Unlocked([&] { return scan->With(take_loaded); })) {
    Interruptibly(scan->stop, [&] { return scan->With(wait_and_take); });
  }
  nb::list tuples;
  for (const CellView& cell : cells) tuples.append(TupleOf(cell));
  return tuples;
}

// Returns a row's current values by their columns. Only a wide row needs another thread.
nb::dict ReadRow(const Held<Table>& held, const nb::bytes& row,
                 const std::vector<Selector>& columns) {
  const ScanSpec spec{.row_intervals = {RowInterval::Single(TextOf(row))},
                      .columns = SelectorsOf(columns),
                      .versions = 1};
  const std::stop_source stop;
  CellBatch cells;
  std::optional<Stream<CellView>> rest;
  Unlocked([&, table = held.get()] {
    if (TakeLoaded(rest.emplace(table->Scan(spec, {.stop = stop.get_token()})), cells))
      rest.reset();
  });
  if (rest) {
    Interruptibly(stop, [&] {
      for (const CellView& cell : *rest) cells.push_back(cell);
    });
  }
  nb::dict values;
  for (const CellView& cell : cells) values[ColumnOf(cell)] = BytesOf(cell.value);
  return values;
}

HeldAlone<RowCursor> OpenCursor(const Held<Table>& held, const nb::bytes& row,
                                const std::vector<Selector>& columns,
                                const std::optional<Selector>& prefix,
                                const std::optional<Selector>& start,
                                const std::optional<Selector>& stop, bool reverse, bool live,
                                const std::string& token) {
  RowSlice slice{
      .row = TextOf(row), .columns = SelectorsOf(columns), .versions = 1, .reverse = reverse};
  if (prefix) {
    slice.columns.push_back(
        {TextOf(prefix->first), Pattern::Prefix(TextOf(prefix->second).value_or(""))});
  }
  if (start) slice.start = {TextOf(start->first), TextOf(start->second)};
  if (stop) slice.end = {TextOf(stop->first), TextOf(stop->second), /*inclusive=*/false};
  return HoldAlone(Unlocked(
      [&, table = held.get()] { return RowCursor(table, slice, {.live = live, .token = token}); }));
}

std::optional<nb::tuple> NextOfCursor(const HeldAlone<RowCursor>& held) {
  const std::optional<Cell> cell = Unlocked([cursor = held.get()] {
    return cursor->With([](RowCursor& it) {
      const CellView* const next = it.Next();
      return next != nullptr ? std::optional(Cell::CopyOf(*next)) : std::nullopt;
    });
  });
  return cell ? std::optional(TupleOf(cell->view())) : std::nullopt;
}

bool CheckAndWrite(const Held<Table>& held, const nb::bytes& row,
                   const std::vector<std::tuple<nb::bytes, nb::bytes, MaybeBytes>>& columns,
                   const Mutations& mutations) {
  std::vector<Expectation> expected;
  for (const auto& [family, qualifier, value] : columns) {
    expected.push_back({TextOf(family), TextOf(qualifier), TextOf(value)});
  }
  return Unlocked([&, key = ViewOf(row), cells = CellsOf(mutations), table = held.get()] {
    return table->CheckAndMutate(key, expected, cells);
  });
}

nb::dict Families(const Held<Table>& held) {
  const Schema schema = Unlocked([table = held.get()] { return table->GetSchema(); });
  nb::dict families;
  for (const Family& family : schema.families) {
    if (family.dropped) continue;
    nb::dict options;
    options["max_versions"] = family.options.max_versions.value_or(0);
    options["time_to_live"] = family.options.ttl_seconds.value_or(0);
    options["counter"] = family.options.counter.value_or(false);
    families[BytesOf(family.name)] = options;
  }
  return families;
}

// Returns the two highest numbers that are row keys in plain decimal, or -1 in place of each that
// is missing. Such keys do not sort as their numbers do, so it looks at all that start with a
// digit.
std::pair<int64_t, int64_t> HighestRowNumbers(const Held<Table>& held) {
  const std::stop_source stop;
  return Interruptibly(stop, [&, table = held.get()] {
    std::pair<int64_t, int64_t> highest(-1, -1);
    const ScanSpec spec{
        .row_intervals = {{"0", ":"}}, .cell_limit_per_family = 1, .keys_only = true};
    for (const CellView& cell : table->Scan(spec, {.stop = stop.get_token()})) {
      int64_t number = -1;  // It stays so if the key starts with no number that fits.
      std::from_chars(cell.row.data(), cell.row.data() + cell.row.size(), number);
      if (number <= highest.second || number == highest.first) continue;
      if (std::to_string(number) != cell.row) continue;
      highest = {std::max(number, highest.first), std::min(number, highest.first)};
    }
    return highest;
  });
}

nb::list Splits(const Held<Table>& held) {
  nb::list splits;
  for (const Split& split : Unlocked([table = held.get()] { return table->Splits(); })) {
    splits.append(
        nb::make_tuple(BytesOf(split.start_row), BytesOf(split.end_row), BytesOf(split.host)));
  }
  return splits;
}

nb::list TuplesOf(const std::vector<Cell>& cells) {
  nb::list tuples;
  for (const Cell& cell : cells) tuples.append(TupleOf(cell.view()));
  return tuples;
}

// Returns the changes, each as `_Change` in _native.pyi, and the token that follows them.
nb::tuple ReadChanges(const Held<Table>& held, const std::string& after,
                      std::optional<int64_t> wait_ms) {
  const std::stop_source stop;
  ChangeOptions options{.after = after, .wait = std::nullopt, .stop = stop.get_token()};
  if (wait_ms) options.wait = std::chrono::milliseconds(*wait_ms);
  const ChangePage page =
      Interruptibly(stop, [&, table = held.get()] { return table->ReadChanges(options); });
  nb::list changes;
  for (const Change& change : page.changes) {
    nb::list kinds;
    for (const Cell& mutation : change.mutations) kinds.append(static_cast<int>(mutation.kind));
    const auto values = [&change](const std::vector<Cell>& cells) -> nb::object {
      if (change.kind == Change::Kind::kRow && change.has_values) return TuplesOf(cells);
      return nb::none();
    };
    changes.append(nb::make_tuple(BytesOf(change.row), values(change.before), values(change.after),
                                  TuplesOf(change.mutations), kinds, change.time,
                                  change.transaction, change.token));
  }
  return nb::make_tuple(changes, page.token);
}

void Compact(const Held<Table>& held, bool is_major) {
  const std::stop_source stop;
  Interruptibly(stop, [&, table = held.get()] {
    table->Compact(is_major ? Compaction::kMajor : Compaction::kReclaim, stop.get_token());
  });
}

template <auto kCall, class Result>
Result OnPath(const Held<Database>& held, const std::string& path) {
  return Result(
      Unlocked([&, database = held.get()] { return std::invoke(kCall, database, path); }));
}

// As `Definition` in _families.py.
using FamilyDefinition = std::tuple<nb::bytes, std::optional<int32_t>, std::optional<int32_t>, bool,
                                    std::optional<std::string>, std::optional<std::string>, bool>;

void CreateTable(const Held<Database>& held, const std::string& path,
                 const std::vector<FamilyDefinition>& families) {
  Schema schema;
  for (const auto& [name, versions, seconds, is_counter, compressor, bloom_filter, in_memory] :
       families) {
    schema.families.push_back({TextOf(name), {versions, seconds}});
    if (is_counter) schema.families.back().options.counter = true;
    GroupOptions storage{.compressor = compressor, .bloom_filter = bloom_filter};
    if (in_memory) storage.in_memory = true;
    if (storage == GroupOptions()) continue;
    schema.families.back().group = TextOf(name);
    schema.groups.push_back({TextOf(name), storage});
  }
  Unlocked([&, database = held.get()] { database->CreateTable(path, schema); });
}

std::vector<std::string> Tables(const Held<Database>& held, const std::string& path) {
  std::vector<std::string> names;
  for (const auto& entry : OnPath<&Database::List, std::vector<NamespaceEntry>>(held, path)) {
    if (!entry.is_namespace) names.push_back(entry.name);
  }
  return names;
}

using HeldWriter = HeldAlone<std::unique_ptr<Writer>>;

// The cells are those of many calls in Python, so a bad row must not take the later ones with it.
// Throws the error of the first.
void WriteRows(Writer& writer, std::span<const CellView> cells) {
  std::exception_ptr refusal;
  while (!cells.empty()) {
    const auto end = std::ranges::find_if(
        cells, [row = cells.front().row](const CellView& cell) { return cell.row != row; });
    try {
      writer.Write({cells.begin(), end});
    } catch (const Error& error) {
      const bool is_bad_row = error.code() == Code::kBadKey || error.code() == Code::kBadValue ||
                              error.code() == Code::kLimitExceeded;
      if (!is_bad_row) throw;
      if (!refusal) refusal = std::current_exception();
    }
    cells = {end, cells.end()};
  }
  if (refusal) std::rethrow_exception(refusal);
}

template <class Work>
void WithWriter(const HeldWriter& held, Work work) {
  Unlocked([&, writer = held.get()] { writer->With([&](const auto& it) { work(*it); }); });
}

// Returns the name and the type of each of the key's columns, of which a table of families has
// none.
std::vector<std::pair<std::string, TypeKind>> PrimaryKey(const Held<Table>& held) {
  Schema schema = Unlocked([table = held.get()] { return table->GetSchema(); });
  std::ranges::sort(schema.families, {}, &Family::key_position);
  std::vector<std::pair<std::string, TypeKind>> columns;
  for (const Family& column : schema.families) {
    if (column.key_position != 0) columns.emplace_back(column.name, column.type.kind);
  }
  return columns;
}

// Its name, its type with a precision and a scale, and its place in the key or 0.
using TypedColumn = std::tuple<std::string, TypeKind, uint8_t, uint8_t, int32_t>;

// Returns the columns or the families that SQL's "*" stands for, each with whether it is NOT NULL.
std::vector<std::pair<TypedColumn, bool>> Columns(const Held<Table>& held) {
  std::vector<std::pair<TypedColumn, bool>> columns;
  for (const Family& column :
       Unlocked([table = held.get()] { return table->GetSchema(); }).families) {
    if (column.dropped || (column.name == kGeneratedKey && column.key_position != 0)) continue;
    DataType type = column.type == DataType() ? column.field.type : column.type;
    if (column.options.counter.value_or(false)) type = {TypeKind::kInteger};
    if (type == DataType()) type = {TypeKind::kText};
    columns.emplace_back(
        TypedColumn(column.name, type.kind, type.precision, type.scale, column.key_position),
        column.not_null || column.key_position != 0);
  }
  return columns;
}

// Its name, its columns, and whether it is unique.
using NamedIndex = std::tuple<std::string, std::vector<std::string>, bool>;

std::vector<NamedIndex> Indexes(const Held<Table>& held) {
  std::vector<NamedIndex> indexes;
  for (const IndexDefinition& index : Unlocked([table = held.get()] { return table->Indexes(); })) {
    std::vector<std::string> names;
    for (const IndexedColumn& indexed : index.columns) {
      const auto& [family, qualifier] = indexed.column;
      names.push_back(qualifier.empty() ? family : fmt::format("{}:{}", family, qualifier));
    }
    indexes.emplace_back(index.name, std::move(names), index.unique);
  }
  return indexes;
}

void CreateTypedTable(const Held<Database>& held, const std::string& path,
                      const std::vector<TypedColumn>& columns) {
  Schema schema;
  for (const auto& [name, kind, precision, scale, place] : columns)
    schema.families.push_back(
        {.name = name, .type = {kind, precision, scale}, .key_position = place});
  Unlocked([&, database = held.get()] { database->CreateTable(path, schema); });
}

}  // namespace

void DefineTables(nb::module_& module, DatabaseClass& database) {
  HeldAlone<Stream<CellView>>::Define(module, "Scan").def("next", NextCells);
  HeldAlone<RowCursor>::Define(module, "Cursor")
      .def("next", NextOfCursor)
      .def("token", [](const HeldAlone<RowCursor>& held) {
        return Unlocked(
            [cursor = held.get()] { return cursor->With(std::mem_fn(&RowCursor::token)); });
      });
  HeldWriter::Define(module, "Writer")
      .def("write",
           [](const HeldWriter& held, const Mutations& mutations) {
             WithWriter(held,
                        [cells = CellsOf(mutations)](Writer& writer) { WriteRows(writer, cells); });
           })
      .def("flush", [](const HeldWriter& held) { WithWriter(held, std::mem_fn(&Writer::Flush)); });
  Held<Table>::Define(module, "Table")
      .def("primary_key", PrimaryKey)
      .def("columns", Columns)
      .def("indexes", Indexes)
      .def("families", Families)
      .def("highest_row_numbers", HighestRowNumbers)
      .def("path",
           [](const Held<Table>& held) {
             return Unlocked([table = held.get()] { return table->Path(); });
           })
      .def("read_changes", ReadChanges, "after"_a, "wait_ms"_a.none())
      .def("change_token",
           [](const Held<Table>& held) {
             return Unlocked([table = held.get()] { return table->ChangeToken(); });
           })
      .def("row", ReadRow)
      .def("splits", Splits)
      .def("compact", Compact)
      .def("write",
           [](const Held<Table>& held, const Mutations& mutations) {
             Unlocked([cells = CellsOf(mutations), table = held.get()] { table->Write(cells); });
           })
      .def("check_and_write", CheckAndWrite)
      .def("writer",
           [](const Held<Table>& held) {
             return HoldAlone(Unlocked([table = held.get()] { return table->NewWriter(); }));
           })
      .def("scan", Scan, "intervals"_a, "prefix"_a.none(), "columns"_a, "before"_a.none(),
           "versions"_a, "limit"_a, "reverse"_a)
      .def("cursor", OpenCursor, "row"_a, "columns"_a, "prefix"_a.none(), "start"_a.none(),
           "stop"_a.none(), "reverse"_a, "live"_a, "token"_a);
  database.def("table", OnPath<&Database::OpenTable, Held<Table>>)
      .def("table_exists", OnPath<&Database::TableExists, bool>)
      .def("drop_table", OnPath<&Database::DropTable, void>)
      .def("create_typed_table", CreateTypedTable)
      .def("create_table", CreateTable)
      .def("tables", Tables);
}

}  // namespace colonnade::python
