#include "table/maintenance/run_writer.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "table/cells/cell_codec.h"

namespace colonnade {

RunWriter::RunWriter(Core& core, const TableState& table, const TableRecord& record,
                     const Space& space, size_t run_bytes, std::stop_token stop,
                     std::optional<Timestamp> revision)
    : core_(core),
      table_(table),
      record_(record),
      space_(space),
      run_bytes_(run_bytes),
      stop_(std::move(stop)),
      revision_(revision),
      sealed_(core.limits.commits_in_flight) {}

void RunWriter::Add(const Record& entry) {
  filling_.push_back(entry);
  if (filling_.size() >= core_.limits.commit_rows || filling_.bytes() >= run_bytes_) StartCommit();
}

void RunWriter::Flush() {
  if (!filling_.empty()) StartCommit();
  for (Sealed& run : sealed_) run.commit.Wait();
}

void RunWriter::StartCommit() {
  Sealed& run = sealed_[runs_++ % sealed_.size()];
  run.commit.Wait();
  ThrowIfStopped(stop_);
  std::swap(filling_, run.entries);
  run.commit.Start([this, &run] { Commit(run.entries); });
}

void RunWriter::Commit(RecordBatch& run) const {
  // With peers a row is stored together with its guard.
  std::vector<std::string> rows;
  if (revision_ && core_.engine->peers() != nullptr) {
    for (const Record& entry : run.records()) rows.push_back(RowOf(entry.key));
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
  }
  const std::vector<std::string_view> claimed(rows.begin(), rows.end());
  core_.engine->Transact(table_.ClaimOf(record_, claimed), Durability::kDeferred,
                         [&](EngineTransaction& txn) {
                           for (const std::string_view row : claimed)
                             txn.NoteRevision(row, revision_.value());
                           for (const auto& [key, value] : run.records())
                             txn.Put(space_, key, {}, value);
                         });
  run.clear();
}

}  // namespace colonnade
