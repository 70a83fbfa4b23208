#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "model/pattern_matcher.h"
#include "table/rows/entry_reader.h"

// The rows that may meet the predicates of a scan, as far as their family indexes tell.
namespace colonnade {

// Returns the rows that have an entry whose value or qualifier may match the pattern, in the order
// of a scan. Those of a prefix or a regexp have to be gathered, and if they take more than
// `memory_bytes` it returns null.
IndexReaderPtr RowsMatching(const ReaderContext& context, const FamilyIndex& index,
                            const PatternMatcher& pattern, bool reverse, size_t memory_bytes);

// Walks such rows, which are given and returned as parts. Not thread-safe.
class RowCandidates {
 public:
  explicit RowCandidates(IndexReaderPtr rows)
      : rows_(std::move(rows)), cursor_(rows_->NewCursor(Direction::kForward)) {}

  // Returns the first candidate that is not before `row`, if there is one.
  std::optional<std::string> FirstFrom(std::string_view row);

 private:
  const IndexReaderPtr rows_;
  const std::unique_ptr<IndexCursor> cursor_;
};

using RowCandidatesPtr = std::unique_ptr<RowCandidates>;

}  // namespace colonnade
