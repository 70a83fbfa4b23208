#include "sql/run/statements.h"

#include <fmt/core.h>
#include <algorithm>
#include "model/text.h"
#include "query/cast.h"
#include "query/evaluate.h"
#include "sql/bind/names.h"

namespace colonnade::sql {

bool BatchMeter::Add(size_t bytes) {
  constexpr size_t kRowsPerBatch = 1000;
  ++rows_;
  bytes_ += bytes;
  if (!in_batches_) {
    if (rows_ > limits_.rows || bytes_ > limits_.bytes) throw TooLargeForOneTransaction(limits_);
    return false;
  }
  if (rows_ < kRowsPerBatch && bytes_ < limits_.bytes / 8) return false;
  rows_ = 0;
  bytes_ = 0;
  return true;
}

std::vector<size_t> PositionsOf(std::span<const Name> names, const TableShape& shape,
                                const Binder& binder) {
  std::vector<std::string> known;
  for (const Family& column : shape.columns()) known.push_back(column.name);
  std::vector<size_t> positions;
  for (const Name& name : names) {
    const std::vector<size_t> found = Matching(known, name.text);
    if (found.size() != 1)
      binder.Fail(
          Code::kUnknownFamily, name.source,
          fmt::format("there is no column {}{}", Quoted(name.text), Suggestion(known, name.text)));
    if (std::ranges::count(positions, found.front()) != 0)
      binder.Fail(Code::kInvalidArgument, name.source,
                  fmt::format("the column {} is named twice", Quoted(name.text)));
    positions.push_back(found.front());
  }
  return positions;
}

query::ExprPtr ForColumn(query::ExprPtr value, const TableShape& shape, size_t position,
                         const Binder& binder, std::string_view at) {
  const Family& column = shape.columns()[position];
  if (value->type == column.type) return value;
  return binder.At(at, [&] {
    return query::Cast(std::move(value), column.type, query::CastMode::kImplicit,
                       "the column " + Quoted(column.name));
  });
}

Error RepeatedKey(const TableShape& shape, std::string_view key) {
  return {Code::kConstraintViolation, fmt::format("there is a row with the primary key {} already",
                                                  Quoted(shape.TextOfKey(key)))};
}

RowUpdate::RowUpdate(std::span<const SetClause> set, query::ExprPtr where, const ExprBinder& in,
                     const TableShape& shape)
    : shape_(shape), where_(std::move(where)) {
  std::vector<Name> names;
  for (const SetClause& clause : set) names.push_back(clause.column);
  const Binder& binder = in.scope.binder();
  columns_ = PositionsOf(names, shape, binder);
  for (size_t at = 0; at < set.size(); ++at) {
    values_.push_back(
        ForColumn(in.BindValue(set[at].value), shape, columns_[at], binder, set[at].value.source));
  }
  const int32_t ttl = shape.columns()[shape.key().front()].options.ttl_seconds.value_or(0);
  for (size_t position = 0; ttl != 0 && position < shape.columns().size(); ++position) {
    if (shape.columns()[position].options.ttl_seconds == ttl &&
        std::ranges::count(columns_, position) == 0)
      columns_.push_back(position);
  }
}

void RowUpdate::Prepare(query::Context& context) const {
  if (where_) query::RunSubqueries(*where_, context);
  for (const query::ExprPtr& value : values_) query::RunSubqueries(*value, context);
}

void RowUpdate::Load(const query::TableSource& source, std::span<const Datum> row,
                     const query::Context& context) {
  batch_.columns.resize(context.slots);
  for (size_t at = 0; at < source.slots.size(); ++at)
    batch_.columns[source.slots[at]].assign(1, row[source.columns[at]]);
}

std::optional<std::vector<Datum>> RowUpdate::Apply(std::span<const Datum> row,
                                                   query::Context& context, Arena& arena) {
  batch_.arena.Clear();
  if (where_ && !query::Evaluate(*where_, batch_, context).front().boolean()) return std::nullopt;
  std::vector<Datum> updated(row.begin(), row.end());
  for (size_t at = 0; at < values_.size(); ++at)
    updated[columns_[at]] = query::Evaluate(*values_[at], batch_, context).front();
  for (size_t at = 0; at < updated.size(); ++at)
    updated[at] = CopyTo(arena, shape_.columns()[at].type.kind, updated[at]);
  return updated;
}

}  // namespace colonnade::sql
