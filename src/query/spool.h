#pragma once

#include <memory>
#include <string>
#include <vector>
#include "query/plan.h"
#include "spill/scratch_file.h"

namespace colonnade::query {

// Rows that wait on disk, and can be read any number of times. Many spools may share one file. Not
// thread-safe.
class Spool : public std::enable_shared_from_this<Spool> {
 public:
  // The columns must outlive it.
  Spool(std::shared_ptr<ScratchFile> file, std::span<const Column> columns)
      : file_(std::move(file)), columns_(columns) {}

  void Add(const RowBatch& batch, size_t row);
  // Returns an operator that yields the rows in the order in which they were added, and keeps this
  // spool alive. REQUIRES: no row is added from now on.
  OperatorPtr Read(const Context& context);

 private:
  class Reader;

  struct Block {
    ScratchFile::Extent extent;
    size_t rows;
  };

  void WriteBlock();

  const std::shared_ptr<ScratchFile> file_;
  const std::span<const Column> columns_;
  std::vector<Block> blocks_;
  std::string unwritten_;
  size_t unwritten_rows_ = 0;
};

}  // namespace colonnade::query
