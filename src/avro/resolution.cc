#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>
#include <tuple>

#include "avro/internal.h"
#include "avro/logical_types.h"
#include "colonnade/avro/codec.h"

namespace colonnade::avro {
namespace {

// Avro compares names without their namespaces.
bool IsSameKind(const Node& writer, const Node& reader) {
  const auto is_writers = [&writer](std::string_view name) {
    return name.substr(name.rfind('.') + 1) == writer.short_name();
  };
  return writer.type == reader.type && writer.size == reader.size &&
         (!writer.decimal || !reader.decimal || writer.decimal == reader.decimal) &&
         (is_writers(reader.name) || std::ranges::any_of(reader.aliases, is_writers));
}

bool IsPromotion(Type from, Type to) {
  using enum Type;
  return (from >= kInt && from < to && to <= kDouble) || (from == kString && to == kBytes) ||
         (from == kBytes && to == kString);
}

const Node& BranchFor(const Node& writer, const Node& reader, TimeUnits units, Code code) {
  if (const Node* const branch = ResolveBranch(writer, reader)) {
    CheckSameMeaning(writer, *branch, units, code);
    return *branch;
  }
  const bool is_namesake = reader.FindBranch(writer.name) != nullptr && writer.is_scalar();
  throw FieldError(
      code, is_namesake
                ? fmt::format("{} has another size, precision or scale", writer.short_name())
                : fmt::format("{} cannot be read as {}", Described(writer), Described(reader)));
}

size_t SymbolFor(const std::string& symbol, const Node& reader, Code code) {
  const std::optional<size_t> same = reader.FindSymbol(symbol);
  if (same || reader.default_symbol) return same ? *same : *reader.default_symbol;
  throw FieldError(
      code, fmt::format("{} has neither the symbol {} nor a default", reader.short_name(), symbol));
}

const Value& DefaultOf(const Field& added, Code code) {
  if (!added.default_value) throw FieldError(code, "it is new, and has no default");
  return *added.default_value;
}

Value ResolveAt(const Value& value, const Node& reader, int depth);

Value::Data ResolveContainer(const Value& value, const Node& reader, int depth) {
  CheckDepth(depth++);
  if (reader.type == Type::kMap) {
    Value::Entries entries;
    for (const auto& entry : value.entries()) {
      entries.emplace_hint(entries.end(), entry.first,
                           Within(&FieldError::InEntry, entry.first,
                                  [&] { return ResolveAt(entry.second, *reader.items, depth); }));
    }
    return entries;
  }
  Value::Items items;
  for (size_t at = 0; reader.type == Type::kArray && at < value.size(); ++at) {
    items.push_back(Within(&FieldError::InItem, at,
                           [&] { return ResolveAt(value[at], *reader.items, depth); }));
  }
  for (const Field& field : reader.fields) {
    const std::optional<size_t> at = ResolveField(value.node(), reader, field);
    items.push_back(Within(&FieldError::InField, field.name, [&] {
      return at ? ResolveAt(value.items()[*at], *field.type, depth)
                : DefaultOf(field, Code::kBadValue);
    }));
  }
  return items;
}

Value ResolveAt(const Value& value, const Node& reader, int depth) {
  const Node& node = BranchFor(value.node(), reader, TimeUnits::kConverted, Code::kBadValue);
  switch (node.type) {
    case Type::kLong:
      return {node, ConvertTimeUnit(value.As<int64_t>(), value.node(), node)};
    case Type::kFloat:
      return {node, double{value.As<float>()}};
    case Type::kDouble:
      return {node, value.As<double>()};
    case Type::kString:
      return Value::Of(node, value.As<std::string_view>());
    case Type::kEnum:
      return {node,
              static_cast<int64_t>(SymbolFor(value.As<std::string>(), node, Code::kBadValue))};
    default:
      return {node, node.is_scalar() ? value.data() : ResolveContainer(value, node, depth)};
  }
}

class Checker {
 public:
  explicit Checker(TimeUnits units) : units_(units) {}

  void Check(const Node& writer, const Node& reader, int depth) {
    CheckDepth(depth / 2);
    for (const Node* branch : writer.alternatives()) {
      const Node& node = BranchFor(*branch, reader, units_, Code::kBadSchema);
      for (const std::string& symbol : branch->symbols) SymbolFor(symbol, node, Code::kBadSchema);
      if (node.items != nullptr) Check(*branch->items, *node.items, depth + 1);
      if (node.type == Type::kRecord && seen_.emplace(branch, &node).second) {
        CheckFields(*branch, node, depth + 1);
      }
    }
  }

  std::vector<std::string> dropped;

 private:
  void CheckFields(const Node& writer, const Node& reader, int depth) {
    std::vector<bool> is_read(writer.fields.size());
    for (const Field& field : reader.fields) {
      Within(&FieldError::InField, field.name, [&] {
        const std::optional<size_t> at = ResolveField(writer, reader, field);
        if (!at) return void(DefaultOf(field, Code::kBadSchema));
        if (is_read[*at]) throw FieldError(Code::kBadSchema, "another field has the same alias");
        is_read[*at] = true;
        Check(*writer.fields[*at].type, *field.type, depth);
      });
    }
    for (size_t at = 0; at < is_read.size(); ++at) {
      if (!is_read[at]) {
        dropped.push_back(fmt::format("{}.{}", writer.short_name(), writer.fields[at].name));
      }
    }
  }

  const TimeUnits units_;
  std::set<std::pair<const Node*, const Node*>> seen_;
};

}  // namespace

const Node* ResolveBranch(const Node& writer, const Node& reader) {
  const Node* const only = &reader;
  const std::span<const Node* const> branches =
      reader.type == Type::kUnion ? std::span(reader.branches) : std::span(&only, 1);
  const Node* best = nullptr;
  int best_rank = 0;
  for (const Node* branch : branches) {
    const int rank = IsSameKind(writer, *branch) ? (branch->name == writer.name ? 3 : 2)
                     : IsPromotion(writer.type, branch->type) ? 1
                                                              : 0;
    if (rank > best_rank) std::tie(best, best_rank) = std::pair(branch, rank);
  }
  return best;
}

std::optional<size_t> ResolveField(const Node& writer, const Node& reader, const Field& field) {
  const size_t own = &field - reader.fields.data();
  if (own < writer.fields.size() && writer.fields[own].name == field.name) return own;
  std::optional<size_t> at = writer.FindField(field.name);
  for (const std::string& alias : field.aliases) {
    if (!at && !reader.FindField(alias)) at = writer.FindField(alias);
  }
  return at;
}

Value Resolve(const Value& value, const Node& reader) { return ResolveAt(value, reader, 0); }

std::vector<std::string> CheckResolvable(const Node& writer, const Node& reader, TimeUnits units) {
  Checker checker(units);
  checker.Check(writer, reader, 0);
  return std::move(checker.dropped);
}

}  // namespace colonnade::avro
