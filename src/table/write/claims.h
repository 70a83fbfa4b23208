#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace colonnade {

// The rows that a transaction has to itself. One that finds that it needs others, such as the row
// that stands for a unique value, notes them, gives up, and runs again with those too. Claims are
// all taken at once, so growing them in this way cannot deadlock. Not thread-safe.
class Claims {
 public:
  // Thrown out of a transaction, which therefore writes nothing.
  struct TooFew {};

  // The rows must outlive this object. REQUIRES: they ascend.
  explicit Claims(std::span<const std::string_view> rows) : first_(rows) {}

  // What the next attempt claims, each once.
  std::span<const std::string_view> rows() const { return grown_.empty() ? first_ : grown_; }

  // Notes that the attempt relies on a row.
  void Need(std::string_view row);
  // Throws TooFew if the attempt has needed a row that it lacks.
  void Check() const;
  // Has the next attempt claim all that was needed so far.
  void Grow();

 private:
  const std::span<const std::string_view> first_;
  std::set<std::string, std::less<>> needed_;  // Beside the first.
  std::vector<std::string_view> grown_;
};

}  // namespace colonnade
