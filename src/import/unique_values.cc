#include "import/unique_values.h"

#include <absl/hash/hash.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/failure.h"
#include "model/text.h"
#include "sql/run/run.h"

namespace colonnade::import {
namespace {

KeyHash HashOf(std::string_view key) {
  return {absl::Hash<std::string_view>()(key), std::hash<std::string_view>()(key)};
}

std::string SqlName(const std::string& name) {
  return '"' + absl::StrReplaceAll(name, {{"\"", "\"\""}}) + '"';
}

}  // namespace

UniqueValues::UniqueValues(Database& database, Table& table, const TableShape& shape)
    : database_(database),
      shape_(shape),
      path_(table.Path()),
      is_empty_(table.Scan({.cell_limit = 1}).Next() == nullptr) {
  std::vector<std::string> key;
  for (const size_t at : shape.key()) key.push_back(SqlName(shape.columns()[at].name));
  for (const IndexDefinition& definition : table.Indexes()) {
    if (!definition.unique) continue;
    Index& index = indexes_.emplace_back(Index{definition.name});
    std::vector<std::string> tests;
    for (const IndexedColumn& indexed : definition.columns) {
      index.columns.push_back(shape.Find(indexed.column.family).value());
      tests.push_back(SqlName(indexed.column.family) + " = ?");
    }
    index.query =
        fmt::format("SELECT {} FROM ? WHERE {}", fmt::join(key, ", "), fmt::join(tests, " AND "));
  }
}

void UniqueValues::Check(std::span<const Datum> row, int64_t line) {
  for (Index& index : indexes_) {
    if (std::ranges::any_of(index.columns, [row](size_t at) { return row[at].is_null(); }))
      continue;
    const std::string key = shape_.has_generated_key() ? "" : shape_.EncodeKey(row);
    std::string value;
    for (const size_t at : index.columns)
      AppendOrderedKey(shape_.columns()[at].type.kind, row[at], value);
    const KeyHash holder = key.empty() ? KeyHash(line, 0) : HashOf(key);
    const bool repeats = index.holders.try_emplace(HashOf(value), holder).first->second != holder;
    if (!repeats && (is_empty_ || !IsHeldByAnother(index, row, key))) continue;
    io::FailAtLine(line, fmt::format("{} has the same value, which the unique index {} forbids",
                                     repeats ? "an earlier record" : "a row of the table",
                                     Quoted(index.name)));
  }
}

bool UniqueValues::IsHeldByAnother(const Index& index, std::span<const Datum> row,
                                   const std::string& key) {
  std::vector<Literal> parameters = {path_};
  for (const size_t at : index.columns) {
    const DataType type = shape_.columns()[at].type;
    parameters.push_back(Literal::Typed(type.kind, row[at].Text(type)));
  }
  hql::Result found = sql::Run(database_, {index.query, parameters}).value();
  const RowBatch* const batch = found.rows->batches.Next();
  if (batch == nullptr) return false;
  std::vector<Datum> stored(row.size());
  for (size_t part = 0; part < shape_.key().size(); ++part)
    stored[shape_.key()[part]] = batch->columns[part].front();
  return shape_.EncodeKey(stored) != key;
}

}  // namespace colonnade::import
