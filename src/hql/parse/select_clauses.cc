#include <algorithm>
#include <set>

#include "hql/parse/clauses.h"

namespace colonnade::hql {
namespace {

std::vector<ColumnSelector> ParseColumns(TokenStream& in) {
  constexpr std::string_view kWhat = "'*' or a column";
  if (in.Accept("*")) return {};
  return ParseList(in, [&] {
    if (in.Sees("FROM")) in.FailExpecting(kWhat);
    return ParseColumn(in, kWhat);
  });
}

Pattern ParseQualifier(TokenStream& in) {
  if (in.Accept("*")) return Pattern::Prefix("");
  if (in.Accept("^")) return Pattern::Prefix(in.Name("the start of a qualifier"));
  if (in.Sees(Token::Kind::kRegex)) return Pattern::Regex(in.Regex());
  return Pattern::Exact(in.Name("a qualifier"));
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
      return AcceptFlag("LIVE", select_.is_live) || AcceptSharedOption();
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

bool IsTestOfDump(const AnyTest& any) {
  using enum Test::Kind;
  const Test::Kind kind = any.front().kind;
  return kind == kTimes || kind == kRowRegexp || kind == kValueRegexp;
}

}  // namespace

ColumnSelector ParseColumn(TokenStream& in, std::string_view what) {
  ColumnSelector column{in.Name(what)};
  if (in.Accept(":")) column.qualifier = ParseQualifier(in);
  return column;
}

Statement ParseSelect(TokenStream& in) {
  Select select;
  // A family may be called "cells".
  if (!in.Sees("FROM", 1) && !in.Sees(",", 1) && !in.Sees(":", 1)) in.Accept("CELLS");
  select.scan.columns = ParseColumns(in);
  in.Expect("FROM");
  select.table = ParseTableName(in);
  if (in.Accept("WHERE")) select.where = ParseWhere(in);
  for (OptionParser options(in, select); options.AcceptSelectOption();) continue;
  select.format.markers = select.scan.return_deletes;
  return select;
}

Statement ParseDumpTable(TokenStream& in) {
  Select dump{.table = ParseTableName(in),
              .scan = {.do_not_cache = true},
              .format = {.timestamps = true, .nanoseconds = true, .is_dump = true}};
  if (in.Accept("COLUMNS")) dump.scan.columns = ParseColumns(in);
  if (const Token where = in.Peek(); in.Accept("WHERE")) {
    dump.where = ParseWhere(in);
    if (!std::ranges::all_of(dump.where, IsTestOfDump))
      in.Fail(where, "DUMP TABLE tests only TIMESTAMP, ROW REGEXP and VALUE REGEXP");
  }
  for (OptionParser options(in, dump); options.AcceptDumpOption();) continue;
  return dump;
}

}  // namespace colonnade::hql
