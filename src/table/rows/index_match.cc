#include "table/rows/index_match.h"

#include <algorithm>
#include <cassert>

#include "model/pattern_matcher.h"
#include "table/cells/declared_entries.h"

namespace colonnade {
namespace {

using Kind = Condition::Kind;
using Ranges = std::vector<KeyRange>;

// A further column that would multiply the ranges of the earlier ones past this is left to a
// filter.
constexpr size_t kMaxProduct = 1000;

bool CanMultiply(size_t prefixes, size_t ranges) {
  return prefixes == 1 || prefixes * ranges <= kMaxProduct;
}

// Halving the lists takes n log n steps for n ranges, where a fold would take n squared.
// REQUIRES: there is a list.
Ranges IntersectionOfAll(std::span<Ranges> lists) {
  assert(!lists.empty());
  if (lists.size() == 1) return std::move(lists.front());
  const size_t half = lists.size() / 2;
  return Intersection(IntersectionOfAll(lists.first(half)), IntersectionOfAll(lists.subspan(half)));
}

bool Tests(const Condition& test, const Term& term) {
  if (term.kind == Term::Kind::kRow) return test.kind == Kind::kRow;
  return test.kind == Kind::kColumn &&
         test.column == ColumnSelector{term.column.family, Pattern::Exact(term.column.qualifier)};
}

bool FitsLiterals(const Condition& test, const SortKey& part) {
  return Tests(test, part.term) && std::ranges::all_of(test.literals, [&](const Literal& literal) {
           return literal.is_number == part.numeric;
         });
}

std::string Encoded(Field value, const SortKey& part) {
  std::string bytes;
  AppendOrdered(bytes, value, part);
  return bytes;
}

// Returns the encoded values that a condition allows a part of the key, if it is a list of them.
std::optional<std::vector<std::string>> PointsOf(const Condition& condition, const SortKey& part) {
  std::vector<std::string> points;
  for (const Condition& test :
       condition.kind == Kind::kOr ? std::span(condition.operands) : std::span(&condition, 1)) {
    if (!FitsLiterals(test, part) || test.comparison != Comparison::kIn) return std::nullopt;
    for (const Literal& literal : test.literals) points.push_back(Encoded(literal.text, part));
  }
  std::ranges::sort(points);
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return points;
}

// The keys whose next part meets conditions. They are worked out once, after a stand-in for the
// parts before it, and then moved to each real prefix.
class PartRanges {
 public:
  explicit PartRanges(const SortKey& part) : part_(part) {}

  static Ranges All() { return {KeyRange::Prefix(std::string(1, kStandIn))}; }

  static Ranges MovedTo(const std::string& prefix, Ranges ranges) {
    for (KeyRange& range : ranges) {
      range.begin.replace(0, 1, prefix);
      range.end = range.end.starts_with(kStandIn) ? prefix + range.end.substr(1)
                                                  : KeyRange::Prefix(prefix).end;
    }
    return ranges;
  }

  // Returns nullopt unless the condition is of this part alone, and ranges express it exactly.
  std::optional<Ranges> Of(const Condition& condition) const {
    if (condition.kind != Kind::kAnd && condition.kind != Kind::kOr) return OfTest(condition);
    std::vector<Ranges> lists;
    for (const Condition& operand : condition.operands) {
      std::optional<Ranges> ranges = Of(operand);
      if (!ranges) return std::nullopt;
      lists.push_back(*std::move(ranges));
    }
    if (condition.kind == Kind::kAnd) return lists.empty() ? All() : IntersectionOfAll(lists);
    Ranges any;
    for (Ranges& ranges : lists) std::ranges::move(ranges, std::back_inserter(any));
    return Union(std::move(any));
  }

 private:
  static constexpr char kStandIn = '-';

  // All keys that start with `bytes`, or none of them.
  struct Bound {
    std::string bytes;
    bool inclusive;
  };

  std::optional<Ranges> OfTest(const Condition& test) const {
    if (!FitsLiterals(test, part_)) return std::nullopt;
    const Bound least{Encoded(std::nullopt, part_), false};
    const Bound greatest{{}, true};
    const auto at = [&](size_t literal, bool inclusive) {
      return Bound{Encoded(test.literals[literal].text, part_), inclusive};
    };
    if (test.comparison == Comparison::kIn) {
      Ranges points;
      for (size_t literal = 0; literal < test.literals.size(); ++literal) {
        points.push_back(Between(at(literal, true), at(literal, true)));
      }
      return Union(std::move(points));
    }
    if (test.comparison == (part_.from_end ? Comparison::kEndsWith : Comparison::kStartsWith)) {
      Bound unended = at(0, true);
      unended.bytes.pop_back();
      return Union({Between(unended, unended)});
    }
    // A number's key cannot tell a missing value from one that is no number.
    if (test.comparison == Comparison::kExists && !part_.numeric) {
      return Ranges{Between(least, greatest)};
    }
    if (part_.from_end) return std::nullopt;
    switch (test.comparison) {
      case Comparison::kNotEqual:
        return Union({Between(least, at(0, false)), Between(at(0, false), greatest)});
      case Comparison::kLess:
      case Comparison::kLessOrEqual:
        return Union({Between(least, at(0, test.comparison == Comparison::kLessOrEqual))});
      case Comparison::kGreater:
      case Comparison::kGreaterOrEqual:
        return Union({Between(at(0, test.comparison == Comparison::kGreaterOrEqual), greatest)});
      default:
        return std::nullopt;
    }
  }

  // The bounds are those of the values, whatever the direction of the keys.
  KeyRange Between(const Bound& lower, const Bound& upper) const {
    const Bound& first = part_.descending ? upper : lower;
    const Bound& last = part_.descending ? lower : upper;
    const KeyRange firsts = KeyRange::Prefix(kStandIn + first.bytes);
    const KeyRange lasts = KeyRange::Prefix(kStandIn + last.bytes);
    return {first.inclusive ? firsts.begin : firsts.end, last.inclusive ? lasts.end : lasts.begin};
  }

  const SortKey& part_;
};

// Completes a match whose keys start with one of the prefixes, and then have `next`.
IndexMatch Narrowed(IndexMatch match, const std::vector<std::string>& prefixes, const SortKey& next,
                    const Conjuncts& conjuncts) {
  std::vector<Ranges> lists = {PartRanges::All()};
  size_t gaps = 0;  // The intersection has at most one range more than the lists have gaps.
  for (const Condition* conjunct : conjuncts) {
    std::optional<Ranges> ranges = PartRanges(next).Of(*conjunct);
    if (!ranges || !CanMultiply(prefixes.size(), gaps + ranges->size())) continue;
    gaps += std::max<size_t>(ranges->size(), 1) - 1;
    lists.push_back(*std::move(ranges));
    match.used.push_back(conjunct);
  }
  const Ranges ranges = IntersectionOfAll(lists);
  if (ranges.empty()) return match;
  for (const std::string& prefix : prefixes) {
    match.entry_ranges.push_back({prefix, PartRanges::MovedTo(prefix, ranges)});
  }
  return match;
}

std::string TermOf(std::string_view bytes) {
  return EncodePart(bytes.substr(0, FamilyIndex::kMaxIndexedBytes));
}

// A term is cut short, so both ends are taken in.
std::optional<KeyRange> TermsOf(Comparison comparison, const std::string& text) {
  std::string term = TermOf(text);
  switch (comparison) {
    case Comparison::kStartsWith:
      term.pop_back();
      return KeyRange::Prefix(term);
    case Comparison::kLess:
    case Comparison::kLessOrEqual:
      return KeyRange{{}, KeyRange::Prefix(term).end};
    case Comparison::kGreater:
    case Comparison::kGreaterOrEqual:
      return KeyRange{term};
    default:
      return std::nullopt;
  }
}

}  // namespace

Condition Simplified(Condition condition) {
  if (condition.kind >= Kind::kColumn) {
    if (condition.comparison != Comparison::kMatches) return condition;
    Condition start = condition;
    start.comparison = Comparison::kStartsWith;
    start.literals = {RequiredPrefix(Pattern::Regex(condition.literals[0].text))};
    return start.literals[0].text.empty() ? std::move(condition)
                                          : std::move(start) && std::move(condition);
  }
  for (Condition& given : std::exchange(condition.operands, {})) {
    Condition operand = Simplified(std::move(given));
    if (operand.kind == condition.kind && condition.kind != Kind::kNot) {
      std::ranges::move(operand.operands, std::back_inserter(condition.operands));
    } else {
      condition.operands.push_back(std::move(operand));
    }
  }
  if (condition.kind != Kind::kNot && condition.operands.size() == 1) {
    return std::move(condition.operands[0]);
  }
  return condition;
}

Conjuncts ConjunctsOf(const Condition& simplified) {
  if (simplified.kind != Kind::kAnd) return {&simplified};
  Conjuncts conjuncts;
  for (const Condition& operand : simplified.operands) conjuncts.push_back(&operand);
  return conjuncts;
}

Conjuncts Without(Conjuncts conjuncts, Conjuncts others) {
  std::ranges::sort(others);
  std::erase_if(conjuncts, [&](const Condition* conjunct) {
    return std::ranges::binary_search(others, conjunct);
  });
  return conjuncts;
}

std::vector<IndexMatch> MatchDeclaredIndex(const IndexLayout& index, const Conjuncts& conjuncts,
                                           size_t most_values) {
  std::vector<IndexMatch> matches;
  std::vector<std::string> prefixes = {std::string(LeadOf(index))};
  for (IndexMatch equal;; ++equal.equalities) {
    const SortKey& next = index.key[equal.equalities];
    matches.insert(matches.begin(), Narrowed(equal, prefixes, next, conjuncts));
    if (equal.equalities == index.definition().columns.size()) return matches;
    const auto equality = std::ranges::find_if(conjuncts, [&](const Condition* conjunct) {
      const auto points = PointsOf(*conjunct, next);
      return points && points->size() <= most_values &&
             CanMultiply(prefixes.size(), points->size());
    });
    if (equality == conjuncts.end()) return matches;
    equal.used.push_back(*equality);
    const std::vector<std::string> points = *PointsOf(**equality, next);
    for (const std::string& prefix : std::exchange(prefixes, {})) {
      for (const std::string& point : points) prefixes.push_back(prefix + point);
    }
  }
}

bool HoldsEveryMatch(const IndexLayout& index, const Conjuncts& conjuncts) {
  const auto needs_first = [&index](const Condition& test) {
    return Tests(test, index.key.front().term);
  };
  return index.first_family == nullptr ||
         std::ranges::any_of(conjuncts, [&](const Condition* conjunct) {
           return conjunct->kind == Kind::kOr ? std::ranges::all_of(conjunct->operands, needs_first)
                                              : needs_first(*conjunct);
         });
}

std::optional<IndexMatch> MatchFamilyIndex(const FamilyLayout& family, const FamilyIndex& index,
                                           const Condition& test, const Conjuncts& conjuncts) {
  if (test.kind != Kind::kColumn || test.column.family != family.name) return std::nullopt;
  Comparison comparison = test.comparison;
  std::vector<Literal> literals = test.literals;
  if (index.kind == FamilyIndexKind::kQualifier) {
    const Pattern& qualifier = test.column.qualifier;
    literals = {RequiredPrefix(qualifier)};
    // Most rows have the unqualified column.
    if (literals[0].text.empty()) return std::nullopt;
    comparison =
        qualifier.kind == Pattern::Kind::kExact ? Comparison::kIn : Comparison::kStartsWith;
  }
  if (comparison == Comparison::kExists || std::ranges::any_of(literals, &Literal::is_number)) {
    return std::nullopt;
  }
  if (comparison == Comparison::kIn && literals.size() > kMaxCursors) {
    Ranges terms;
    for (const Literal& literal : literals) terms.push_back(KeyRange::Prefix(TermOf(literal.text)));
    return IndexMatch{.entry_ranges = {{{}, Union(std::move(terms))}}, .used = {&test}};
  }
  if (comparison == Comparison::kIn) {
    std::vector<std::string> terms;
    terms.reserve(literals.size());
    for (const Literal& literal : literals) terms.push_back(TermOf(literal.text));
    return Narrowed({.equalities = 1, .used = {&test}}, terms, {Term::Row()}, conjuncts);
  }
  const std::optional<KeyRange> terms = TermsOf(comparison, literals[0].text);
  if (!terms) return std::nullopt;
  return IndexMatch{.entry_ranges = {{{}, {*terms}}}, .used = {&test}};
}

IndexMatch MatchRows(const Conjuncts& conjuncts) {
  return Narrowed({}, {""}, {Term::Row()}, conjuncts);
}

}  // namespace colonnade
