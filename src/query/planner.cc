#include "query/planner.h"
#include "query/lookup_join.h"
#include "query/scan.h"

#include <absl/container/flat_hash_set.h>
#include <algorithm>
#include <set>

namespace colonnade::query {
namespace {

using Conjuncts = std::vector<ExprPtr>;
using Slots = absl::flat_hash_set<Slot>;

void AddSlots(const Source& source, Slots& slots) {
  if (source.table) {
    for (const auto& [slot, column] : source.table->columns()) slots.insert(slot);
  }
  if (source.versions) {
    for (const Column& column : source.versions->columns) slots.insert(column.slot);
  }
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

bool IsInnerJoin(const Source& source) {
  return !source.inputs.empty() && source.kind == JoinKind::kInner;
}

// Lists the inputs of a tree of inner joins, whose conditions are as good as those of WHERE.
void Flatten(const Source& source, std::vector<const Source*>& inputs, Conjuncts& conjuncts) {
  if (!IsInnerJoin(source)) return inputs.push_back(&source);
  for (const Source& input : source.inputs) Flatten(input, inputs, conjuncts);
  AddConjuncts(source.on, conjuncts);
}

// An input of a join, with the tests that read nothing else.
struct Input {
  Input(const Source& of, Conjuncts* tests)
      : source(&of),
        slots(SlotsOf(of)),
        conjuncts(tests != nullptr ? TakeWithin(*tests, slots) : Conjuncts()),
        table_rows(of.table ? of.table->store()->EstimateRows() : kRowsOfSubquery) {}

  // Guesses how many rows pass its tests.
  double Rows() const {
    double rows = table_rows;
    for (const ExprPtr& test : conjuncts) {
      const bool is_equality =
          test->set || (test->kind == Expr::Kind::kCompare && test->comparison == Comparison::kIn);
      const bool is_lookup =
          is_equality && source->table && CanLookUp(*source->table, *test->arguments[0]);
      rows *= is_lookup ? 0.001 : 0.5;
    }
    return rows;
  }

  // Whether its rows can be looked up by one of the conjuncts, given the values of `others`.
  bool CanBeLookedUp(const Conjuncts& links, const Slots& others) const {
    return source->table && std::ranges::any_of(links, [&](const ExprPtr& link) {
             const std::optional<JoinKey> key = KeyOf(*link, others, slots);
             return key && CanLookUp(*source->table, *key->right);
           });
  }

  // Nothing is known of a subquery, so it is taken to be neither tiny nor huge.
  static constexpr double kRowsOfSubquery = 1000;

  const Source* source;
  Slots slots;
  Conjuncts conjuncts;
  double table_rows;
};

// The left input of a join streams, and the right one is held or looked up. So the first is the
// largest, unless the smallest is so small that looking up its partners reads less.
size_t FirstToJoin(std::span<const Input> inputs, const Conjuncts& links) {
  constexpr double kSmallShare = 0.02;
  const auto smallest = std::ranges::min_element(inputs, {}, &Input::Rows);
  const auto largest = std::ranges::max_element(inputs, {}, &Input::Rows);
  const bool looks_up = smallest->Rows() < kSmallShare * largest->Rows() &&
                        std::ranges::any_of(
                            inputs,
                            [&](const Input& other) {
                              return smallest->Rows() < kSmallShare * other.Rows() &&
                                     other.CanBeLookedUp(links, smallest->slots);
                            });
  return (looks_up ? smallest : largest) - inputs.begin();
}

// Returns the window that a table must be read in for a join to yield `window` without a sort of it
// all. That takes an order that starts with columns of the table, its whole key among them.
std::optional<Window> LeadingWindow(const Input& input, const Window& window) {
  if (window.count == 0 || !input.source->table) return std::nullopt;
  const TableSource& table = *input.source->table;
  std::set<size_t> unsorted(table.shape().key().begin(), table.shape().key().end());
  Window leading{.includes_from = true, .count = window.count, .may_take_more = true};
  for (const OrderKey& key : window.order) {
    if (!ReadsOnly(*key.value, input.slots)) break;
    if (!window.from.empty()) leading.from.push_back(window.from[leading.order.size()]);
    leading.order.push_back(key);
    if (key.value->kind != Expr::Kind::kColumn) continue;
    const StoredColumn& column = table.columns().at(key.value->slot);
    if (column.kind == StoredColumn::Kind::kValue && column.qualifier.text.empty())
      unsorted.erase(column.position);
    if (column.kind != StoredColumn::Kind::kRowKey && !unsorted.empty()) continue;
    return leading;
  }
  return std::nullopt;
}

class Planner {
 public:
  // Has the tables yield the columns that the expressions read.
  void Need(std::span<const ExprPtr> exprs) {
    for (const ExprPtr& expr : exprs)
      ForEachColumn(*expr, [this](const Expr& column) { needed_.insert(column.slot); });
  }

  PlanPtr Plan(const Source& source, Conjuncts conjuncts, const Window& window = {}) {
    if (source.table)
      return Scan(source.table, NeededOf(*source.table), std::move(conjuncts), window);
    if (source.versions) return Sort(ScanVersions(source.versions, std::move(conjuncts)), window);
    if (source.subquery) return Sort(Filter(source.subquery, AllOf(std::move(conjuncts))), window);
    return IsInnerJoin(source) ? PlanInnerJoins(source, std::move(conjuncts), window)
                               : PlanOuterJoin(source, std::move(conjuncts), window);
  }

 private:
  std::vector<Column> NeededOf(const TableSource& table) const {
    std::vector<Column> columns;
    for (const auto& [slot, column] : table.columns()) {
      if (needed_.contains(slot)) columns.push_back({slot, column.type()});
    }
    return columns;
  }

  // With a window, `right` can be looked up, and `left` is in the order of its LeadingWindow().
  PlanPtr JoinOn(JoinKind kind, PlanPtr left, const Slots& left_slots, const Input& right,
                 const Conjuncts& conjuncts, const Window& window = {}) {
    std::vector<JoinKey> keys;
    Conjuncts rest;
    for (const ExprPtr& conjunct : conjuncts) {
      if (std::optional<JoinKey> key = KeyOf(*conjunct, left_slots, right.slots)) {
        keys.push_back(*std::move(key));
      } else {
        rest.push_back(conjunct);
      }
    }
    if (kind == JoinKind::kFull || !right.CanBeLookedUp(conjuncts, left_slots))
      return Join(kind, std::move(left), Plan(*right.source, right.conjuncts), std::move(keys),
                  AllOf(std::move(rest)));
    const TableSourcePtr& table = right.source->table;
    return LookupJoin(kind, std::move(left),
                      {table, NeededOf(*table), right.conjuncts, right.table_rows}, std::move(keys),
                      AllOf(std::move(rest)), window);
  }

  // Returns null unless the first page of the join can be found without reading all of it.
  PlanPtr JoinInOrder(JoinKind kind, const Input& left, const Input& right,
                      const Conjuncts& conjuncts, Window window) {
    const std::optional<Window> leading = LeadingWindow(left, window);
    if (!leading || kind == JoinKind::kFull || !right.CanBeLookedUp(conjuncts, left.slots))
      return nullptr;
    window.may_take_more = true;  // A filter above may drop some pairs.
    return JoinOn(kind, Plan(*left.source, left.conjuncts, *leading), left.slots, right, conjuncts,
                  window);
  }

  PlanPtr PlanInnerJoins(const Source& source, Conjuncts conjuncts, const Window& window) {
    std::vector<const Source*> sources;
    Flatten(source, sources, conjuncts);
    std::vector<Input> inputs;
    inputs.reserve(sources.size());
    for (const Source* input : sources) inputs.emplace_back(*input, &conjuncts);
    Need(conjuncts);
    for (size_t first = 0; inputs.size() == 2 && first < 2; ++first) {
      if (PlanPtr pairs =
              JoinInOrder(JoinKind::kInner, inputs[first], inputs[1 - first], conjuncts, window))
        return pairs;
    }

    auto next = inputs.begin() + static_cast<ptrdiff_t>(FirstToJoin(inputs, conjuncts));
    PlanPtr joined = Plan(*next->source, next->conjuncts);
    Slots slots = next->slots;
    for (inputs.erase(next); !inputs.empty(); inputs.erase(next)) {
      next = std::ranges::find_if(inputs, [&](const Input& input) {
        return std::ranges::any_of(conjuncts, [&](const ExprPtr& conjunct) {
          return KeyOf(*conjunct, slots, input.slots).has_value();
        });
      });
      if (next == inputs.end()) next = inputs.begin();
      Slots both = slots;
      both.insert(next->slots.begin(), next->slots.end());
      joined =
          JoinOn(JoinKind::kInner, std::move(joined), slots, *next, TakeWithin(conjuncts, both));
      slots = std::move(both);
    }
    return Sort(std::move(joined), window);
  }

  // A left join keeps every left row, so WHERE may thin those beforehand, and ON only the right
  // ones.
  PlanPtr PlanOuterJoin(const Source& source, Conjuncts where, const Window& window) {
    Conjuncts on;
    AddConjuncts(source.on, on);
    const bool is_left = source.kind == JoinKind::kLeft;
    const Input left(source.inputs[0], is_left ? &where : nullptr);
    const Input right(source.inputs[1], is_left ? &on : nullptr);
    Need(where);
    Need(on);
    const ExprPtr rest = AllOf(std::move(where));
    if (PlanPtr pairs = JoinInOrder(source.kind, left, right, on, window))
      return Filter(std::move(pairs), rest);
    return Sort(
        Filter(JoinOn(source.kind, Plan(*left.source, left.conjuncts), left.slots, right, on),
               rest),
        window);
  }

  Slots needed_;
};

}  // namespace

PlanPtr PlanSource(const Source& source, const ExprPtr& where, std::span<const ExprPtr> needed,
                   const Window& window) {
  Planner planner;
  planner.Need(needed);
  for (const OrderKey& key : window.order) planner.Need({&key.value, 1});
  Conjuncts conjuncts;
  AddConjuncts(where, conjuncts);
  return planner.Plan(source, std::move(conjuncts), window);
}

PlanPtr PlanGroups(const Source& source, const ExprPtr& where, std::vector<Assignment> keys,
                   std::vector<AggregateCall> aggregates) {
  std::vector<ExprPtr> needed;
  needed.reserve(keys.size() + aggregates.size());
  for (const Assignment& key : keys) needed.push_back(key.value);
  for (const AggregateCall& call : aggregates) needed.push_back(call.argument);
  return Aggregate(PlanSource(source, where, needed), std::move(keys), std::move(aggregates));
}

}  // namespace colonnade::query
