#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "colonnade/objects.h"

namespace colonnade::objects {

// A store's writer, and the keys that it has been given since its last flush. Not thread-safe.
class ChangeBuffer {
 public:
  explicit ChangeBuffer(Table& table) : writer_(table.NewWriter()) {}

  // Takes the mutations of one object, or throws a FlushError and takes none.
  void Add(const Key& key, std::span<const CellView> cells);
  void Flush();
  void Discard() { writer_->Discard(); }

  // Whether the object will exist after the flush, if any change of it is buffered.
  std::optional<bool> WillExist(const Key& key);

 private:
  template <class Work>
  void Reporting(Work work);

  const std::unique_ptr<Writer> writer_;
  std::vector<std::pair<Key, bool>> changes_;
  size_t key_bytes_ = 0;
  // The first `indexed_` changes. It is made only when it is asked for, to keep puts quick.
  std::map<Key, bool> index_;
  size_t indexed_ = 0;
};

}  // namespace colonnade::objects
