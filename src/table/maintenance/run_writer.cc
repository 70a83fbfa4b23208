#include "table/maintenance/run_writer.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace colonnade {

RunWriter::RunWriter(Core& core, const TableState& table, const Space& space, size_t run_bytes,
                     std::stop_token stop, RowOfKey row_of)
    : core_(core),
      table_(table),
      space_(space),
      run_bytes_(run_bytes),
      stop_(std::move(stop)),
      row_of_(std::move(row_of)) {}

void RunWriter::Add(const Record& entry) {
  filling_.push_back(entry);
  if (filling_.size() >= core_.limits.commit_rows || filling_.bytes() >= run_bytes_) StartCommit();
}

void RunWriter::Flush() {
  if (!filling_.empty()) StartCommit();
  commit_.Wait();
}

void RunWriter::StartCommit() {
  commit_.Wait();
  ThrowIfStopped(stop_);
  std::swap(filling_, sealed_);
  commit_.Start([this] { Commit(sealed_); });
}

void RunWriter::Commit(RecordBatch& run) const {
  // Where writes of one key conflict, a commit that claimed nothing could lose to writers for ever.
  std::vector<std::string> rows;
  if (row_of_ && core_.engine->peers() != nullptr) {
    for (const Record& entry : run.records()) rows.push_back(row_of_(entry.key));
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
  }
  const std::vector<std::string_view> claimed(rows.begin(), rows.end());
  core_.engine->Transact(table_.ClaimOf(claimed), Durability::kDeferred,
                         [&](EngineTransaction& txn) {
                           for (const auto& [key, value] : run.records())
                             txn.Put(space_, key, {}, value);
                         });
  run.clear();
}

}  // namespace colonnade
