#include "table/rows/access.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "exec/task.h"
#include "model/query_text.h"
#include "model/text.h"
#include "table/rows/estimate.h"

namespace colonnade {
namespace {

// A condition may have any number of tests, and an index helps with only a few of them at a time.
// These bound what is tried, and the filter checks the rest on each row.
constexpr size_t kMaxTestsPerIndex = 32;  // Of a value or qualifier index.
constexpr size_t kMaxIntersected = 32;
constexpr size_t kMaxIntersectedCursors = 2 * kMaxCursors;
constexpr size_t kMaxPlannedReaders = 20'000;  // Each takes about 2 kB while it is planned.

// An access that might be chosen.
struct Option : Access {
  // The conjuncts that have narrowed it. With none it reads all of an index or of the table.
  Conjuncts used = {};
  std::function<double()> estimate_rows = {};
  size_t cursors = 1;      // How many it holds at a time.
  size_t intersected = 1;  // How many options it is the intersection of.

  // Whether it can be an input of an intersection or a merge.
  bool is_reader() const { return paths.size() == 1 && paths[0].reader && paths[0].is_distinct; }
  const Order& order() const { return paths[0].reader->order(); }
};

using Options = std::vector<Option>;

std::string Describe(std::string stage, const IndexMatch& match) {
  for (const Condition* const& test : match.used) {
    stage.append(&test == match.used.data() ? ": " : " AND ").append(ToText(*test));
  }
  return stage;
}

class OptionFinder {
 public:
  OptionFinder(const ReaderContext& context, const Order& wanted, bool sees_the_past = false)
      : context_(context),
        layout_(context.view->layout),
        wanted_(wanted),
        sees_the_past_(sees_the_past) {}

  // The scan comes last.
  Options Find(const Conjuncts& conjuncts) {
    ThrowIfStopped(context_.stop);
    Options found = OfIndexes(conjuncts);
    Option scan = OfScan(conjuncts);
    Conjuncts served = scan.served;
    for (const Option& option : found) std::ranges::copy(option.served, std::back_inserter(served));
    for (const Condition* conjunct : Without(conjuncts, std::move(served))) {
      if (conjunct->kind != Condition::Kind::kOr) continue;
      std::ranges::move(OfAny(*conjunct), std::back_inserter(found));
    }
    Options options = Intersected(std::move(found));
    options.push_back(std::move(scan));
    return options;
  }

  Options OfIndexes(const Conjuncts& conjuncts) {
    Options options;
    for (const IndexLayout& index : layout_.indexes()) {
      if (sees_the_past_ || !index.is_readable || !HoldsEveryMatch(index, conjuncts)) continue;
      ThrowIfStopped(context_.stop);
      const std::vector<IndexMatch> matches = MatchDeclaredIndex(index, conjuncts, kMaxCursors);
      for (const IndexMatch& match : matches) {
        const Order order = Oriented(
            {index.key.begin() + static_cast<ptrdiff_t>(match.equalities), index.key.end()});
        if (order == wanted_ || (&match == matches.data() && !match.used.empty())) {
          options.push_back(OfDeclared(index, match, order));
        }
      }
    }
    Conjuncts tests = conjuncts;
    std::ranges::stable_partition(
        tests, [](const Condition* test) { return test->comparison == Comparison::kIn; });
    for (const FamilyLayout& family : layout_.families()) {
      for (const FamilyIndex& index : family.family_indexes) {
        if (!index.ready) continue;
        const size_t most = options.size() + kMaxTestsPerIndex;
        for (const Condition* test : tests) {
          if (options.size() == most || readers_ > kMaxPlannedReaders) break;
          ThrowIfStopped(context_.stop);
          const auto match = MatchFamilyIndex(family, index, *test, conjuncts);
          if (match) options.push_back(OfTerms(family, index, *match));
        }
      }
    }
    return options;
  }

  Option OfDeclared(const IndexLayout& index, const IndexMatch& match, const Order& order) {
    Option option = OfEntryRanges(index.record->space, match, [&](EntryRange entry_range) {
      return ReadDeclaredIndex(context_, index, std::move(entry_range), order);
    });
    option.served = match.used;
    Path& path = option.paths[0];
    path.is_live = true;
    if (index.has_copies()) path.copies = &index;
    path.text = {Describe("Index " + ToText(ColumnName{index.definition().name}), match)};
    return option;
  }

  Option OfScan(const Conjuncts& conjuncts) const {
    const IndexMatch match = MatchRows(conjuncts);
    Path path{.reverse = wanted_ == Reversed({{Term::Row()}})};
    if (!match.entry_ranges.empty()) path.rows = match.entry_ranges.front().keys;
    if (path.reverse) std::ranges::reverse(path.rows);
    path.text = {Describe(path.reverse ? "Scan backwards" : "Scan", match)};
    const auto estimate = [view = context_.view, stop = context_.stop, rows = path.rows] {
      ThrowIfStopped(stop);
      return EstimateRows(*view, rows);
    };
    return {{{std::move(path)}, match.used}, match.used, estimate};
  }

 private:
  // Readers must agree in direction to be combined, so all are turned one way.
  Order Oriented(Order order) const {
    if (order == wanted_) return order;
    Order reversed = Reversed(order);
    return reversed == wanted_ || order.back().descending ? reversed : order;
  }

  Option OfTerms(const FamilyLayout& family, const FamilyIndex& index, const IndexMatch& match) {
    const bool is_by_row = match.equalities != 0;
    Order order = {{Term::Value(std::string(family.name))}, {Term::Row()}};
    if (is_by_row) order = Oriented({{Term::Row()}});
    Option option = OfEntryRanges(index.space, match, [&](EntryRange entry_range) {
      return ReadFamilyIndex(context_, index, std::move(entry_range), order);
    });
    option.paths[0].is_distinct = is_by_row;
    option.paths[0].text = {Describe(
        fmt::format("{} index of {}", index.kind == FamilyIndexKind::kValue ? "Value" : "Qualifier",
                    ToText(ColumnName{std::string(family.name)})),
        match)};
    return option;
  }

  template <class Read>
  Option OfEntryRanges(const Space& space, const IndexMatch& match, Read read) {
    std::vector<IndexReaderPtr> readers;
    Segment keys;
    for (EntryRange entry_range : match.entry_ranges) {
      std::ranges::copy(entry_range.keys, std::back_inserter(keys));
      entry_range.keeps_cursor = match.entry_ranges.size() <= kMaxCursors;
      readers.push_back(read(std::move(entry_range)));
    }
    // Even a reader of nothing has its order.
    if (readers.empty()) readers.push_back(read({{}, {KeyRange{"-", "-"}}}));
    const size_t cursors = readers.size();
    readers_ += cursors;
    const auto estimate = [view = context_.view, stop = context_.stop, space,
                           keys = std::make_shared<const Segment>(std::move(keys)),
                           known = std::make_shared<std::optional<double>>()] {
      ThrowIfStopped(stop);
      if (!*known) *known = EstimateEntries(view->reader, space, *keys);
      return **known;
    };
    return {{{Path{Merge(std::move(readers))}}}, match.used, estimate, cursors};
  }

  // Returns the options of an OR: a merge in each order that all of its operands can give, or else
  // the union of the smallest of each.
  Options OfAny(const Condition& any) {
    std::vector<Options> branches;
    for (const Condition& operand : any.operands) {
      if (readers_ > kMaxPlannedReaders) return {};
      const Conjuncts conjuncts = ConjunctsOf(operand);
      Options& options = branches.emplace_back(Find(conjuncts));
      std::erase_if(options, [](const Option& option) { return option.used.empty(); });
      if (options.empty()) return {};
      for (Option& option : options) {
        const bool is_exact = Without(conjuncts, option.served).empty();
        option.served = is_exact ? Conjuncts{&any} : Conjuncts();
      }
    }
    Options options;
    for (const Option& first : branches.empty() ? Options() : branches[0]) {
      if (!first.is_reader()) continue;
      Options inputs;
      size_t cursors = 0;
      for (const Options& branch : branches) {
        const auto same = std::ranges::find_if(branch, [&](const Option& option) {
          return option.is_reader() && option.order() == first.order();
        });
        if (same == branch.end()) break;
        cursors += same->cursors;
        if (cursors > kMaxCursors) break;
        inputs.push_back(*same);
      }
      if (inputs.size() == branches.size()) options.push_back(United(any, inputs, /*merges=*/true));
    }
    if (!options.empty()) return options;
    Options smallest;
    for (const Options& branch : branches) {
      smallest.push_back(*std::ranges::min_element(
          branch, {}, [](const Option& option) { return option.estimate_rows(); }));
    }
    return {United(any, smallest, /*merges=*/false)};
  }

  static Option United(const Condition& any, const Options& inputs, bool merges) {
    std::vector<std::function<double()>> estimates;
    for (const Option& input : inputs) estimates.push_back(input.estimate_rows);
    Option option{{}, {&any}};
    option.cursors = 0;
    option.estimate_rows = [estimates = std::move(estimates)] {
      double rows = 0;
      for (const auto& estimate : estimates) rows += estimate();
      return rows;
    };
    if (std::ranges::all_of(inputs, [](const Option& input) { return !input.served.empty(); })) {
      option.served = {&any};
    }
    for (const Option& input : inputs) {
      std::ranges::copy(input.paths, std::back_inserter(option.paths));
      option.cursors =
          merges ? option.cursors + input.cursors : std::max(option.cursors, input.cursors);
    }
    if (merges) option.paths = {Combined("Merge", Merge, option.paths)};
    return option;
  }

  static Path Combined(std::string stage, IndexReaderPtr (*combine)(std::vector<IndexReaderPtr>),
                       const std::vector<Path>& paths) {
    Path combined{.is_live = true, .copies = paths[0].copies};
    std::vector<IndexReaderPtr> readers;
    std::vector<PlanText> texts;
    for (const Path& path : paths) {
      readers.push_back(path.reader);
      texts.push_back(path.text);
      combined.is_live &= path.is_live;
      if (path.copies != combined.copies) combined.copies = nullptr;
    }
    combined.reader = combine(std::move(readers));
    combined.text = Above(std::move(stage), texts);
    return combined;
  }

  // Replaces the readers of each order with the intersection of those that add something.
  static Options Intersected(Options options) {
    std::ranges::stable_sort(options, std::greater(), [](const Option& option) {
      return std::tuple(option.used.size(), option.served.size(),
                        option.is_reader() && option.paths[0].copies != nullptr);
    });
    Options joined;
    for (const Option& option : options) {
      const auto same = std::ranges::find_if(joined, [&](const Option& known) {
        return known.is_reader() && option.is_reader() && known.order() == option.order();
      });
      if (same == joined.end()) {
        joined.push_back(option);
      } else if (same->intersected < kMaxIntersected &&
                 same->cursors + option.cursors <= kMaxIntersectedCursors &&
                 !Without(option.used, same->used).empty()) {
        ++same->intersected;
        same->cursors += option.cursors;
        same->paths = {Combined("Intersect", Intersect, {same->paths[0], option.paths[0]})};
        std::ranges::copy(option.used, std::back_inserter(same->used));
        std::ranges::copy(option.served, std::back_inserter(same->served));
        same->estimate_rows = [a = same->estimate_rows, b = option.estimate_rows] {
          return std::min(a(), b());
        };
      }
    }
    return joined;
  }

  const ReaderContext& context_;
  const Layout& layout_;
  const Order& wanted_;
  const bool sees_the_past_;
  size_t readers_ = 0;  // How many have been made.
};

const Option& Cheapest(const Options& options, const Order& wanted, int64_t rows_needed) {
  // Below this many rows an index and a sort are quick, and a guess at the alternative is a risk.
  constexpr double kFewRows = 10'000;
  std::vector<const Option*> narrow;
  const Option* ordered = nullptr;  // The last is the scan, which is the quickest way to read all.
  for (const Option& option : options) {
    if (!option.used.empty()) {
      narrow.push_back(&option);
    } else if (option.Gives(wanted)) {
      ordered = &option;
    }
  }
  if (narrow.empty()) return ordered != nullptr ? *ordered : options.back();
  if (narrow.size() == 1 && (narrow[0]->Gives(wanted) || rows_needed == 0)) return *narrow[0];

  double matches = std::numeric_limits<double>::infinity();
  for (const Option* option : narrow) matches = std::min(matches, option->estimate_rows());
  if (ordered != nullptr && matches > kFewRows) narrow.push_back(ordered);
  // An option in the right order stops early, if the matches are spread evenly over it.
  const double needed_share =
      rows_needed == 0 ? 1 : std::min(1.0, static_cast<double>(rows_needed) / (matches + 1));
  constexpr double kSortFactor = 1.2;
  return **std::ranges::min_element(narrow, {}, [&](const Option* option) {
    return (option->estimate_rows() + 1) * (option->Gives(wanted) ? needed_share : kSortFactor);
  });
}

}  // namespace

PlanText Above(std::string stage, const std::vector<PlanText>& inputs) {
  PlanText text = {std::move(stage)};
  for (const PlanText& input : inputs) {
    for (const std::string& line : input) text.push_back("  " + line);
  }
  return text;
}

bool Access::Gives(const Order& order) const {
  if (paths.size() != 1 || !paths[0].is_distinct) return false;
  const Path& path = paths[0];
  return order.empty() ||
         order == (path.reader ? path.reader->order() : Order{{Term::Row(), false, path.reverse}});
}

Access ChooseAccess(const ReaderContext& context, const Conjuncts& conjuncts, const Order& wanted,
                    int64_t rows_needed, bool sees_the_past) {
  return Cheapest(OptionFinder(context, wanted, sees_the_past).Find(conjuncts), wanted,
                  rows_needed);
}

IndexReaderPtr OpenDeclaredIndex(const ReaderContext& context, std::string_view name,
                                 const Condition& where) {
  const Condition simplified = Simplified(where);
  const Conjuncts conjuncts = ConjunctsOf(simplified);
  for (const IndexLayout& index : context.view->layout.indexes()) {
    if (index.definition().name != name || !index.is_readable) continue;
    // The caller relies on the order that equalities leave, however many values they list.
    const IndexMatch match = MatchDeclaredIndex(index, conjuncts, SIZE_MAX).front();
    if (const Conjuncts rest = Without(conjuncts, match.used); !rest.empty()) {
      throw Error(Code::kInvalidArgument,
                  fmt::format("the index {} cannot serve {}", Quoted(name), ToText(*rest.front())));
    }
    const Order order(index.key.begin() + static_cast<ptrdiff_t>(match.equalities),
                      index.key.end());
    return OptionFinder(context, order).OfDeclared(index, match, order).paths[0].reader;
  }
  throw Error(Code::kIndexNotFound,
              fmt::format("the table has no finished index {}", Quoted(name)));
}

}  // namespace colonnade
