#include "table/rows/local_access.h"

#include <algorithm>

#include "table/read/row_count.h"
#include "table/rows/decoded_rows.h"
#include "table/rows/key_conditions.h"
#include "table/rows/remote_rows.h"
#include "table/rows/row_order.h"

namespace colonnade {
namespace {

bool NeedsAColumn(const Condition& condition) {
  switch (condition.kind) {
    case Condition::Kind::kAnd:
      return std::ranges::any_of(condition.operands, NeedsAColumn);
    case Condition::Kind::kOr:
      return !condition.operands.empty() && std::ranges::all_of(condition.operands, NeedsAColumn);
    default:
      return condition.kind == Condition::Kind::kColumn;
  }
}

// Yields so many rows that have no columns.
class CountedRows final : public RowReader {
 public:
  explicit CountedRows(int64_t count) : left_(count) {}

  bool Next(RowBatch& batch) override {
    batch.size = std::min(left_, kBatchRows);
    left_ -= batch.size;
    return batch.size != 0;
  }

 private:
  size_t left_;
};

class LocalAccess final : public RowAccess {
 public:
  LocalAccess(const RowRead& read, RowSource source, std::function<std::vector<Shard>()> shards)
      : source_(std::move(source)), shards_(std::move(shards)) {
    const TableShape& shape = source_.context.view->layout.row_shape();
    for (const Condition& conjunct : read.conjuncts)
      where_.operands.push_back(Simplified(conjunct));
    const size_t fixed_columns = UseRowTests(where_, shape);
    Conjuncts conjuncts;
    for (const Condition& operand : where_.operands)
      std::ranges::copy(ConjunctsOf(operand), std::back_inserter(conjuncts));

    const std::optional<StoredOrder> order = StoredOrderOf(read, shape, conjuncts, fixed_columns);
    const Order wanted = order ? order->keys : Order();
    Access access = ChooseAccess(source_.context, conjuncts, wanted, order ? read.rows_needed : 0,
                                 read.times.is_bounded());
    // It is cheaper to sort keys than rows, and then only the rows that are taken are read.
    const bool wants_row_order = wanted.size() == 1;
    source_.is_sorted = !access.Gives(wants_row_order ? wanted : Order());
    source_.sorts_in_reverse = wants_row_order && wanted.front().descending;
    has_order_ = order && (wanted.empty() || wants_row_order || access.Gives(wanted));
    if (has_order_) source_.from = order->from;
    source_.paths = std::move(access.paths);
    source_.needs_a_column = NeedsAColumn(where_);
    source_.rows_needed = has_order_ ? read.rows_needed : 0;
    source_.times = read.times;
    source_.cells = read.cells;
    served_ = std::move(access.served);
    std::ranges::sort(served_);
  }

  bool Serves(size_t conjunct) const override {
    return std::ranges::all_of(
        ConjunctsOf(where_.operands[conjunct]),
        [this](const Condition* test) { return std::ranges::binary_search(served_, test); });
  }

  bool has_order() const override { return has_order_; }

  std::vector<std::string> Explain(std::span<const StoredColumn> columns) const override {
    std::vector<PlanText> texts;
    for (const Path& path : source_.paths) texts.push_back(path.text);
    PlanText text = texts.size() == 1 ? texts.front() : Above("Union", texts);
    if (source_.is_sorted)
      return Above(source_.sorts_in_reverse ? "Sort the keys backwards" : "Sort the keys", {text});
    if (CanDecode(source_, columns)) return text;
    if (OnlyCounts(columns)) return Above("Count the splits in parallel", {text});
    return IsCovered(source_, columns) ? Above("Copies in the index", {text}) : text;
  }

  std::unique_ptr<RowReader> Open(std::vector<StoredColumn> columns) const override {
    for (const Path& path : source_.paths)
      ExpectSingleRows(source_.context.view->reader, {&path.rows, 1});
    if (CanDecode(source_, columns)) return DecodeRows(source_, std::move(columns));
    if (!OnlyCounts(columns)) return WalkRows(source_, std::move(columns));
    const ScanPlan plan(source_.context.view, {.do_not_cache = !source_.fill_cache}, 0);
    const int64_t count =
        CountRows(plan, Union(source_.paths.front().rows), shards_(), source_.context.stop);
    source_.context.meter->rows_for_values += count;
    return std::make_unique<CountedRows>(count);
  }

 private:
  bool OnlyCounts(std::span<const StoredColumn> columns) const {
    return columns.empty() && source_.is_scan() && source_.rows_needed == 0 &&
           source_.from.empty() && !source_.times.is_bounded() && !source_.cells;
  }

  RowSource source_;
  const std::function<std::vector<Shard>()> shards_;
  Condition where_;  // An AND, with an operand for each conjunct of the read.
  Conjuncts served_;
  bool has_order_ = false;
};

}  // namespace

std::unique_ptr<RowAccess> ChooseLocalAccess(const RowRead& read, RowSource source,
                                             std::function<std::vector<Shard>()> shards) {
  return std::make_unique<LocalAccess>(read, std::move(source), std::move(shards));
}

}  // namespace colonnade
