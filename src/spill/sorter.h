#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "colonnade/internal/memory_account.h"
#include "spill/record.h"
#include "spill/scratch_file.h"

namespace colonnade {

struct SortOptions {
  bool distinct = false;  // Of records with one key, only one is kept.
  int64_t keep = 0;       // Unless this is 0, only so many first ones are needed.
};

// Sorts records by key. What outgrows its memory goes in sorted runs to a file that has no name,
// and is merged from there. Not thread-safe.
class Sorter {
 public:
  // Its calls throw kCancelled once it is stopped.
  Sorter(Workspace workspace, SortOptions options, std::stop_token stop);
  ~Sorter();

  void Add(const Record& record);
  // Ends the adding, and goes before the first record. It may be called again.
  void Start();
  // Returns null at the end. The record lasts until the next call.
  const Record* Next();

 private:
  class Merger;
  using Run = ScratchFile::Extent;  // Holds records in order.

  void SortBuffer();
  void Spill();

  const Workspace workspace_;
  const SortOptions options_;
  const std::stop_token stop_;
  RecordBatch buffer_;
  MemoryCharge charge_;                // For what it holds while it is read.
  std::optional<std::string> cutoff_;  // Enough records are not above this key.
  std::unique_ptr<ScratchFile> file_;
  std::vector<Run> runs_;
  size_t largest_record_ = 0;
  bool has_started_ = false;
  size_t next_ = 0;
  std::unique_ptr<Merger> merger_;
};

}  // namespace colonnade
