#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/read/intervals.h"
#include "table/rows/index_match.h"

// The planner's choice of indexes.
namespace colonnade {

// The lines of a plan: a stage, and beneath it, indented, those that it reads.
using PlanText = std::vector<std::string>;
PlanText Above(std::string stage, const std::vector<PlanText>& inputs);

// One way to list rows that may meet a condition.
struct Path {
  // Without a reader, the path is a scan of `rows`.
  IndexReaderPtr reader = {};
  Segment rows = {};
  bool reverse = false;
  // Whether each entry stands for a live row, and none comes twice.
  bool is_live = false;
  bool is_distinct = true;
  // The index whose copies the reader's data is, if there is one.
  const IndexLayout* copies = nullptr;
  PlanText text = {};
};

struct Access {
  // Together they list every row that meets the condition, perhaps more than once.
  std::vector<Path> paths = {};
  // The conjuncts that every listed row meets.
  Conjuncts served = {};

  // Whether each row comes once, and in the order. Any order meets an empty one.
  bool Gives(const Order& order) const;
};

// `wanted` is the order of the result, if it has one, and `rows_needed` how many first rows will be
// read, or 0 for all. The conjuncts must outlive the result. Declared indexes hold only current
// values, so they are of no use to a read that `sees_the_past`.
Access ChooseAccess(const ReaderContext& context, const Conjuncts& conjuncts, const Order& wanted,
                    int64_t rows_needed, bool sees_the_past);

// As Table::OpenIndex().
IndexReaderPtr OpenDeclaredIndex(const ReaderContext& context, std::string_view name,
                                 const Condition& where);

}  // namespace colonnade
