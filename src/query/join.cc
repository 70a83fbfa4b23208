#include <absl/hash/hash.h>
#include <fmt/core.h>
#include "exec/task.h"
#include "query/evaluate.h"
#include "query/join_table.h"
#include "query/plan.h"
#include "query/spool.h"

namespace colonnade::query {
namespace {

std::vector<Column> ColumnsOf(const Plan& left, const Plan& right) {
  std::vector<Column> columns = left.columns();
  columns.insert(columns.end(), right.columns().begin(), right.columns().end());
  return columns;
}

struct JoinPlan final : Plan {
  JoinPlan(JoinKind how, PlanPtr first, PlanPtr second, std::vector<JoinKey> equal, ExprPtr rest)
      : Plan(ColumnsOf(*first, *second)),
        kind(how),
        left(std::move(first)),
        right(std::move(second)),
        keys(std::move(equal)),
        condition(std::move(rest)) {}

  OperatorPtr Open(Context& context) const override;

  std::vector<std::string> Explain(const Context& context) const override {
    constexpr std::string_view kKinds[] = {"", "left ", "full "};
    std::string text = fmt::format("{} {}join", keys.empty() ? "Nested loop" : "Hash",
                                   kKinds[static_cast<size_t>(kind)]);
    for (const JoinKey& key : keys)
      text += fmt::format(" {} {} = {}", &key == &keys.front() ? "on" : "and", ToText(*key.left),
                          ToText(*key.right));
    if (condition) text += " where " + ToText(*condition);
    return Stage(text, context, std::array{left, right}, {&condition, 1});
  }

  const JoinKind kind;
  const PlanPtr left;
  const PlanPtr right;
  const std::vector<JoinKey> keys;
  const ExprPtr condition;
};

// Joins all rows of a left input with those of a table.
class Probe final : public Operator {
 public:
  // If the table is one of several for the same left rows, `history` tells for each of those
  // whether it has had a partner, and only the last probe yields the rest.
  Probe(const JoinPlan& plan, Context& context, OperatorPtr left, std::unique_ptr<JoinTable> table,
        std::shared_ptr<std::vector<bool>> history, bool is_last)
      : plan_(plan),
        context_(context),
        left_(std::move(left)),
        table_(std::move(table)),
        has_history_(history != nullptr),
        is_last_(is_last),
        left_matched_(has_history_ ? std::move(history) : std::make_shared<std::vector<bool>>()),
        right_matched_(table_->rows().size) {}

  bool Next(RowBatch& batch) override {
    do {
      ThrowIfStopped(context_.read.stop);
      left_rows_.clear();
      right_rows_.clear();
      if (next_left_ < left_batch_.size || partner_ != kNoRow) {
        Pair(batch);
      } else if (!has_listed_unmatched_) {
        ListUnmatchedLeft();
        Gather(batch);
      } else if (left_) {
        LoadLeft();
        batch.size = 0;
      } else if (plan_.kind == JoinKind::kFull && next_right_ < right_matched_.size()) {
        ListUnmatchedRight();
        Gather(batch);
      } else {
        return false;
      }
    } while (batch.size == 0);
    return true;
  }

 private:
  static constexpr uint32_t kNoRow = JoinTable::kNoRow;

  void LoadLeft() {
    if (has_history_) first_left_ += left_batch_.size;
    if (!left_->Next(left_batch_)) {
      left_.reset();
      left_batch_.size = 0;
      return;
    }
    left_keys_.Load(left_batch_, context_);
    if (!has_history_) left_matched_->clear();
    left_matched_->resize(std::max(left_matched_->size(), first_left_ + left_batch_.size));
    next_left_ = 0;
    has_listed_unmatched_ = plan_.kind == JoinKind::kInner || !is_last_;
  }

  // Takes the next pairs with equal keys, and keeps those that meet the condition.
  void Pair(RowBatch& batch) {
    while (left_rows_.size() < kBatchRows &&
           (partner_ != kNoRow || next_left_ < left_batch_.size)) {
      if (partner_ == kNoRow) {
        const std::optional<std::string_view> key = left_keys_.Of(next_left_++);
        if (key) partner_ = table_->First(*key);
        continue;
      }
      Add(next_left_ - 1, std::exchange(partner_, table_->After(partner_)));
    }
    Gather(batch);
    const auto note_match = [this](size_t pair) {
      (*left_matched_)[first_left_ + left_rows_[pair]] = true;
      right_matched_[right_rows_[pair]] = true;
    };
    if (!plan_.condition) {
      for (size_t pair = 0; pair < batch.size; ++pair) note_match(pair);
      return;
    }
    const std::vector<uint32_t> kept = SelectRows(*plan_.condition, batch, context_);
    for (const uint32_t pair : kept) note_match(pair);
    KeepRows(kept, plan_.columns(), batch);
  }

  void ListUnmatchedLeft() {
    for (uint32_t row = 0; row < left_batch_.size; ++row) {
      if (!(*left_matched_)[first_left_ + row]) Add(row, kNoRow);
    }
    has_listed_unmatched_ = true;
  }

  void ListUnmatchedRight() {
    for (; next_right_ < right_matched_.size() && right_rows_.size() < kBatchRows; ++next_right_) {
      if (!right_matched_[next_right_]) Add(kNoRow, next_right_);
    }
  }

  void Add(uint32_t left_row, uint32_t right_row) {
    left_rows_.push_back(left_row);
    right_rows_.push_back(right_row);
  }

  // Fills the batch with the pairs that have been added.
  void Gather(RowBatch& batch) const {
    ResetBatch(plan_.columns(), context_, batch);
    batch.size = left_rows_.size();
    const auto gather = [&batch](const Plan& side, const RowBatch& from,
                                 const std::vector<uint32_t>& rows) {
      for (const Column& column : side.columns()) {
        std::vector<Datum>& values = batch.columns[column.slot];
        for (const uint32_t row : rows)
          values.push_back(row == kNoRow ? Datum() : from.columns[column.slot][row]);
      }
    };
    gather(*plan_.left, left_batch_, left_rows_);
    gather(*plan_.right, table_->rows(), right_rows_);
  }

  const JoinPlan& plan_;
  Context& context_;
  OperatorPtr left_;  // Until it has ended.
  const std::unique_ptr<JoinTable> table_;
  const bool has_history_;
  const bool is_last_;
  const std::shared_ptr<std::vector<bool>> left_matched_;
  std::vector<bool> right_matched_;

  RowBatch left_batch_;
  JoinKeys left_keys_{plan_.keys, JoinKeys::Side::kLeft};
  size_t first_left_ = 0;  // The place of the batch in `left_matched_`.
  uint32_t next_left_ = 0;
  uint32_t partner_ = kNoRow;  // The next for the left row before `next_left_`.
  bool has_listed_unmatched_ = true;
  uint32_t next_right_ = 0;

  // The pairs for the next batch, either side of which may be kNoRow.
  std::vector<uint32_t> left_rows_;
  std::vector<uint32_t> right_rows_;
};

// A Grace hash join. If the right input fits the workspace, one probe does it all. Otherwise both
// inputs are partitioned on disk by a hash of their keys, and each pair of partitions is joined in
// the same way. What hashing cannot split, because it has one key or none, is joined by reading the
// left side again for each tableful of the right.
class JoinRun final : public Operator {
 public:
  JoinRun(const JoinPlan& plan, Context& context) : plan_(plan), context_(context) {
    tasks_.push_back({plan.left->Open(context), plan.right->Open(context)});
  }

  bool Next(RowBatch& batch) override {
    while (!probe_ || !probe_->Next(batch)) {
      probe_.reset();
      if (tasks_.empty()) return false;
      Task task = std::move(tasks_.back());
      tasks_.pop_back();
      Start(std::move(task), batch);
    }
    return true;
  }

 private:
  using Spools = std::vector<std::shared_ptr<Spool>>;

  static constexpr size_t kPartitions = 32;
  static constexpr int kMaxDepth = 3;

  // Two inputs that are still to be joined.
  struct Task {
    OperatorPtr left;
    OperatorPtr right;
    int depth = 0;  // How often they have been partitioned.
    // Takes the place of `left` once that has to be read several times.
    std::shared_ptr<Spool> left_spool = {};
    std::shared_ptr<std::vector<bool>> left_matched = {};
  };

  void Start(Task task, RowBatch& batch) {
    auto table = std::make_unique<JoinTable>(plan_.right->columns(), context_);
    JoinKeys keys(plan_.keys, JoinKeys::Side::kRight);
    bool has_all = false;
    while (table->bytes() < context_.workspace.memory_bytes && !has_all) {
      has_all = !task.right->Next(batch);
      if (has_all) break;
      keys.Load(batch, context_);
      table->Add(batch, keys);
    }
    if (!has_all && !task.left_spool) {
      if (!plan_.keys.empty() && task.depth < kMaxDepth)
        return Partition(std::move(task), std::move(table), batch);
      task.left_spool = NewSpools(*plan_.left, 1).front();
      task.left_matched = std::make_shared<std::vector<bool>>();
      while (task.left->Next(batch)) {
        for (size_t row = 0; row < batch.size; ++row) task.left_spool->Add(batch, row);
      }
      task.left.reset();
    }
    if (has_all && table->rows().size == 0 && plan_.kind == JoinKind::kInner) return;
    OperatorPtr left = task.left_spool ? task.left_spool->Read(context_) : std::move(task.left);
    probe_ = std::make_unique<Probe>(plan_, context_, std::move(left), std::move(table),
                                     task.left_matched, has_all);
    if (!has_all) tasks_.push_back(std::move(task));
  }

  // `table` has the right rows that have been read so far.
  void Partition(Task task, std::unique_ptr<JoinTable> table, RowBatch& batch) {
    const auto distribute = [&](RowBatch& rows, JoinKeys::Side side, const Spools& spools) {
      JoinKeys keys(plan_.keys, side);
      keys.Load(rows, context_);
      for (size_t row = 0; row < rows.size; ++row) {
        // A row without a key has no partner, so any partition will do.
        const std::optional<std::string_view> key = keys.Of(row);
        spools[(key ? absl::HashOf(task.depth, *key) : row) % kPartitions]->Add(rows, row);
      }
    };
    const Spools rights = NewSpools(*plan_.right, kPartitions);
    distribute(table->rows(), JoinKeys::Side::kRight, rights);
    table.reset();
    while (task.right->Next(batch)) distribute(batch, JoinKeys::Side::kRight, rights);
    const Spools lefts = NewSpools(*plan_.left, kPartitions);
    while (task.left->Next(batch)) distribute(batch, JoinKeys::Side::kLeft, lefts);
    for (size_t at = 0; at < kPartitions; ++at) {
      tasks_.push_back({lefts[at]->Read(context_), rights[at]->Read(context_), task.depth + 1});
    }
  }

  Spools NewSpools(const Plan& side, size_t count) const {
    const auto file = std::make_shared<ScratchFile>(context_.workspace.directory);
    Spools spools(count);
    for (std::shared_ptr<Spool>& spool : spools)
      spool = std::make_shared<Spool>(file, side.columns());
    return spools;
  }

  const JoinPlan& plan_;
  Context& context_;
  std::vector<Task> tasks_;
  OperatorPtr probe_;
};

OperatorPtr JoinPlan::Open(Context& context) const {
  return std::make_unique<JoinRun>(*this, context);
}

}  // namespace

PlanPtr Join(JoinKind kind, PlanPtr left, PlanPtr right, std::vector<JoinKey> keys,
             ExprPtr condition) {
  return std::make_shared<JoinPlan>(kind, std::move(left), std::move(right), std::move(keys),
                                    std::move(condition));
}

}  // namespace colonnade::query
