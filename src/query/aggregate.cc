#include <absl/container/flat_hash_map.h>
#include <algorithm>
#include <deque>
#include "model/ordered_bytes.h"
#include "model/types.h"
#include "query/evaluate.h"
#include "query/plan.h"
#include "spill/sorter.h"

namespace colonnade::query {
namespace {

std::vector<Column> ColumnsOf(const std::vector<Assignment>& keys,
                              const std::vector<AggregateCall>& aggregates) {
  std::vector<Column> columns;
  for (const Assignment& key : keys) columns.push_back(key.column());
  for (const AggregateCall& call : aggregates) columns.push_back(call.result);
  return columns;
}

class AggregatePlan final : public Plan {
 public:
  AggregatePlan(PlanPtr input, std::vector<Assignment> keys, std::vector<AggregateCall> aggregates)
      : Plan(ColumnsOf(keys, aggregates)),
        input_(std::move(input)),
        keys_(std::move(keys)),
        aggregates_(std::move(aggregates)) {}

  OperatorPtr Open(Context& context) const override;

  std::vector<std::string> Explain(const Context& context) const override {
    std::string text;
    std::vector<ExprPtr> exprs;
    for (const auto& [slot, value] : keys_) {
      text += (text.empty() ? "Group by " : ", ") + ToText(*value);
      exprs.push_back(value);
    }
    for (const AggregateCall& call : aggregates_) {
      const bool is_first = &call == &aggregates_.front();
      text += (!is_first ? ", " : keys_.empty() ? "Aggregate " : ": ") + call.Text();
      exprs.push_back(call.argument);
    }
    return Stage(text.empty() ? "Aggregate" : text, context, {&input_, 1}, exprs);
  }

 private:
  class Run;

  const PlanPtr input_;
  const std::vector<Assignment> keys_;
  const std::vector<AggregateCall> aggregates_;
};

// Groups are held in a hash table for as long as half of the workspace has room for new ones. The
// rows of any later group go to a sorter, which brings each group's rows together, so no group is
// in both.
//
// With DISTINCT aggregates every row goes to the sorter. It makes one record for the plain
// aggregates, and one for each distinct aggregate whose key also holds the value, so repeats are
// neighbours:
//
//   key:     the group's key; a tag, which is 0 or 1 + the place of the aggregate; and, unless the
//            tag is 0, the value
//   fields:  the size of the group's key, the group's values, and the tag's arguments
class AggregatePlan::Run final : public Operator {
 public:
  Run(const AggregatePlan& plan, Context& context)
      : plan_(plan),
        aggregates_(plan.aggregates_),
        context_(context),
        input_(plan.input_->Open(context)),
        room_(context.workspace.memory_bytes / 2),
        sorter_({room_, context.workspace.directory}, {}, context.read.stop) {}

  bool Next(RowBatch& batch) override {
    if (input_) ReadInput(batch);
    ResetBatch(plan_.columns(), context_, batch);
    for (; next_group_ < groups_.size() && !IsFull(batch); ++next_group_) {
      const auto states =
          states_.begin() + static_cast<ptrdiff_t>(next_group_ * aggregates_.size());
      Yield(groups_[next_group_], states, batch);
    }
    while (record_ != nullptr && !IsFull(batch)) YieldSortedGroup(batch);
    return batch.size != 0;
  }

 private:
  using Values = std::vector<Datum>;

  // About what a group takes in the hash table and the list, beside its bytes and its states.
  static constexpr size_t kGroupOverhead = 96;

  void ReadInput(RowBatch& batch) {
    const bool is_hashed = std::ranges::none_of(aggregates_, &AggregateCall::is_distinct);
    keys_.resize(plan_.keys_.size());
    arguments_.resize(aggregates_.size());
    bool is_empty = true;
    for (; input_->Next(batch); is_empty = false) {
      for (size_t at = 0; at < keys_.size(); ++at)
        keys_[at] = Evaluate(*plan_.keys_[at].value, batch, context_);
      for (size_t at = 0; at < arguments_.size(); ++at)
        arguments_[at] = Evaluate(*aggregates_[at].argument, batch, context_);
      for (size_t row = 0; row < batch.size; ++row) {
        key_.clear();
        for (size_t at = 0; at < keys_.size(); ++at)
          AppendGroupKey(plan_.keys_[at].value->type.kind, keys_[at][row], key_);
        if (!is_hashed || !AddToTable(row)) AddToSorter(row);
      }
    }
    input_.reset();
    if (is_empty && keys_.empty()) NewGroup(0);
    places_ = {};
    charge_.Set(bytes_);
    sorter_.Start();
    record_ = sorter_.Next();
  }

  void AppendGroupValues(size_t row, std::string& out) const {
    for (size_t at = 0; at < keys_.size(); ++at)
      Serialize(plan_.keys_[at].value->type.kind, keys_[at][row], out);
  }

  // Adds the group of `key_`, and returns its place.
  size_t NewGroup(size_t row) {
    fields_.clear();
    AppendGroupValues(row, fields_);
    places_.emplace(arena_.Copy(key_), groups_.size());
    groups_.push_back(arena_.Copy(fields_));
    states_.resize(states_.size() + aggregates_.size());
    bytes_ +=
        key_.size() + fields_.size() + aggregates_.size() * sizeof(Accumulator) + kGroupOverhead;
    return groups_.size() - 1;
  }

  // Returns false if the row's group is new, and there is no room for it.
  bool AddToTable(size_t row) {
    const auto found = places_.find(key_);
    if (found == places_.end() && bytes_ >= room_) return false;
    const size_t first =
        (found == places_.end() ? NewGroup(row) : found->second) * aggregates_.size();
    for (size_t at = 0; at < aggregates_.size(); ++at) {
      if (!arguments_[at][row].is_null())
        bytes_ += states_[first + at].Add(aggregates_[at], arguments_[at][row]);
    }
    return true;
  }

  size_t TagOf(size_t aggregate) const {
    return aggregates_[aggregate].is_distinct ? aggregate + 1 : 0;
  }

  void AddToSorter(size_t row) {
    const size_t key_size = key_.size();
    for (size_t tag = 0; tag <= aggregates_.size(); ++tag) {
      if (tag != 0 && TagOf(tag - 1) != tag) continue;
      key_.resize(key_size);
      AppendUint64(key_, tag);
      if (tag != 0)
        AppendGroupKey(aggregates_[tag - 1].argument->type.kind, arguments_[tag - 1][row], key_);
      fields_.clear();
      AppendUint64(fields_, key_size);
      AppendGroupValues(row, fields_);
      for (size_t at = 0; at < aggregates_.size(); ++at) {
        if (TagOf(at) == tag)
          Serialize(aggregates_[at].argument->type.kind, arguments_[at][row], fields_);
      }
      sorter_.Add({key_, fields_});
    }
  }

  // Takes the records of one group, starting with `record_`.
  void YieldSortedGroup(RowBatch& batch) {
    std::string_view first = record_->fields;
    const std::string group_key(record_->key.substr(0, ConsumeUint64(first)));
    const std::string values(first);
    std::vector<Accumulator> states(aggregates_.size());
    // No group's key is a prefix of another's.
    for (key_.clear(); record_ != nullptr && record_->key.starts_with(group_key);
         record_ = sorter_.Next()) {
      std::string_view rest = record_->key.substr(group_key.size());
      const size_t tag = ConsumeUint64(rest);
      if (tag != 0 && record_->key == key_) continue;
      key_ = record_->key;
      std::string_view fields = record_->fields.substr(sizeof(uint64_t));
      for (const Assignment& key : plan_.keys_) Deserialize(key.value->type.kind, fields);
      for (size_t at = 0; at < aggregates_.size(); ++at) {
        const Datum value =
            TagOf(at) == tag ? Deserialize(aggregates_[at].argument->type.kind, fields) : Datum();
        if (!value.is_null()) states[at].Add(aggregates_[at], value);
      }
    }
    Yield(values, states.begin(), batch);
  }

  // `values` starts with the group's, and `states` is an iterator over those of its aggregates.
  void Yield(std::string_view values, auto states, RowBatch& batch) const {
    values = batch.arena.Copy(values);
    ReadRow(std::span(plan_.columns()).first(keys_.size()), values, batch);
    for (const AggregateCall& call : aggregates_)
      batch.columns[call.result.slot].push_back((states++)->Result(call, batch.arena));
  }

  const AggregatePlan& plan_;
  const std::vector<AggregateCall>& aggregates_;
  Context& context_;
  OperatorPtr input_;  // Until it has been read.
  const size_t room_;

  // The values of the current batch, by key and by aggregate.
  std::vector<Values> keys_;
  std::vector<Values> arguments_;
  // Kept for their capacity.
  std::string key_;
  std::string fields_;

  absl::flat_hash_map<std::string_view, size_t> places_;  // In `groups_`, by key.
  std::deque<std::string_view> groups_;                   // Their values, serialized.
  std::deque<Accumulator> states_;                        // Group by group.
  Arena arena_;
  size_t bytes_ = 0;
  MemoryCharge charge_;
  size_t next_group_ = 0;

  Sorter sorter_;
  const Record* record_ = nullptr;  // The first that has not been taken.
};

OperatorPtr AggregatePlan::Open(Context& context) const {
  return std::make_unique<Run>(*this, context);
}

}  // namespace

PlanPtr Aggregate(PlanPtr input, std::vector<Assignment> keys,
                  std::vector<AggregateCall> aggregates) {
  return std::make_shared<AggregatePlan>(std::move(input), std::move(keys), std::move(aggregates));
}

}  // namespace colonnade::query
