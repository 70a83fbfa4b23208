#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#pragma GCC visibility push(default)

namespace colonnade::stages {

// Numbers groups from 1, a group being a run of rows with an equal key. `key` is a function of a
// row or a pointer to its member, and gives bytes: with &CellView::row, groups are table rows.
template <class Key>
class GroupCounter {
 public:
  explicit GroupCounter(Key key) : key_(std::move(key)) {}

  // Returns the number of the row's group. Rows are passed in order.
  template <class Row>
  int64_t operator()(const Row& row) {
    const auto& key = std::invoke(key_, row);
    if (groups_ == 0 || std::string_view(key) != last_key_) {
      last_key_ = key;
      ++groups_;
    }
    return groups_;
  }

 private:
  Key key_;
  std::string last_key_;
  int64_t groups_ = 0;
};

}  // namespace colonnade::stages

#pragma GCC visibility pop
