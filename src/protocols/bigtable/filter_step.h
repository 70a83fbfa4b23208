#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/cell.h"
#include "protocols/bigtable/pushdown.h"

// The steps that a row filter is made of.
//
// No step reorders cells or makes new ones. It only drops, repeats, strips or labels them. So a row
// can go through the tree one block of cells after another, and what is left of a block is a list
// of *matches*, in the order of its cells.
//
// Only a condition must see all of its input before it gives any output. If the block is the whole
// row, it can. Otherwise it is *unsettled*: it spends one pass over the row on its predicate, and
// gives nothing. The row is read again until the tree is settled, and only that last pass counts.
namespace colonnade::bigtable {

// One copy of a cell of the block, as the steps so far have left it.
struct Match {
  const CellView* cell = nullptr;
  const std::string* label = nullptr;
  bool is_stripped = false;

  std::string_view value() const { return is_stripped ? std::string_view() : cell->value; }
};

using Matches = std::vector<Match>;

// Some consecutive cells of a row, on their way through the tree.
struct Block {
  size_t cells = 0;
  bool is_whole_row = false;
  const std::stop_token& stop;  // A large tree may take seconds over one block.
  Matches sunk = {};            // What has reached a sink, in no order.
};

// One node of the tree. It keeps its state from one block of a row to the next. Not thread-safe.
class Step {
 public:
  virtual ~Step() = default;

  // Comes before each pass over a row.
  virtual void StartPass(std::string_view /*row*/, bool /*is_first*/) {}
  // Whether this pass gives its true output, also for a block that is not the whole row.
  virtual bool IsSettled() const { return true; }
  // Replaces its input by its output. Throws kCancelled soon after a request to stop.
  virtual void Apply(Block& block, Matches& matches) = 0;
  // Tells `pushdown` what it does.
  virtual void Describe(Pushdown& pushdown) const = 0;
};

using StepPtr = std::unique_ptr<Step>;
using Description = std::function<void(Pushdown&)>;

// Keeps the matches that pass a test.
StepPtr KeepCells(std::function<bool(const Match&)> test, Description description);
// Keeps all of a row if its key passes a test, which is asked once.
StepPtr KeepRows(std::function<bool(std::string_view row)> test, Description description);
// Changes each match.
StepPtr Transform(std::function<void(Match&)> change, Description description);

// These count the matches that reach them.
StepPtr SkipFirstOfRow(int32_t cells);
StepPtr KeepFirstOfRow(int32_t cells);
StepPtr KeepFirstOfColumn(int32_t cells);

// Applies each part to the output of the one before. Without parts it passes all.
StepPtr Chain(std::vector<StepPtr> parts);
// Applies each part to the same input, and merges their outputs. Without parts it passes nothing.
StepPtr Interleave(std::vector<StepPtr> parts);
// Applies one branch to the input, by whether the predicate gives any of it.
StepPtr Branch(StepPtr predicate, StepPtr if_true, StepPtr if_false);
// Moves its input to Block::sunk.
StepPtr Sink();

// Sorts the matches of a block by their cells. Throws kInvalidArgument if one cell has more copies
// than a filter may make, since interleaves that follow each other multiply them.
void MergeCopies(Matches& matches);

}  // namespace colonnade::bigtable
