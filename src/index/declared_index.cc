#include "index/declared_index.h"

#include <fmt/core.h>

#include <algorithm>
#include "colonnade/error.h"
#include "model/gc_rules.h"
#include "model/query_text.h"
#include "model/text.h"
#include "model/types.h"

namespace colonnade {
namespace {

[[noreturn]] void Refuse(Code code, const IndexDefinition& index, std::string_view problem) {
  throw Error(code, fmt::format("the index {} {}", Quoted(index.name), problem));
}

}  // namespace

IndexDefinition DefineIndex(IndexDefinition index, const Schema& schema) {
  if (index.name.empty()) throw Error(Code::kInvalidArgument, "an index needs a name");
  const std::vector<ColumnName*> columns = ColumnsOf(index);
  if (columns.size() > kMaxIndexColumns) {
    Refuse(Code::kLimitExceeded, index, fmt::format("has over {} columns", kMaxIndexColumns));
  }
  for (const ColumnName* column : columns) {
    if (schema.FindFamily(column->family) != nullptr) continue;
    Refuse(Code::kUnknownFamily, index,
           "names the unknown column family " + Quoted(column->family));
  }
  const auto holds_numbers = [&](const ColumnName& column, bool says_numeric) {
    const Family& family = *schema.FindFamily(column.family);
    if (family.type == DataType()) {
      const bool is_field_of_numbers = column.qualifier.empty() && IsStoredAsNumber(family.field);
      return says_numeric || is_field_of_numbers || family.options.counter.value_or(false);
    }
    if (says_numeric && !IsNumeric(family.type.kind)) {
      Refuse(
          Code::kInvalidArgument, index,
          fmt::format("says NUMERIC of {}, which is {}", Quoted(family.name), family.type.Name()));
    }
    return IsNumeric(family.type.kind);
  };
  for (IndexedColumn& indexed : index.columns)
    indexed.numeric = holds_numbers(indexed.column, indexed.numeric);
  for (SortKey& key : index.order_by) {
    const bool is_row = key.term.kind == Term::Kind::kRow;
    if (key.term.is_total() || key.term.side != Side::kLeft || key.from_end ||
        (is_row && (key.numeric || &key != &index.order_by.back()))) {
      Refuse(Code::kInvalidArgument, index, "can be sorted only by columns, and last by ROW");
    }
    key.numeric = !is_row && holds_numbers(key.term.column, key.numeric);
  }
  if (index.suffix && (index.columns.size() != 1 || index.columns[0].numeric ||
                       !index.order_by.empty() || !index.include.empty())) {
    Refuse(Code::kInvalidArgument, index,
           "is of suffixes, so it has one column of text and no more");
  }
  const auto is_qualified = [](const IndexedColumn& indexed) {
    return !indexed.column.qualifier.empty();
  };
  if (index.unique && (!schema.is_typed() || index.columns.empty() || index.suffix ||
                       std::ranges::any_of(index.columns, is_qualified))) {
    Refuse(Code::kInvalidArgument, index,
           "is unique, so it needs columns of a typed table, without qualifiers");
  }
  CheckExpiry(index, schema);
  return index;
}

bool DeclaredIndex::ReadsUntypedNumbers(const Schema& schema) const {
  return std::ranges::any_of(KeyOf(definition), [&schema](const SortKey& key) {
    if (!key.numeric) return false;
    const Family& family = *schema.FindFamily(key.term.column.family);
    return family.type == DataType() && !family.options.counter.value_or(false);
  });
}

void CheckExpiry(const IndexDefinition& index, const Schema& schema) {
  for (const ColumnName* column : ColumnsOf(index)) {
    const Family& family = *schema.FindFamily(column->family);
    const bool is_first = !index.columns.empty() && *column == index.columns.front().column;
    if (TtlOf(family) == 0 || (is_first && !family.options.oldest_first.value_or(false))) {
      continue;
    }
    Refuse(Code::kIncompatibleOptions, index,
           fmt::format("cannot follow the expiry of {}: only its first column may have a TTL, and "
                       "not with TIME_ORDER DESC",
                       ToText(*column)));
  }
}

Order KeyOf(const IndexDefinition& index) {
  Order key;
  for (const IndexedColumn& indexed : index.columns) {
    key.push_back(
        {.term = {.column = indexed.column}, .numeric = indexed.numeric, .from_end = index.suffix});
  }
  for (const SortKey& sorted : EndingWithRow(index.order_by)) key.push_back(sorted);
  return key;
}

}  // namespace colonnade
