// The methods that read a row and write it, with no other write in between.
#include <fmt/core.h>

#include <map>
#include <utility>
#include <vector>

#include "api/row_store.h"
#include "model/mutation_rules.h"
#include "model/text.h"
#include "protocols/bigtable/cell_block.h"
#include "protocols/bigtable/filter.h"
#include "protocols/bigtable/methods.h"
#include "protocols/bigtable/mutations.h"
#include "protocols/bigtable/names.h"
#include "protocols/bigtable/status.h"
#include "protocols/bigtable/times.h"

namespace colonnade::bigtable {
namespace {

using Rule = v2::ReadModifyWriteRowRequest::Rule;

// Edits a row, provided that the table still has the schema by which the edit was checked.
void EditRow(const Call& call, Table& table, const Schema& schema, std::string_view row,
             absl::FunctionRef<std::vector<Cell>(LockedRow&)> body) try {
  const std::shared_ptr<RowStore> store = table.OpenRowStore();
  if (store->shape().generation() != schema.generation)
    throw Error(Code::kSchemaGenerationMismatch, "the table has just been altered");
  store->EditRow(row, call.request.stop(), body);
} catch (const Error& error) {
  if (error.code() != Code::kLimitExceeded) throw;
  Refuse(error.detail());
}

bool PassesAnyCell(Filter& filter, const Schema& schema, const std::string& key, LockedRow& row) {
  const ByteRange only = ByteRange::Single(key);
  std::optional<ScanSpec> spec = filter.PushInto(schema).ScanOf({&only, 1});
  if (!spec) return false;
  spec->cell_limit_per_family = 0;
  const auto read = [&](Filter::BlockTaker take) {
    CellBlock block(schema);
    bool wants_more = true;
    row.Read(*spec, [&](const CellView& cell) {
      if (block.Add(cell)) return true;
      wants_more = take(block.Finish(), /*is_last=*/false);
      block.Clear();
      return wants_more && block.Add(cell);
    });
    if (wants_more) take(block.Finish(), /*is_last=*/true);
  };
  bool has_passed = false;
  filter.Apply(key, read, [&has_passed](const Match& /*match*/) {
    has_passed = true;
    return false;
  });
  return has_passed;
}

void CheckRule(const Schema& schema, const Rule& rule) {
  if (FamilyToWrite(schema, rule.family_name()).aggregate != Aggregate::kNone) {
    Refuse(fmt::format("the family {} is an aggregate, so it takes add_to_cell and no rule",
                       Quoted(rule.family_name())));
  }
  CheckQualifier(rule.column_qualifier());
  if (rule.rule_case() == Rule::RULE_NOT_SET) Refuse("a rule neither appends nor increments");
}

// Changes the value of a cell. `exists` says whether it has one yet.
void ApplyRule(const Rule& rule, bool exists, Cell& cell) {
  if (rule.has_append_value()) {
    if (cell.value.size() + rule.append_value().size() > kMaxBigtableValueBytes)
      Refuse(fmt::format("the value would have more than {} bytes", kMaxBigtableValueBytes));
    cell.value += rule.append_value();
    return;
  }
  const std::optional<int64_t> number = exists ? DecodeBigEndian(cell.value) : 0;
  if (!number) {
    throw Error(Code::kInvalidOperation,
                fmt::format("an increment needs a value of 8 bytes, and that of {} has {}",
                            Quoted(cell.family + ":" + cell.qualifier), cell.value.size()));
  }
  cell.value = EncodeBigEndian(WrappingSum(*number, rule.increment_amount()));
}

// Returns the last cell of each column that the rules touch, in the order of the table.
std::vector<Cell> ApplyRules(const v2::ReadModifyWriteRowRequest& in, const Schema& schema,
                             LockedRow& row) {
  const Timestamp now = row.DrawTimestamp();
  std::map<std::pair<int32_t, std::string_view>, Cell> columns;
  for (const Rule& rule : in.rules()) {
    const auto [column, is_new] = columns.try_emplace(
        {schema.FindFamily(rule.family_name())->id, rule.column_qualifier()},
        Cell{in.row_key(), rule.family_name(), rule.column_qualifier(), {}, now});
    Cell& cell = column->second;
    bool exists = !is_new;
    if (is_new) {
      row.Read({.row_intervals = {RowInterval::Single(cell.row)},
                .columns = {{cell.family, Pattern::Exact(cell.qualifier)}}},
               [&](const CellView& newest) {
                 exists = true;
                 cell.value = newest.value;
                 cell.timestamp = std::max(now, newest.timestamp);
                 return false;
               });
    }
    ApplyRule(rule, exists, cell);
  }
  std::vector<Cell> cells;
  for (auto& [key, cell] : columns) cells.push_back(std::move(cell));
  return cells;
}

void Describe(std::span<const Cell> cells, v2::Row& row) {
  row.Clear();
  row.set_key(cells.front().row);
  v2::Row::Family* family = nullptr;
  for (const Cell& cell : cells) {
    if (family == nullptr || family->name() != cell.family) {
      family = row.add_families();
      family->set_name(cell.family);
    }
    v2::Row::Column& column = *family->add_columns();
    column.set_qualifier(cell.qualifier);
    v2::Row::Cell& version = *column.add_cells();
    version.set_timestamp_micros(MicrosOf(cell.timestamp));
    version.set_value(cell.value);
  }
}

}  // namespace

void CheckAndMutateRow(const Call& call, const v2::CheckAndMutateRowRequest& in,
                       v2::CheckAndMutateRowResponse& out) {
  const std::shared_ptr<Table> table = call.TableOf(in);
  CheckMutationCount(std::max(in.true_mutations_size(), in.false_mutations_size()));
  Filter predicate(in.predicate_filter(), call.request.stop());
  RetryingSchemaChanges(call, [&] {
    const Schema schema = SchemaForCells(*table);
    Mutations if_true(schema);
    Mutations if_false(schema);
    if_true.Add(in.row_key(), in.true_mutations());
    if_false.Add(in.row_key(), in.false_mutations());
    EditRow(call, *table, schema, in.row_key(), [&](LockedRow& row) {
      out.set_predicate_matched(PassesAnyCell(predicate, schema, in.row_key(), row));
      std::vector<Cell> cells;
      for (const CellView& cell : (out.predicate_matched() ? if_true : if_false).cells())
        cells.push_back(Cell::CopyOf(cell));
      return cells;
    });
  });
}

void ReadModifyWriteRow(const Call& call, const v2::ReadModifyWriteRowRequest& in,
                        v2::ReadModifyWriteRowResponse& out) {
  const std::shared_ptr<Table> table = call.TableOf(in);
  CheckRowKey(in.row_key());
  CheckMutationCount(in.rules_size());
  RetryingSchemaChanges(call, [&] {
    const Schema schema = SchemaForCells(*table);
    for (const Rule& rule : in.rules()) CheckRule(schema, rule);
    EditRow(call, *table, schema, in.row_key(), [&](LockedRow& row) {
      std::vector<Cell> cells = ApplyRules(in, schema, row);
      Describe(cells, *out.mutable_row());
      return cells;
    });
  });
}

}  // namespace colonnade::bigtable
