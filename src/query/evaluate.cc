#include "query/evaluate.h"

#include <fmt/core.h>
#include <algorithm>
#include <numeric>
#include "exec/task.h"
#include "query/plan.h"

namespace colonnade::query {
namespace {

using enum Expr::Kind;
using Vector = std::vector<Datum>;
using Rows = std::span<const uint32_t>;

bool Holds(Comparison comparison, int order) {
  switch (comparison) {
    case Comparison::kNotEqual:
      return order != 0;
    case Comparison::kLess:
      return order < 0;
    case Comparison::kLessOrEqual:
      return order <= 0;
    case Comparison::kGreater:
      return order > 0;
    case Comparison::kGreaterOrEqual:
      return order >= 0;
    default:
      return order == 0;
  }
}

ValueSet RunSubquery(const Expr& expr, Context& context) {
  const auto& [plan, column] = *expr.subquery;
  ValueSet set(expr.kind == kIn ? expr.arguments[0]->type.kind : column.type.kind);
  const OperatorPtr input = plan->Open(context);
  size_t rows = 0;
  for (RowBatch batch; input->Next(batch);) {
    rows += batch.size;
    if (expr.kind == kScalar && rows > 1) {
      throw Error(Code::kBadValue, "a subquery that stands for one value has more than one row");
    }
    for (const Datum& value : batch.columns[column.slot]) set.Add(column.type.kind, value);
    if (expr.kind == kExists) break;
    if (set.bytes() <= context.workspace.memory_bytes) continue;
    set.Seal();
    if (set.bytes() > context.workspace.memory_bytes / 2 && expr.kind == kIn) {
      throw Error(
          Code::kLimitExceeded,
          fmt::format("the different values of a subquery after IN take over {} KiB: use a join, "
                      "or more memory",
                      context.workspace.memory_bytes >> 11));
    }
  }
  set.Seal();
  return set;
}

const ValueSet& ResultOf(const Expr& expr, Context& context) {
  const auto known = context.subqueries.find(expr.subquery.get());
  if (known != context.subqueries.end()) return known->second;
  return context.subqueries.emplace(expr.subquery.get(), RunSubquery(expr, context)).first->second;
}

// Evaluates expressions for some rows of one batch. Each result has a value for each of those rows.
class Evaluator {
 public:
  Evaluator(RowBatch& batch, Context& context) : batch_(batch), context_(context) {}

  Vector Of(const Expr& expr, Rows rows) {
    if (rows.empty()) return {};
    switch (expr.kind) {
      case kConstant:
        return Vector(rows.size(), expr.constant);
      case kColumn:
        return Gather(batch_.columns[expr.slot], rows);
      case kCall:
        return OfCall(expr, rows);
      case kCompare:
        return OfComparison(expr, rows);
      case kAnd:
      case kOr:
        return OfConnective(expr, rows);
      case kNot:
        return Map(expr, rows, [](const Datum& truth) {
          return truth.is_null() ? truth : Datum::OfBoolean(!truth.boolean());
        });
      case kIsNull:
        return Map(expr, rows,
                   [](const Datum& value) { return Datum::OfBoolean(value.is_null()); });
      case kCase:
        return OfCase(expr, rows);
      case kCoalesce:
        return OfCoalesce(expr, rows);
      case kIn:
        return Map(expr, rows,
                   [&set = expr.set ? *expr.set : ResultOf(expr, context_)](const Datum& probe) {
                     return set.Contains(probe);
                   });
      case kScalar: {
        const Vector& values = ResultOf(expr, context_).values();
        return Vector(rows.size(), values.empty() ? Datum() : values.front());
      }
      case kExists:
        // NULL is in an empty set for certain not, and in any other perhaps.
        return Vector(rows.size(),
                      Datum::OfBoolean(ResultOf(expr, context_).Contains({}).is_null()));
    }
    return {};
  }

 private:
  // The rows whose result is not decided yet, each with its place in the result.
  struct Undecided {
    explicit Undecided(Rows all) : rows(all.begin(), all.end()), places(all.size()) {
      std::iota(places.begin(), places.end(), 0);
    }

    // Drops each row for which `decide(index in rows, place)` returns true.
    template <class Decide>
    void Settle(Decide decide) {
      size_t kept = 0;
      for (size_t at = 0; at < rows.size(); ++at) {
        if (decide(at, places[at])) continue;
        rows[kept] = rows[at];
        places[kept++] = places[at];
      }
      rows.resize(kept);
      places.resize(kept);
    }

    std::vector<uint32_t> rows;
    std::vector<uint32_t> places;
  };

  static Vector Gather(const Vector& column, Rows rows) {
    if (rows.size() == column.size()) return column;
    Vector values;
    values.reserve(rows.size());
    for (const uint32_t row : rows) values.push_back(column[row]);
    return values;
  }

  // Applies `function` to each value of the one argument.
  template <class Function>
  Vector Map(const Expr& expr, Rows rows, Function function) {
    Vector values = Of(*expr.arguments[0], rows);
    for (Datum& value : values) value = function(value);
    return values;
  }

  Vector OfCall(const Expr& expr, Rows rows) {
    std::vector<Vector> columns;
    for (const ExprPtr& argument : expr.arguments) columns.push_back(Of(*argument, rows));
    Vector results(rows.size());
    Vector arguments(columns.size());
    for (size_t row = 0; row < rows.size(); ++row) {
      for (size_t at = 0; at < columns.size(); ++at) arguments[at] = columns[at][row];
      if (std::ranges::none_of(arguments, &Datum::is_null))
        results[row] = expr.function(arguments.data(), batch_.arena);
      if (batch_.arena.bytes() > 4 * kMaxValueBytes) {
        throw Error(Code::kLimitExceeded,
                    "the strings that are computed for one batch of rows take over 1 GiB");
      }
    }
    return results;
  }

  Vector OfComparison(const Expr& expr, Rows rows) {
    const Comparator compare =
        ComparatorOf(expr.arguments[0]->type.kind, expr.arguments[1]->type.kind);
    Vector left = Of(*expr.arguments[0], rows);
    const Vector right = Of(*expr.arguments[1], rows);
    for (size_t at = 0; at < left.size(); ++at) {
      const bool is_unknown = left[at].is_null() || right[at].is_null();
      left[at] = is_unknown
                     ? Datum()
                     : Datum::OfBoolean(Holds(expr.comparison, compare(left[at], right[at])));
    }
    return left;
  }

  // One true operand decides an OR, and one false operand an AND. Failing that, a NULL makes it
  // NULL.
  Vector OfConnective(const Expr& expr, Rows rows) {
    const bool decisive = expr.kind == kOr;
    Vector results(rows.size(), Datum::OfBoolean(!decisive));
    Undecided undecided(rows);
    for (const ExprPtr& operand : expr.arguments) {
      ThrowIfStopped(context_.read.stop);
      const Vector truths = Of(*operand, undecided.rows);
      undecided.Settle([&](size_t at, size_t place) {
        const bool decides = !truths[at].is_null() && truths[at].boolean() == decisive;
        if (decides || truths[at].is_null()) results[place] = truths[at];
        return decides;
      });
    }
    return results;
  }

  Vector OfCase(const Expr& expr, Rows rows) {
    Vector results(rows.size());
    const auto take = [&](const Expr& result, const Undecided& chosen) {
      const Vector values = Of(result, chosen.rows);
      for (size_t at = 0; at < values.size(); ++at) results[chosen.places[at]] = values[at];
    };
    Undecided undecided(rows);
    for (size_t when = 0; when + 1 < expr.arguments.size(); when += 2) {
      const Vector truths = Of(*expr.arguments[when], undecided.rows);
      Undecided chosen = undecided;
      chosen.Settle([&](size_t at, size_t /*place*/) { return !truths[at].boolean(); });
      undecided.Settle([&](size_t at, size_t /*place*/) { return truths[at].boolean(); });
      take(*expr.arguments[when + 1], chosen);
    }
    take(*expr.arguments.back(), undecided);
    return results;
  }

  Vector OfCoalesce(const Expr& expr, Rows rows) {
    Vector results(rows.size());
    Undecided undecided(rows);
    for (const ExprPtr& argument : expr.arguments) {
      const Vector values = Of(*argument, undecided.rows);
      undecided.Settle([&](size_t at, size_t place) {
        results[place] = values[at];
        return !values[at].is_null();
      });
    }
    return results;
  }

  RowBatch& batch_;
  Context& context_;
};

std::vector<uint32_t> EveryRow(const RowBatch& batch) {
  std::vector<uint32_t> rows(batch.size);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace

Vector Evaluate(const Expr& expr, RowBatch& batch, Context& context) {
  return Evaluator(batch, context).Of(expr, EveryRow(batch));
}

std::vector<uint32_t> SelectRows(const Expr& condition, RowBatch& batch, Context& context) {
  std::vector<uint32_t> rows = EveryRow(batch);
  const Vector truths = Evaluator(batch, context).Of(condition, rows);
  std::erase_if(rows, [&truths](uint32_t row) { return !truths[row].boolean(); });
  return rows;
}

void KeepRows(std::span<const uint32_t> rows, std::span<const Column> columns, RowBatch& batch) {
  if (rows.size() == batch.size) return;
  for (const Column& column : columns) {
    Vector& values = batch.columns[column.slot];
    for (size_t at = 0; at < rows.size(); ++at) values[at] = values[rows[at]];
    values.resize(rows.size());
  }
  batch.size = rows.size();
}

void RunSubqueries(const Expr& expr, Context& context) {
  if (expr.subquery) ResultOf(expr, context);
  for (const ExprPtr& argument : expr.arguments) RunSubqueries(*argument, context);
}

}  // namespace colonnade::query
