#include "sql/run/statements.h"

#include <fmt/core.h>
#include <algorithm>
#include <set>
#include "model/text.h"
#include "query/cast.h"
#include "query/evaluate.h"
#include "sql/bind/from.h"

namespace colonnade::sql {
namespace {

std::vector<Name> NamesOf(std::span<const SetClause> set) {
  std::vector<Name> names;
  for (const SetClause& clause : set) names.push_back(clause.column);
  return names;
}

}  // namespace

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

Targets::Targets(std::span<const Name> names, const TableShape& shape, const Binder& binder)
    : shape_(shape) {
  std::set<std::pair<size_t, std::string>> named;
  for (const Name& name : names) {
    const size_t position = PositionOf(name, shape, binder);
    if (!named.emplace(position, name.qualifier).second)
      binder.Fail(Code::kInvalidArgument, name.source,
                  fmt::format("the column {} is named twice", Quoted(name.text)));
    Add(position, name.qualifier, binder, name.source);
  }
}

Targets::Targets(const TableShape& shape, const Binder& binder, std::string_view at)
    : shape_(shape) {
  for (size_t position = 0; position < shape.columns().size(); ++position) {
    if (!shape.has_generated_key() || position != shape.key().front())
      Add(position, {}, binder, at);
  }
}

void Targets::Add(size_t position, const std::string& qualifier, const Binder& binder,
                  std::string_view at) {
  const Family& family = shape_.columns()[position];
  if (family.field != CellType()) {
    binder.Fail(Code::kInvalidOperation, at,
                fmt::format("{} is a field of an object store, which alone can write it",
                            Quoted(family.name)));
  }
  if (!qualifier.empty() && family.key_position != 0)
    binder.Fail(Code::kInvalidArgument, at, "a key has no qualifiers");
  places_.push_back(qualifier.empty() ? position : width());
  if (!qualifier.empty()) qualified_.emplace_back(position, qualifier);
}

DataType Targets::TypeAt(size_t place) const {
  const size_t unqualified = shape_.columns().size();
  return place < unqualified ? shape_.TypeOf(place).type
                             : shape_.TypeOf(qualified_[place - unqualified].first, {}).type;
}

query::ExprPtr Targets::ValueFor(size_t place, query::ExprPtr value, const Binder& binder,
                                 std::string_view at) const {
  const DataType type = TypeAt(place);
  if (value->type == type) return value;
  // An untyped column takes a number as it was spelled.
  if (type == DataType() && value->is_constant() && !value->name.empty())
    return query::Constant(type, Datum::OfBytes(value->name));
  const size_t unqualified = shape_.columns().size();
  const Family& column =
      shape_.columns()[place < unqualified ? place : qualified_[place - unqualified].first];
  return binder.At(at, [&] {
    return query::Cast(std::move(value), type, query::CastMode::kImplicit,
                       "the column " + Quoted(column.name));
  });
}

void Targets::Put(RowTransaction& txn, std::string_view key, std::span<const Datum> row,
                  std::span<const size_t> columns) const {
  txn.Put(key, row.first(shape_.columns().size()), columns);
  for (size_t place = shape_.columns().size(); const auto& [position, qualifier] : qualified_)
    txn.PutQualified(key, position, qualifier, row[place++]);
}

Error RepeatedKey(const TableShape& shape, std::string_view key) {
  return {Code::kConstraintViolation, fmt::format("there is a row with the primary key {} already",
                                                  Quoted(shape.TextOfKey(key)))};
}

RowUpdate::RowUpdate(std::span<const SetClause> set, query::ExprPtr where, const ExprBinder& in,
                     const TableShape& shape)
    : targets_(NamesOf(set), shape, in.scope.binder()), where_(std::move(where)) {
  for (size_t at = 0; at < set.size(); ++at) {
    const size_t place = targets_.places()[at];
    if (!shape.is_typed() && place == 0) {
      in.scope.binder().Fail(Code::kNotImplemented, set[at].column.source,
                             "a row of families cannot change its key, since its versions and "
                             "qualifiers would be left behind");
    }
    values_.push_back(targets_.ValueFor(place, in.BindValue(set[at].value), in.scope.binder(),
                                        set[at].value.source));
    if (place < shape.columns().size()) columns_.push_back(place);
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

void RowUpdate::Load(const query::TableSource& source, std::string_view key,
                     std::span<const Datum> row, RowTransaction* txn,
                     const query::Context& context) {
  batch_.columns.resize(context.slots);
  for (const auto& [slot, column] : source.columns()) {
    const bool is_in_row =
        column.kind == StoredColumn::Kind::kValue && column.qualifier.text.empty();
    batch_.columns[slot].assign(1, is_in_row ? row[column.position]
                                   : column.kind == StoredColumn::Kind::kRowKey
                                       ? Datum::OfBytes(key)
                                   : txn != nullptr ? txn->GetStored(key, column)
                                                    : Datum());
  }
}

std::optional<std::vector<Datum>> RowUpdate::Apply(std::span<const Datum> row,
                                                   query::Context& context, Arena& arena) {
  batch_.arena.Clear();
  if (where_ && !query::Evaluate(*where_, batch_, context).front().boolean()) return std::nullopt;
  std::vector<Datum> updated(row.begin(), row.end());
  updated.resize(targets_.width());
  for (size_t at = 0; at < values_.size(); ++at)
    updated[targets_.places()[at]] = query::Evaluate(*values_[at], batch_, context).front();
  for (size_t at = 0; at < updated.size(); ++at)
    updated[at] = CopyTo(arena, targets_.TypeAt(at).kind, updated[at]);
  return updated;
}

}  // namespace colonnade::sql
