#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "engine/cursor.h"
#include "index/family_index.h"
#include "model/pattern_matcher.h"

namespace colonnade {

// The rows that may meet a condition, in one direction. Rows are given and returned as parts.
class RowCandidates {
 public:
  virtual ~RowCandidates() = default;

  // Returns the first candidate that is not before `row`, if there is one.
  // REQUIRES: `row` is not before that of an earlier call.
  virtual std::optional<std::string> FirstFrom(std::string_view row) = 0;
};

// Null stands for every row.
using RowCandidatesPtr = std::unique_ptr<RowCandidates>;

struct CandidateOptions {
  bool reverse = false;
  // The rows of a prefix or a regexp do not come in order, and are gathered. If they take more
  // than this, every row is a candidate.
  size_t memory_bytes = 0;
  std::stop_token stop = {};
};

// Returns the rows that have an entry in the index whose value or qualifier may match the pattern.
RowCandidatesPtr RowsMatching(const SpaceReader& reader, const FamilyIndex& index,
                              const PatternMatcher& pattern, const CandidateOptions& options);
// Returns the rows that are candidates of every input.
RowCandidatesPtr RowsInAll(std::vector<RowCandidatesPtr> inputs, const CandidateOptions& options);
// Returns the rows that are candidates of any input.
RowCandidatesPtr RowsInAny(std::vector<RowCandidatesPtr> inputs, const CandidateOptions& options);

}  // namespace colonnade
