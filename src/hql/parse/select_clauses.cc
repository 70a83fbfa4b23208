#include <algorithm>
#include <set>

#include "hql/parse/clauses.h"

namespace colonnade::hql {
namespace {

std::vector<Subject> ParseSelectList(TokenStream& in) {
  constexpr std::string_view kWhat = "'*' or a column";
  if (in.Accept("*")) return {};
  return ParseList(in, [&] {
    if (in.Sees("FROM")) in.FailExpecting(kWhat);
    return ParseField(in, kWhat);
  });
}

TableSource ParseTableSource(TokenStream& in) {
  TableSource source{ParseTableName(in)};
  if (in.Accept("AS")) source.alias = in.Name("a name for the table");
  return source;
}

std::optional<Join> ParseJoin(TokenStream& in) {
  using enum TableJoin::Kind;
  constexpr std::string_view kWhat = "a column, or table.ROW";
  constexpr std::pair<std::string_view, TableJoin::Kind> kPhrases[] = {
      {"JOIN", kInner},           {"INNER JOIN", kInner},     {"LEFT JOIN", kLeft},
      {"LEFT OUTER JOIN", kLeft}, {"RIGHT JOIN", kRight},     {"RIGHT OUTER JOIN", kRight},
      {"FULL JOIN", kFull},       {"FULL OUTER JOIN", kFull}, {"CROSS JOIN", kCross}};
  for (const auto& [phrase, kind] : kPhrases) {
    if (!in.Accept(phrase)) continue;
    Join join{kind, ParseTableSource(in)};
    if (kind == kCross) return join;
    in.Expect("ON");
    join.equal.push_back(ParseSubject(in, kWhat));
    in.Expect("=");
    join.equal.push_back(ParseSubject(in, kWhat));
    return join;
  }
  return std::nullopt;
}

// Reads the options of a SELECT or a DUMP TABLE.
class OptionParser {
 public:
  OptionParser(TokenStream& in, Select& select) : in_(in), select_(select) {}

  bool AcceptSelectOption() {
    ScanSpec& scan = select_.scan;
    CellFormat& format = select_.format;
    if (AcceptFlag("KEYS_ONLY", scan.keys_only)) {
      format.keys_only = true;
    } else if (in_.Accept("NO_ESCAPE") || in_.Accept("NOESCAPE")) {
      format.escape = false;
    } else if (in_.Sees("AFTER") || in_.Sees("BEFORE")) {
      if (select_.after || select_.before) in_.Fail("a query takes one page token");
      std::optional<std::string>& token = in_.Sees("AFTER") ? select_.after : select_.before;
      in_.Take();
      token = in_.String("a page token in quotes");
    } else if (AcceptNumber("LIMIT", scan.row_limit)) {
      select_.wants_no_rows = scan.row_limit == 0 && in_.dialect() == Dialect::kSql;
      if (select_.wants_no_rows) scan.row_limit = 1;
    } else {
      return AcceptSharedOption() || AcceptNumber("CELL_LIMIT", scan.cell_limit) ||
             AcceptNumber("CELL_LIMIT_PER_FAMILY", scan.cell_limit_per_family) ||
             AcceptOffset("OFFSET", scan.row_offset, scan.cell_offset) ||
             AcceptOffset("CELL_OFFSET", scan.cell_offset, scan.row_offset) ||
             AcceptFlag("RETURN_DELETES", scan.return_deletes) ||
             AcceptFlag("SCAN_AND_FILTER_ROWS", scan.scan_and_filter_rows) ||
             AcceptFlag("NO_CACHE", scan.do_not_cache) ||
             AcceptFlag("DISPLAY_TIMESTAMPS", format.timestamps) ||
             AcceptFlag("DISPLAY_REVISIONS", format.revisions);
    }
    return true;
  }

  bool AcceptDumpOption() {
    if (in_.Accept("BUCKETS")) {
      in_.Unsigned();
    } else if (in_.Accept("NO_TIMESTAMPS")) {
      select_.format.timestamps = false;
    } else {
      return AcceptSharedOption();
    }
    return true;
  }

 private:
  bool AcceptSharedOption() {
    const Token name = in_.Peek();
    if (in_.Accept("INTO FILE")) {
      in_.SetOnce(select_.file, name, in_.String("a file name in quotes"));
    } else if (in_.Accept("FS")) {
      select_.format.separator = in_.Separator();
    } else {
      int32_t& versions = select_.scan.versions;
      return AcceptNumber("MAX_VERSIONS", versions) || AcceptNumber("REVS", versions);
    }
    return true;
  }

  bool AcceptFlag(std::string_view name, bool& flag) {
    if (!in_.Accept(name)) return false;
    flag = true;
    return true;
  }

  template <class Integer>
  bool AcceptNumber(std::string_view name, Integer& number) {
    if (!in_.Sees(name)) return false;
    if (!given_.insert(&number).second) in_.Fail("this option is given twice");
    in_.Take();
    in_.Accept("=");
    number = static_cast<Integer>(in_.Unsigned(std::numeric_limits<Integer>::max()));
    return true;
  }

  bool AcceptOffset(std::string_view name, int64_t& offset, int64_t other) {
    const Token token = in_.Peek();
    if (!AcceptNumber(name, offset)) return false;
    if (offset != 0 && other != 0) in_.Fail(token, "OFFSET and CELL_OFFSET exclude each other");
    return true;
  }

  TokenStream& in_;
  Select& select_;
  std::set<const void*> given_;
};

void CheckDumpTest(TokenStream& in, const Token& where, const Test& test) {
  using enum Test::Kind;
  if (test.parenthesized || (test.kind != kAnd && test.kind != kTimes && test.kind != kRowRegexp &&
                             test.kind != kValueRegexp)) {
    in.Fail(where, "DUMP TABLE tests only TIMESTAMP, ROW REGEXP and VALUE REGEXP");
  }
  for (const Test& operand : test.operands) CheckDumpTest(in, where, operand);
}

}  // namespace

Statement ParseSelect(TokenStream& in) {
  Select select;
  // A family may be called "cells" or "rows".
  if (!in.Sees("FROM", 1) && !in.Sees(",", 1) && !in.Sees(":", 1) && !in.Sees(".", 1)) {
    select.says = in.Accept("CELLS")  ? Select::Says::kCells
                  : in.Accept("ROWS") ? Select::Says::kRows
                                      : Select::Says::kNothing;
  }
  select.list = ParseSelectList(in);
  in.Expect("FROM");
  select.table = ParseTableSource(in);
  select.join = ParseJoin(in);
  if (in.Accept("WHERE")) select.where = ParseWhere(in);
  if (in.Accept("GROUP BY")) {
    select.group_by = ParseList(in, [&in] { return ParseSubject(in, "a column"); });
  }
  if (in.Accept("ORDER BY")) select.order_by = ParseOrderKeys(in);
  for (OptionParser options(in, select); options.AcceptSelectOption();) continue;
  return select;
}

Statement ParseExplain(TokenStream& in) {
  const bool analyzes = in.Accept("ANALYZE");
  in.Expect("SELECT");
  Statement statement = ParseSelect(in);
  std::get<Select>(statement).explain =
      analyzes ? Select::Explain::kAnalyze : Select::Explain::kPlan;
  return statement;
}

Statement ParseDumpTable(TokenStream& in) {
  Select dump{.table = {ParseTableName(in)},
              .says = Select::Says::kCells,
              .scan = {.do_not_cache = true},
              .format = {.timestamps = true, .nanoseconds = true, .is_dump = true}};
  if (const Token columns = in.Peek(); in.Accept("COLUMNS")) {
    dump.list = ParseSelectList(in);
    if (!std::ranges::all_of(dump.list, &Subject::is_plain)) {
      in.Fail(columns, "DUMP TABLE lists only columns");
    }
  }
  if (const Token where = in.Peek(); in.Accept("WHERE")) {
    dump.where = ParseWhere(in);
    CheckDumpTest(in, where, dump.where);
  }
  for (OptionParser options(in, dump); options.AcceptDumpOption();) continue;
  return dump;
}

}  // namespace colonnade::hql
