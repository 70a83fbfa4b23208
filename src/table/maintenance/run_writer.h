#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "exec/task.h"
#include "spill/record.h"
#include "table/core.h"

namespace colonnade {

// Stores many entries of a space in large, deferred commits, which do not keep the table's writers
// out, while it gathers the next. Entries that come sorted end up in files that do not overlap. Not
// thread-safe.
class RunWriter {
 public:
  // A run has about `run_bytes`. If the space is one of the groups of `record`, its cells must all
  // have the timestamp `revision`. The table and the record must outlive this object.
  RunWriter(Core& core, const TableState& table, const TableRecord& record, const Space& space,
            size_t run_bytes, std::stop_token stop, std::optional<Timestamp> revision = {});

  // Copies an entry, whose value is the record's fields.
  void Add(const Record& entry);
  // Returns once all that has been added is committed.
  void Flush();

 private:
  // A run that is being committed. The task owns the entries while it runs.
  struct Sealed {
    RecordBatch entries;
    Task commit;
  };

  void StartCommit();
  void Commit(RecordBatch& run) const;

  Core& core_;
  const TableState& table_;
  const TableRecord& record_;
  const Space space_;
  const size_t run_bytes_;
  const std::stop_token stop_;
  const std::optional<Timestamp> revision_;
  RecordBatch filling_;
  size_t runs_ = 0;
  std::vector<Sealed> sealed_;  // They take turns.
};

}  // namespace colonnade
