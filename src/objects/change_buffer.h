#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "colonnade/objects.h"
#include "objects/conditional_writes.h"

namespace colonnade::objects {

// The changes that a store has been given since its last flush. Those of one object apply in the
// order of their calls. Not thread-safe.
class ChangeBuffer {
 public:
  explicit ChangeBuffer(std::shared_ptr<Table> table)
      : table_(std::move(table)), writer_(table_->NewWriter()) {}

  // Takes the mutations of one object, or throws a FlushError and takes none.
  void Add(const Key& key, std::span<const CellView> cells);
  // Takes an update of one object, or throws a FlushError and does not take it.
  void Add(const Key& key, const std::string& row, Update update);
  // Throws a FlushError, as objects.h describes.
  void Flush();
  void Discard();

  // Whether the object will exist after the flush, if any change of it is buffered.
  std::optional<bool> WillExist(const Key& key);

 private:
  struct RowUpdates {
    std::string row = {};
    std::vector<Update> updates = {};  // In order. One that has been applied is left empty.
    bool has_lost_update = false;      // One was of a part of the object, and the object was gone.
  };

  template <class Work>
  void Reporting(Work work);
  void ApplyUpdates();
  void Clear();

  const std::shared_ptr<Table> table_;
  const std::unique_ptr<Writer> writer_;
  // Each is later than all that the writer holds for its key, so they apply after its flush.
  std::map<Key, RowUpdates> updates_;
  // The key of each change, and whether the object exists after it.
  std::vector<std::pair<Key, bool>> changes_;
  size_t bytes_ = 0;  // Of these two. The writer bounds its own memory.
  // The first `indexed_` changes. It is made only when it is asked for, to keep puts quick.
  std::map<Key, bool> index_;
  size_t indexed_ = 0;
};

}  // namespace colonnade::objects
