#include <set>

#include "hql/parse/clauses.h"

namespace colonnade::hql {
namespace {

std::vector<ColumnSelector> ParseColumns(TokenStream& in) {
  std::vector<ColumnSelector> columns;
  if (in.Accept("*")) return columns;
  do {
    if (in.Sees("FROM")) in.FailExpecting("'*' or a column");
    ColumnSelector& column = columns.emplace_back(ColumnSelector{in.Name("'*' or a column")});
    if (in.Accept(":")) column.qualifier = ParseQualifier(in);
  } while (in.Accept(","));
  return columns;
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
    } else {
      return AcceptSharedOption() || AcceptNumber("LIMIT", scan.row_limit) ||
             AcceptNumber("CELL_LIMIT", scan.cell_limit) ||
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
  if (test.kind != kAnd && test.kind != kTimes && test.kind != kRowRegexp &&
      test.kind != kValueRegexp) {
    in.Fail(where, "DUMP TABLE tests only TIMESTAMP, ROW REGEXP and VALUE REGEXP");
  }
  for (const Test& operand : test.operands) CheckDumpTest(in, where, operand);
}

}  // namespace

Statement ParseSelect(TokenStream& in) {
  Select select;
  // A family may be called "cells".
  if (!in.Sees("FROM", 1) && !in.Sees(",", 1) && !in.Sees(":", 1)) in.Accept("CELLS");
  select.counts_rows = in.Accept("COUNT ( * )");
  if (!select.counts_rows) select.scan.columns = ParseColumns(in);
  in.Expect("FROM");
  select.table = ParseTableName(in);
  if (in.Accept("WHERE")) select.where = ParseWhere(in);
  if (select.counts_rows) return select;
  for (OptionParser options(in, select); options.AcceptSelectOption();) continue;
  return select;
}

Statement ParseDumpTable(TokenStream& in) {
  Select dump{.table = ParseTableName(in),
              .scan = {.do_not_cache = true},
              .format = {.timestamps = true, .nanoseconds = true}};
  if (in.Accept("COLUMNS")) dump.scan.columns = ParseColumns(in);
  if (const Token where = in.Peek(); in.Accept("WHERE")) {
    dump.where = ParseWhere(in);
    CheckDumpTest(in, where, dump.where);
  }
  for (OptionParser options(in, dump); options.AcceptDumpOption();) continue;
  return dump;
}

}  // namespace colonnade::hql
