#include <fmt/core.h>
#include <algorithm>
#include "colonnade/error.h"
#include "model/calendar.h"
#include "model/text.h"
#include "model/types.h"
#include "query/cast.h"
#include "query/functions.h"
#include "query/operations.h"

namespace colonnade::query {
namespace {

using enum TypeKind;
using Time = absl::CivilSecond;

absl::CivilDay MondayOf(Time time) {
  return absl::PrevWeekday(absl::CivilDay(time) + 1, absl::Weekday::monday);
}

// A part of a date or a time. One that is no span of the calendar has no start.
struct Field {
  std::string_view name;
  int64_t (*number)(Time);
  Time (*start)(Time);
};

constexpr Field kFields[] = {
    {"year", [](Time t) -> int64_t { return t.year(); },
     [](Time t) -> Time { return absl::CivilYear(t); }},
    {"quarter", [](Time t) -> int64_t { return (t.month() + 2) / 3; },
     [](Time t) -> Time { return absl::CivilMonth(t) - (t.month() - 1) % 3; }},
    {"month", [](Time t) -> int64_t { return t.month(); },
     [](Time t) -> Time { return absl::CivilMonth(t); }},
    // By ISO 8601, a week belongs to the year of its Thursday.
    {"week", [](Time t) -> int64_t { return (absl::GetYearDay(MondayOf(t) + 3) + 6) / 7; },
     [](Time t) -> Time { return MondayOf(t); }},
    {"day", [](Time t) -> int64_t { return t.day(); },
     [](Time t) -> Time { return absl::CivilDay(t); }},
    {"hour", [](Time t) -> int64_t { return t.hour(); },
     [](Time t) -> Time { return absl::CivilHour(t); }},
    {"minute", [](Time t) -> int64_t { return t.minute(); },
     [](Time t) -> Time { return absl::CivilMinute(t); }},
    {"second", [](Time t) -> int64_t { return t.second(); }, [](Time t) { return t; }},
    {"dow", [](Time t) -> int64_t { return (absl::CivilDay(t) - MondayOf(t) + 1) % 7; }, nullptr},
    {"isodow", [](Time t) -> int64_t { return absl::CivilDay(t) - MondayOf(t) + 1; }, nullptr},
    {"doy", [](Time t) -> int64_t { return absl::GetYearDay(t); }, nullptr},
};

std::string FieldName(const Expr& argument) {
  return argument.is_constant() && IsString(argument.type.kind)
             ? argument.constant.Text(argument.type)
             : "";
}

const Field& FieldNamed(std::string_view name, std::string_view function, bool needs_start) {
  std::string known;
  for (const Field& field : kFields) {
    if (needs_start && field.start == nullptr) continue;
    if (EqualsIgnoringCase(name, field.name)) return field;
    known.append(known.empty() ? "" : ", ").append(field.name);
  }
  throw Error(Code::kInvalidArgument, fmt::format("{} takes one of these first: {}{}", function,
                                                  known, needs_start ? "" : ", epoch"));
}

// Returns the expression as a time of day, which for a DATE is its midnight.
ExprPtr AsTimestamp(ExprPtr expr) {
  return expr->type.kind == kTimestampTz ? expr : Cast(std::move(expr), {kTimestamp});
}

ExprPtr BindExtract(std::string_view name, Arguments in) {
  const std::string field_name = FieldName(*in[0]);
  if (EqualsIgnoringCase(field_name, "epoch")) {
    const bool is_span = in[1]->type.kind == kInterval;
    return Call("EPOCH", {kDouble}, {is_span ? in[1] : AsTimestamp(in[1])},
                [is_span](const Datum* x, Arena&) {
                  return Datum::OfDouble(
                      static_cast<double>(is_span ? LengthOf(x->interval()) : x->integer()) /
                      kMicrosPerSecond);
                });
  }
  const Field& field = FieldNamed(field_name, name, /*needs_start=*/false);
  return Call(fmt::format("EXTRACT_{}", field.name), {kInteger}, {AsTimestamp(in[1])},
              [&field](const Datum* x, Arena&) {
                return Datum::OfInteger(field.number(CivilTime::Of(x->integer()).second));
              });
}

// The result has the type of the argument.
ExprPtr BindTruncate(std::string_view name, Arguments in) {
  const Field& field = FieldNamed(FieldName(*in[0]), name, /*needs_start=*/true);
  const ExprPtr time = AsTimestamp(in[1]);
  ExprPtr start = Call(fmt::format("START_OF_{}", field.name), time->type, {time},
                       [&field](const Datum* x, Arena&) {
                         return Datum::OfInteger(
                             CivilTime{field.start(CivilTime::Of(x->integer()).second)}.Micros());
                       });
  return in[1]->type.kind == kDate ? Cast(std::move(start), {kDate}) : start;
}

constexpr Function kFunctions[] = {
    {"DATE_PART", 2, 2, BindExtract},
    {"DATE_TRUNC", 2, 2, BindTruncate},
    {"EXTRACT", 2, 2, BindExtract},
};

}  // namespace

std::span<const Function> TimeFunctions() { return kFunctions; }

}  // namespace colonnade::query
