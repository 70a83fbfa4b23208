#include "protocols/bigtable/families.h"

#include <fmt/core.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <vector>

#include "model/gc_rules.h"
#include "protocols/bigtable/status.h"

namespace colonnade::bigtable {
namespace {

namespace admin = google::bigtable::admin::v2;
using google::protobuf::util::TimeUtil;

constexpr int64_t kMicrosPerSecond = 1'000'000;

int64_t AgeOf(const google::protobuf::Duration& age) {
  if (age.seconds() > TimeUtil::kDurationMaxSeconds || age.nanos() >= 1'000'000'000)
    Refuse("max_age is out of the range of a Duration");
  if (age.seconds() < 0 || age.nanos() < 0 || (age.seconds() == 0 && age.nanos() < 1'000'000))
    Refuse("max_age is at least a millisecond");
  return age.seconds() * kMicrosPerSecond + age.nanos() / 1000;
}

std::vector<GcRule> Intersection(const std::vector<GcRule>& left,
                                 const std::vector<GcRule>& right) {
  std::vector<GcRule> both;
  for (const GcRule& a : left) {
    for (const GcRule& b : right)
      both.push_back({std::max(a.keep, b.keep), std::max(a.age_microseconds, b.age_microseconds)});
  }
  return Simplified(std::move(both));
}

// Returns the simplified rules that collect what a tree does. They are no more than its leaves.
std::vector<GcRule> Flatten(const admin::GcRule& tree) {
  if (tree.max_num_versions() < 0) Refuse("max_num_versions cannot be negative");
  if (tree.max_num_versions() > 0) return {{.keep = tree.max_num_versions()}};
  if (tree.has_max_age()) return {{.age_microseconds = AgeOf(tree.max_age())}};
  std::vector<GcRule> rules;
  if (!tree.all_of().rules().empty()) rules.emplace_back();  // This collects everything.
  for (const admin::GcRule& part : tree.all_of().rules())
    rules = Intersection(rules, Flatten(part));
  for (const admin::GcRule& part : tree.any_of().rules())
    std::ranges::copy(Flatten(part), std::back_inserter(rules));
  return Simplified(std::move(rules));
}

std::vector<GcRule> Flatten(const std::string& serialized) {
  constexpr size_t kMaxRuleBytes = 500;
  if (serialized.size() > kMaxRuleBytes)
    Refuse(fmt::format("a GC rule has at most {} bytes, not {}", kMaxRuleBytes, serialized.size()));
  admin::GcRule tree;
  if (!tree.ParseFromString(serialized)) Refuse("the GC rule is malformed, or nested too deeply");
  return Flatten(tree);
}

admin::GcRule TreeOf(const GcRule& rule) {
  admin::GcRule tree;
  if (rule.age_microseconds == 0) {
    tree.set_max_num_versions(rule.keep);
  } else if (rule.keep == 0) {
    *tree.mutable_max_age() = TimeUtil::MicrosecondsToDuration(rule.age_microseconds);
  } else {
    *tree.mutable_all_of()->add_rules() = TreeOf({.age_microseconds = rule.age_microseconds});
    *tree.mutable_all_of()->add_rules() = TreeOf({.keep = rule.keep});
  }
  return tree;
}

admin::GcRule TreeOf(const std::vector<GcRule>& rules) {
  if (rules.size() == 1) return TreeOf(rules.front());
  admin::GcRule tree;
  for (const GcRule& rule : rules) *tree.mutable_any_of()->add_rules() = TreeOf(rule);
  return tree;
}

Aggregate AggregateOf(const admin::Type& type) {
  if (!type.has_aggregate_type()) return Aggregate::kNone;
  const admin::Type::Aggregate& aggregate = type.aggregate_type();
  if (aggregate.has_hllpp_unique_count())
    throw Error(Code::kNotImplemented, "Colonnade has no hllpp_unique_count");
  const admin::Type& input = aggregate.input_type();
  if (!input.has_int64_type() || input.int64_type().encoding().has_ordered_code_bytes())
    Refuse("the input of an aggregate is an int64_type in big_endian_bytes");
  if (aggregate.has_sum()) return Aggregate::kSum;
  if (aggregate.has_min()) return Aggregate::kMin;
  if (aggregate.has_max()) return Aggregate::kMax;
  Refuse("an aggregate needs sum, min or max");
}

admin::Type TypeOf(Aggregate function) {
  admin::Type type;
  admin::Type::Aggregate& aggregate = *type.mutable_aggregate_type();
  aggregate.mutable_input_type()
      ->mutable_int64_type()
      ->mutable_encoding()
      ->mutable_big_endian_bytes();
  *aggregate.mutable_state_type() = aggregate.input_type();
  if (function == Aggregate::kSum) aggregate.mutable_sum();
  if (function == Aggregate::kMin) aggregate.mutable_min();
  if (function == Aggregate::kMax) aggregate.mutable_max();
  return type;
}

// An annotation that another program has written counts as none.
admin::ColumnFamily Annotation(const Family& family) {
  admin::ColumnFamily stored;
  if (!stored.ParseFromString(family.annotation)) stored.Clear();
  return stored;
}

}  // namespace

void SetGcRule(const admin::ColumnFamily& definition, const Schema& schema, Family& family) {
  // An option that is not set would be inherited, if the table has any defaults.
  const AccessGroup* const group =
      schema.FindGroup(family.group.empty() ? kDefaultGroup : family.group);
  const bool inherits = schema.family_defaults != FamilyOptions() ||
                        (group != nullptr && group->defaults != FamilyOptions());
  family.options.max_versions = family.options.ttl_seconds =
      inherits ? std::optional(0) : std::nullopt;
  family.gc_rules.clear();
  for (const GcRule& rule : Flatten(definition.gc_rule())) {
    const int64_t seconds = rule.age_microseconds / kMicrosPerSecond;
    if (rule.age_microseconds == 0) {
      family.options.max_versions = rule.keep;
    } else if (rule == GcRule{0, seconds * kMicrosPerSecond} && seconds <= INT32_MAX) {
      family.options.ttl_seconds = static_cast<int32_t>(seconds);
    } else {
      family.gc_rules.push_back(rule);
    }
  }
  admin::ColumnFamily stored = Annotation(family);
  stored.clear_gc_rule();
  if (definition.has_gc_rule()) stored.set_gc_rule(definition.gc_rule());
  family.annotation = stored.SerializeAsString();
}

void SetValueType(const admin::ColumnFamily& definition, bool is_new, Family& family) {
  constexpr size_t kMaxTypeBytes = 4096;
  admin::Type type = definition.value_type();
  if (type.ByteSizeLong() > kMaxTypeBytes)
    Refuse(fmt::format("a value_type has at most {} bytes", kMaxTypeBytes));
  if (!is_new && (type.has_aggregate_type() != (family.aggregate != Aggregate::kNone) ||
                  AggregateOf(type) != family.aggregate))
    Refuse("Immutable fields 'value_type.aggregate_type' cannot be updated");
  family.aggregate = AggregateOf(type);
  if (type.has_aggregate_type())
    *type.mutable_aggregate_type()->mutable_state_type() = type.aggregate_type().input_type();
  admin::ColumnFamily stored = Annotation(family);
  stored.clear_value_type();
  if (definition.has_value_type()) *stored.mutable_value_type() = std::move(type);
  family.annotation = stored.SerializeAsString();
}

admin::ColumnFamily DefinitionOf(const Family& family) {
  admin::ColumnFamily definition = Annotation(family);
  if (const std::vector<GcRule> rules = GcRulesOf(family); rules != Flatten(definition.gc_rule()))
    definition.set_gc_rule(TreeOf(rules).SerializeAsString());
  if (family.aggregate != Aggregate::kNone && !definition.has_value_type())
    *definition.mutable_value_type() = TypeOf(family.aggregate);
  return definition;
}

}  // namespace colonnade::bigtable
