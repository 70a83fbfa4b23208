#pragma once

#include <memory>
#include <optional>

#include "colonnade/hql.h"
#include "column.h"

namespace colonnade::python {

// Reads the result of a statement as columns. Not thread-safe.
class ResultReader {
 public:
  // With `binary`, what would be text is bytes.
  static std::unique_ptr<ResultReader> For(const std::shared_ptr<Database>& database,
                                           hql::Result result, bool binary);

  virtual ~ResultReader() = default;

  // Returns up to so many rows, and none only at the end. A batch has the columns of those before
  // it, and a row query may add more as they turn up. After a failure, each call throws that.
  Batch Next(size_t max_rows);

 protected:
  // Adds rows until IsFull(). Returns false at the end, having let go of the result.
  virtual bool Fill(Batch& batch, size_t max_rows) = 0;
  // Returns the positions of the columns, in the order in which to show them.
  virtual std::vector<size_t> Order() const;

  // Counts the bytes of a value.
  void Put(Batch& batch, size_t column, std::string_view text);
  bool IsFull(const Batch& batch, size_t max_rows) const;

  std::vector<Column> columns_;  // As the next batch starts: without values.

 private:
  size_t batch_bytes_ = 0;
  bool has_ended_ = false;
  std::exception_ptr failure_;
};

}  // namespace colonnade::python
