#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "colonnade/query.h"
#include "model/packed_fields.h"

namespace colonnade {

// One of a group's totals. The result does not depend on the order of the values.
class Total {
 public:
  // The most digits that a summed number may have on either side of its point.
  static constexpr int64_t kMaxSummedDigits = 1000;

  explicit Total(Term::Kind kind);
  Total(Total&& other) noexcept;
  ~Total();

  // Throws kLimitExceeded for a number that is too long to add exactly.
  void Add(Field value);
  std::optional<std::string> Result() const;

 private:
  class Sum;

  Term::Kind kind_;
  int64_t count_ = 0;
  std::unique_ptr<Sum> sum_;
  std::string extreme_;
};

}  // namespace colonnade
