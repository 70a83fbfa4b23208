#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>

#include "sql/parse/grammar.h"

namespace colonnade::sql {
namespace {

// Those of Hypertable's options that select from a scan's own workings, which SQL does not have.
constexpr std::string_view kOptionsOfScans[] = {"RETURN_DELETES", "SCAN_AND_FILTER_ROWS"};
constexpr std::string_view kFlags[] = {"KEYS_ONLY", "DISPLAY_TIMESTAMPS", "DISPLAY_REVISIONS",
                                       "NO_ESCAPE", "NOESCAPE",           "NO_CACHE"};
constexpr std::string_view kCounts[] = {"MAX_VERSIONS", "REVS", "CELL_LIMIT",
                                        "CELL_LIMIT_PER_FAMILY", "CELL_OFFSET"};

// Reads the options of a Retrieval, which may come in any order.
class OptionParser {
 public:
  OptionParser(Input& in, Retrieval& retrieval) : in_(in), retrieval_(retrieval) {}

  bool AcceptOption() {
    const Token name = in_.Peek();
    hql::CellFormat& format = retrieval_.format;
    if (AcceptCellOption()) {
      if (retrieval_.cell_option.empty()) retrieval_.cell_option = name.text;
    } else if (AcceptOnce("LIMIT", &retrieval_.query.limit)) {
      retrieval_.query.limit = ParseExpr(in_);
    } else if (AcceptOnce("OFFSET", &retrieval_.query.offset)) {
      retrieval_.query.offset = ParseExpr(in_);
    } else if (AcceptOnce("AFTER", &retrieval_.after)) {
      retrieval_.after = TakeString("a page token in quotes");
    } else if (AcceptOnce("BEFORE", &retrieval_.after)) {
      retrieval_.before = TakeString("a page token in quotes");
    } else if (AcceptOnce("INTO FILE", &retrieval_.file)) {
      retrieval_.file = TakeString("a file name in quotes").text;
    } else if (in_.Accept("FS =")) {
      format.separator = in_.TakeSeparator();
    } else if (in_.Accept("NO_ESCAPE") || in_.Accept("NOESCAPE")) {
      format.escape = false;
    } else if (in_.Accept("NO_CACHE")) {
      retrieval_.do_not_cache = true;
    } else {
      return false;
    }
    return true;
  }

 private:
  bool AcceptCellOption() {
    hql::CellFormat& format = retrieval_.format;
    return AcceptFlag("KEYS_ONLY", format.keys_only) ||
           AcceptFlag("DISPLAY_TIMESTAMPS", format.timestamps) ||
           AcceptFlag("DISPLAY_REVISIONS", format.revisions) ||
           AcceptCount("MAX_VERSIONS", retrieval_.versions) ||
           AcceptCount("REVS", retrieval_.versions) ||
           AcceptCount("CELL_LIMIT", retrieval_.cell_limit) ||
           AcceptCount("CELL_LIMIT_PER_FAMILY", retrieval_.cell_limit_per_family) ||
           AcceptCount("CELL_OFFSET", retrieval_.cell_offset);
  }

  bool AcceptFlag(std::string_view name, bool& flag) {
    if (!in_.Accept(name)) return false;
    flag = true;
    return true;
  }

  template <class Integer>
  bool AcceptCount(std::string_view name, Integer& count) {
    if (!AcceptOnce(name, &count)) return false;
    count = static_cast<Integer>(in_.TakeCount(std::numeric_limits<Integer>::max()));
    return true;
  }

  // Takes an option's name and any "=". Two names that set the same `member` exclude each other.
  bool AcceptOnce(std::string_view name, const void* member) {
    if (!in_.Sees(name)) return false;
    if (!given_.insert(member).second)
      in_.Fail(member == &retrieval_.after ? "a query takes one page token"
                                           : "this option is given twice");
    in_.Expect(name);
    in_.Accept("=");
    return true;
  }

  Name TakeString(std::string_view what) {
    if (!in_.Sees(Token::Kind::kString) && !in_.Sees(Token::Kind::kParameter))
      in_.FailExpecting(what);
    return in_.TakeTableName();
  }

  Input& in_;
  Retrieval& retrieval_;
  std::set<const void*> given_;
};

}  // namespace

bool SeesOption(Input& in) {
  const auto sees = [&in](std::string_view phrase) { return in.Sees(phrase); };
  const bool has_string = in.Sees(Token::Kind::kString, 1) || in.Sees(Token::Kind::kParameter, 1);
  const bool has_count =
      in.Sees(Token::Kind::kNumber, 1) || in.Sees(Token::Kind::kParameter, 1) || in.Sees("=", 1);
  return (has_string && (sees("AFTER") || sees("BEFORE"))) ||
         (has_count && std::ranges::any_of(kCounts, sees)) || sees("FS =") || sees("INTO FILE") ||
         std::ranges::any_of(kFlags, sees) || std::ranges::any_of(kOptionsOfScans, sees);
}

Retrieval ParseRetrieval(Input& in) {
  Retrieval retrieval;
  if (in.Accept("EXPLAIN"))
    retrieval.explain =
        in.Accept("ANALYZE") ? Retrieval::Explain::kAnalyze : Retrieval::Explain::kPlan;
  const Token first = in.Peek();
  retrieval.query = ParseUnlimitedQuery(in);
  retrieval.identity = in.Since(first);
  for (OptionParser options(in, retrieval); !in.Sees(Token::Kind::kEnd) && options.AcceptOption();)
    continue;
  in.Refuse("INTO", "this INTO: end the query with INTO FILE 'name', or use CREATE TABLE ... AS");
  for (const std::string_view option : kOptionsOfScans) {
    if (in.Sees(option))
      in.Fail(fmt::format("{} belongs in a SELECT that keeps to HQL's grammar", option));
  }
  retrieval.times = std::move(in.times);
  return retrieval;
}

}  // namespace colonnade::sql
