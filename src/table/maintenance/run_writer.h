#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "exec/task.h"
#include "spill/record.h"
#include "table/core.h"

namespace colonnade {

// Stores many entries of one space of a table in large, deferred commits, one while it gathers the
// next. Entries that come sorted end up in files that do not overlap. Not thread-safe.
class RunWriter {
 public:
  // Returns the row that a commit must claim to write a key.
  using RowOfKey = std::function<std::string(std::string_view key)>;

  // A run has about `run_bytes`. `row_of` is needed only if others write the space too.
  RunWriter(Core& core, const TableState& table, const Space& space, size_t run_bytes,
            std::stop_token stop, RowOfKey row_of = {});

  // Copies an entry, whose value is the record's fields.
  void Add(const Record& entry);
  // Returns once all that has been added is committed.
  void Flush();

 private:
  void StartCommit();
  void Commit(RecordBatch& run) const;

  Core& core_;
  const TableState& table_;
  const Space space_;
  const size_t run_bytes_;
  const std::stop_token stop_;
  const RowOfKey row_of_;
  RecordBatch filling_;
  RecordBatch sealed_;  // A running commit owns it.
  Task commit_;
};

}  // namespace colonnade
