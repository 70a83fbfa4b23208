#include "sql/bind/where.h"

#include <algorithm>

#include "model/types.h"
#include "query/cast.h"
#include "query/operations.h"

namespace colonnade::sql {
namespace {

bool IsOperator(const Expr& expr, std::string_view name) {
  return expr.kind == Expr::Kind::kOperator && expr.name == name;
}

void AddConjuncts(const Expr& expr, std::vector<const Expr*>& conjuncts) {
  if (!IsOperator(expr, "AND")) return conjuncts.push_back(&expr);
  for (const Expr& operand : expr.arguments) AddConjuncts(operand, conjuncts);
}

class TimeTests {
 public:
  explicit TimeTests(const ExprBinder& in) : in_(in) {}

  // Returns whether the conjunct is a test of the time, and if so narrows the range by it.
  bool Add(const Expr& test) {
    const std::vector<Expr>& operands = test.arguments;
    if (IsOperator(test, "BETWEEN") && IsTime(operands[0])) {
      Narrow(">=", operands[1]);
      Narrow("<=", operands[2]);
      return true;
    }
    for (const auto& [symbol, mirrored] :
         {std::pair("=", "="), {"<", ">"}, {"<=", ">="}, {">", "<"}, {">=", "<="}}) {
      if (!IsOperator(test, symbol) || IsTime(operands[0]) == IsTime(operands[1])) continue;
      const bool is_first = IsTime(operands[0]);
      Narrow(is_first ? symbol : mirrored, operands[is_first ? 1 : 0]);
      return true;
    }
    return false;
  }

  const TimeRange& range() const { return range_; }

 private:
  bool IsTime(const Expr& expr) const {
    return expr.IsWord("TIMESTAMP") && in_.scope.Find(expr) == nullptr;
  }

  Timestamp InstantOf(const Expr& expr) const {
    constexpr int64_t kNanosPerMicro = 1000;
    const Binder& binder = in_.scope.binder();
    query::ExprPtr time = in_.BindValue(expr);
    if (time->is_constant() && !time->constant.is_null() && time->type.kind == TypeKind::kUntyped)
      return binder.LocalTime(std::string(time->constant.bytes()), expr.source);
    if (IsTemporal(time->type.kind)) time = query::Cast(time, {TypeKind::kTimestampTz});
    if (!time->is_constant() || time->constant.is_null() ||
        time->type.kind != TypeKind::kTimestampTz)
      binder.Fail(Code::kTypeMismatch, expr.source, "TIMESTAMP is compared with a constant time");
    constexpr int64_t kMostMicros = INT64_MAX / kNanosPerMicro - 1;
    return std::clamp(time->constant.integer(), -kMostMicros, kMostMicros) * kNanosPerMicro;
  }

  void Narrow(std::string_view symbol, const Expr& expr) {
    const Timestamp time = InstantOf(expr);
    if (!symbol.starts_with('<'))
      range_.start = std::max(range_.start.value_or(INT64_MIN), symbol == ">" ? time + 1 : time);
    if (!symbol.starts_with('>'))
      range_.end = std::min(range_.end.value_or(INT64_MAX), symbol == "<" ? time : time + 1);
  }

  const ExprBinder& in_;
  TimeRange range_;
};

// Returns false if the source has anything but tables.
bool SetTimes(const query::Source& source, const TimeRange& times) {
  if (source.table) source.table->times = times;
  return source.table || (!source.inputs.empty() && SetTimes(source.inputs[0], times) &&
                          SetTimes(source.inputs[1], times));
}

}  // namespace

query::ExprPtr BindWhere(const std::optional<Expr>& where, const ExprBinder& in,
                         const query::Source& source) {
  if (!where) return nullptr;
  const Binder& binder = in.scope.binder();
  std::vector<const Expr*> written;
  AddConjuncts(*where, written);
  TimeTests times(in);
  std::vector<query::ExprPtr> conjuncts;
  for (const Expr* test : written) {
    if (times.Add(*test)) continue;
    conjuncts.push_back(binder.At(test->source, [&] {
      return query::AsCondition(in.Bind(*test), test == &*where ? in.clause : "AND");
    }));
  }
  const TimeRange& range = times.range();
  if (range.is_bounded() && !SetTimes(source, range))
    binder.Fail(Code::kInvalidArgument, where->source,
                "TIMESTAMP chooses versions of tables, so test it in the subquery that reads them");
  if (range.start && range.end && *range.start >= *range.end)
    conjuncts.push_back(query::Constant({TypeKind::kBoolean}, Datum::OfBoolean(false)));
  return binder.At(where->source, [&] { return query::AllOf(std::move(conjuncts)); });
}

}  // namespace colonnade::sql
