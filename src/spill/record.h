#pragma once

#include <string_view>
#include <vector>

#include "colonnade/internal/arena.h"

namespace colonnade {

// What a Sorter sorts.
struct Record {
  std::string_view key = {};
  std::string_view fields = {};
};

// A list of records that owns their bytes.
class RecordBatch {
 public:
  void push_back(const Record& record) {
    records_.push_back({arena_.Copy(record.key), arena_.Copy(record.fields)});
  }
  const Record& operator[](size_t index) const { return records_[index]; }
  size_t size() const { return records_.size(); }
  bool empty() const { return records_.empty(); }
  void clear() {
    records_.clear();
    arena_.Clear();
  }

  // The vector may have twice the room that it uses, and sorting takes a copy and a half.
  size_t bytes() const { return arena_.bytes() + records_.size() * sizeof(Record) * 7 / 2; }
  std::vector<Record>& records() { return records_; }

 private:
  Arena arena_;
  std::vector<Record> records_;
};

}  // namespace colonnade
