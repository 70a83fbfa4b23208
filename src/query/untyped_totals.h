#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "colonnade/rows.h"

// The totals of untyped values. None depends on the order in which it is given those.
namespace colonnade::query {

// An exact sum of numbers in text.
class UntypedSum {
 public:
  // The most digits that a number may have on either side of its point.
  static constexpr int64_t kMaxDigits = 1000;

  UntypedSum();
  ~UntypedSum();

  // Returns false if the text is no number. Throws kLimitExceeded past kMaxDigits.
  bool Add(std::string_view text);

  // Returns the sum, without zeros at the end of its fraction.
  std::string Text() const;
  // Returns the shortest text that reads as the double which is nearest to the sum over `count`.
  std::string Mean(int64_t count) const;

 private:
  class Wide;

  // The sum is that of these two. The second takes what the first cannot hold.
  Decimal narrow_;
  std::unique_ptr<Wide> wide_;
};

// The least or the greatest of some texts: by number if all are numbers, and else by bytes.
class UntypedExtreme {
 public:
  // Each call has the same `wants_least`.
  void Add(std::string_view text, bool wants_least);

  // REQUIRES: a text has been added.
  std::string_view Result() const { return has_other_text_ ? by_bytes_ : by_number_; }
  size_t bytes() const { return by_bytes_.capacity() + by_number_.capacity(); }

 private:
  bool is_empty_ = true;
  bool has_other_text_ = false;
  std::string by_bytes_;
  std::string by_number_;
};

}  // namespace colonnade::query
