#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include "query/expr.h"
#include "query/untyped_totals.h"

namespace colonnade::query {

enum class AggregateFunction : uint8_t { kCount, kSum, kAverage, kMin, kMax };

// Returns the aggregate with that name in upper case, if there is one.
std::optional<AggregateFunction> AggregateNamed(std::string_view name);

// An aggregate of the values that are not NULL. COUNT(*) counts a constant.
struct AggregateCall {
  // Returns the call, without its slot, or throws kTypeMismatch.
  static AggregateCall Of(AggregateFunction function, ExprPtr argument, bool is_distinct);

  std::string Text() const;

  AggregateFunction function = AggregateFunction::kCount;
  ExprPtr argument = {};
  bool is_distinct = false;
  Column result = {};
};

// The state of one aggregate for one group. Each call is given the same AggregateCall.
class Accumulator {
 public:
  // Takes a value, and returns the bytes of memory by which that has made it grow.
  // REQUIRES: the value is not NULL.
  size_t Add(const AggregateCall& call, const Datum& value);
  // Returns the aggregate, whose bytes are in the arena. Throws kBadValue if it overflows.
  Datum Result(const AggregateCall& call, Arena& arena) const;

 private:
  struct Untyped {
    UntypedSum sum;
    UntypedExtreme extreme;
  };

  size_t AddUntyped(const AggregateCall& call, std::string_view text);
  std::string UntypedResult(const AggregateCall& call) const;

  int64_t count_ = 0;
  // The least or greatest value, or the sum. That of integers is a DECIMAL, so that only the result
  // has to fit.
  Datum value_;
  std::string bytes_;                 // Take the place of `value_` for a string.
  std::unique_ptr<Untyped> untyped_;  // Takes the place of both for untyped values.
};

}  // namespace colonnade::query
