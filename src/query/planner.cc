#include "query/planner.h"

#include <absl/container/flat_hash_set.h>
#include <algorithm>
#include "query/pushdown.h"

namespace colonnade::query {
namespace {

using Conjuncts = std::vector<ExprPtr>;
using Slots = absl::flat_hash_set<Slot>;

void AddSlots(const Source& source, Slots& slots) {
  if (source.table) slots.insert(source.table->slots.begin(), source.table->slots.end());
  if (source.subquery) {
    for (const Column& column : source.subquery->columns()) slots.insert(column.slot);
  }
  for (const Source& input : source.inputs) AddSlots(input, slots);
}

Slots SlotsOf(const Source& source) {
  Slots slots;
  AddSlots(source, slots);
  return slots;
}

bool ReadsOnly(const Expr& expr, const Slots& slots) {
  if (expr.kind == Expr::Kind::kColumn) return slots.contains(expr.slot);
  return std::ranges::all_of(
      expr.arguments, [&slots](const ExprPtr& argument) { return ReadsOnly(*argument, slots); });
}

// Removes the conjuncts that read only those slots, and returns them.
Conjuncts TakeWithin(Conjuncts& conjuncts, const Slots& slots) {
  const auto within = std::ranges::stable_partition(
      conjuncts, [&slots](const ExprPtr& conjunct) { return !ReadsOnly(*conjunct, slots); });
  Conjuncts taken(within.begin(), within.end());
  conjuncts.erase(within.begin(), within.end());
  return taken;
}

// Returns the conjunct as a key, if it is an equality with one side in each set of slots.
std::optional<JoinKey> KeyOf(const Expr& conjunct, const Slots& left, const Slots& right) {
  if (conjunct.kind != Expr::Kind::kCompare || conjunct.comparison != Comparison::kIn)
    return std::nullopt;
  for (const size_t first : {0, 1}) {
    JoinKey key{conjunct.arguments[first], conjunct.arguments[1 - first]};
    if (ReadsOnly(*key.left, left) && ReadsOnly(*key.right, right)) return key;
  }
  return std::nullopt;
}

// An input of a join that has been planned.
struct Input {
  PlanPtr plan;
  Slots slots;
};

PlanPtr JoinOn(JoinKind kind, const Input& left, const Input& right, const Conjuncts& conjuncts) {
  std::vector<JoinKey> keys;
  Conjuncts rest;
  for (const ExprPtr& conjunct : conjuncts) {
    if (std::optional<JoinKey> key = KeyOf(*conjunct, left.slots, right.slots)) {
      keys.push_back(*std::move(key));
    } else {
      rest.push_back(conjunct);
    }
  }
  return Join(kind, left.plan, right.plan, std::move(keys), AllOf(std::move(rest)));
}

bool IsInnerJoin(const Source& source) {
  return !source.inputs.empty() && source.kind == JoinKind::kInner;
}

// Lists the inputs of a tree of inner joins, whose conditions are as good as those of WHERE.
void Flatten(const Source& source, std::vector<const Source*>& inputs, Conjuncts& conjuncts) {
  if (!IsInnerJoin(source)) return inputs.push_back(&source);
  for (const Source& input : source.inputs) Flatten(input, inputs, conjuncts);
  AddConjuncts(source.on, conjuncts);
}

PlanPtr PlanInput(const Source& source, Conjuncts conjuncts);

PlanPtr PlanInnerJoins(const Source& source, Conjuncts conjuncts) {
  std::vector<const Source*> sources;
  Flatten(source, sources, conjuncts);
  std::vector<Input> inputs;
  for (const Source* input : sources) {
    Slots slots = SlotsOf(*input);
    inputs.push_back({PlanInput(*input, TakeWithin(conjuncts, slots)), std::move(slots)});
  }
  Input joined = std::move(inputs.front());
  inputs.erase(inputs.begin());
  while (!inputs.empty()) {
    auto next = std::ranges::find_if(inputs, [&](const Input& input) {
      return std::ranges::any_of(conjuncts, [&](const ExprPtr& conjunct) {
        return KeyOf(*conjunct, joined.slots, input.slots).has_value();
      });
    });
    if (next == inputs.end()) next = inputs.begin();
    Slots both = joined.slots;
    both.insert(next->slots.begin(), next->slots.end());
    PlanPtr plan = JoinOn(JoinKind::kInner, joined, *next, TakeWithin(conjuncts, both));
    joined = {std::move(plan), std::move(both)};
    inputs.erase(next);
  }
  return joined.plan;
}

// A left join keeps every left row, so WHERE may thin those beforehand, and ON only the right ones.
PlanPtr PlanOuterJoin(const Source& source, Conjuncts where) {
  Conjuncts on;
  AddConjuncts(source.on, on);
  Input left{.plan = {}, .slots = SlotsOf(source.inputs[0])};
  Input right{.plan = {}, .slots = SlotsOf(source.inputs[1])};
  const bool is_left = source.kind == JoinKind::kLeft;
  left.plan = PlanInput(source.inputs[0], is_left ? TakeWithin(where, left.slots) : Conjuncts());
  right.plan = PlanInput(source.inputs[1], is_left ? TakeWithin(on, right.slots) : Conjuncts());
  return Filter(JoinOn(source.kind, left, right, on), AllOf(std::move(where)));
}

// Whether the table's key or one of its indexes may give an order that starts with the column.
bool MayBeInOrder(const RowStore& table, size_t column) {
  const std::string& name = table.shape().columns()[column].name;
  return std::ranges::count(table.shape().key(), column) != 0 ||
         std::ranges::any_of(table.indexes(), [&name](const IndexDefinition& index) {
           return std::ranges::any_of(
                      index.columns,
                      [&name](const IndexedColumn& it) { return it.column.family == name; }) ||
                  (!index.order_by.empty() && index.order_by.front().term.column.family == name);
         });
}

PlannedSource PlanTable(const TableSource& table, const ExprPtr& where, const Wish& wish) {
  const Pushdown pushed = PushDown(where, table);
  RowRead read{.columns = table.columns, .where = pushed.condition};
  for (const auto& [slot, descending] : wish.order) {
    read.order.push_back(
        {table.columns[std::ranges::find(table.slots, slot) - table.slots.begin()], descending});
  }
  const bool has_order =
      read.order.empty() || MayBeInOrder(*table.store, read.order.front().column);
  if (!has_order) read.order.clear();
  if (has_order && pushed.is_exact) read.limit = wish.limit;
  return {Filter(Scan(table.store, table.name, std::move(read), table.slots), where), has_order};
}

PlanPtr PlanInput(const Source& source, Conjuncts conjuncts) {
  if (source.table) return PlanTable(*source.table, AllOf(std::move(conjuncts)), {}).plan;
  if (source.subquery) return Filter(source.subquery, AllOf(std::move(conjuncts)));
  return (IsInnerJoin(source) ? PlanInnerJoins : PlanOuterJoin)(source, std::move(conjuncts));
}

}  // namespace

PlannedSource PlanSource(const Source& source, const ExprPtr& where, const Wish& wish) {
  if (source.table) return PlanTable(*source.table, where, wish);
  Conjuncts conjuncts;
  AddConjuncts(where, conjuncts);
  return {PlanInput(source, std::move(conjuncts)), wish.order.empty()};
}

}  // namespace colonnade::query
