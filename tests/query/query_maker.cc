#include "query/query_maker.h"

#include <fmt/core.h>

namespace colonnade::test {
namespace {

using Texts = std::vector<std::string>;

void Append(Twin& list, const Twin& item, std::string_view separator = ", ") {
  list.hql.append(list.hql.empty() ? "" : separator).append(item.hql);
  list.sql.append(list.sql.empty() ? "" : separator).append(item.sql);
}

std::string CellsOf(const std::string& table) {
  return fmt::format("FROM now WHERE tab = '{0}' AND row = {0}.row", table);
}

std::string Keys(const std::string& table) {
  return fmt::format("(SELECT row FROM keys WHERE tab = '{0}') {0}", table);
}

}  // namespace

std::string QueryMaker::ValueOf(const std::string& column) {
  if (column == "m:y" || column == "ROW") return Row();
  return Any((column == "n" || column == "hits") != OneIn(6) ? kNumbers : kWords);
}

Twin QueryMaker::Value(const std::string& table, const std::string& column, bool numeric) const {
  if (column == "ROW") return {Prefix(table) + column, table + ".row"};
  return {Prefix(table) + column,
          fmt::format("(SELECT {} {} AND col = '{}')", numeric ? "number" : "value", CellsOf(table),
                      column)};
}

Twin QueryMaker::Comparison(const std::string& column) {
  const bool is_number = column == "hits" || (column != "ROW" && (column == "n") != OneIn(8));
  const std::string subject = column == "ROW" ? "row" : is_number ? "number" : "value";
  const auto literal = [&] { return is_number ? Any(kNumbers) : "'" + ValueOf(column) + "'"; };
  std::string test;
  if (OneIn(5)) {
    test = fmt::format("IN ({}, {}, {})", literal(), literal(), literal());
  } else if (!is_number && OneIn(4)) {
    const std::string part = Any(Texts{"x", "y", "xy", "r1", "1", ""});
    const std::vector<Twin> forms = {{"=^ '" + part + "'", part + "*"},
                                     {"=$ '" + part + "'", "*" + part},
                                     {"=~ /^" + part + "/", part + "*"},
                                     {"=~ /" + part + ".*/", "*" + part + "*"}};
    const Twin form = Any(forms);
    return {form.hql, fmt::format("{} GLOB '{}'", subject, form.sql)};
  } else {
    test = Any(Texts{"=", "=", "=", "=", "=", "!=", "<", "<=", ">", ">="}) + " " + literal();
  }
  return {test, subject + " " + test};
}

Twin QueryMaker::Test() {
  const std::string table = AnyTable();
  const std::string column =
      Any(Texts{"a", "a", "a", "b", "b", "b", "city", "hits", "m:x", "m:*", "n", "n", "ROW"});
  const std::string cells =
      CellsOf(table) + (column == "ROW" ? "" : " AND col GLOB '" + column + "'");
  if (column != "ROW" && OneIn(10)) {
    return {fmt::format("EXISTS({}{})", Prefix(table), column), "EXISTS(SELECT 1 " + cells + ")"};
  }
  const Twin comparison = Comparison(column);
  return {Prefix(table) + column + " " + comparison.hql,
          fmt::format("EXISTS(SELECT 1 {} AND {})", cells, comparison.sql)};
}

Twin QueryMaker::Condition(int depth) {
  if (depth == 0 || OneIn(3)) return Test();
  if (OneIn(6)) {
    const Twin operand = Condition(depth - 1);
    return {"NOT " + operand.hql, "NOT " + operand.sql};
  }
  const std::string word = OneIn(2) ? " AND " : " OR ";
  Twin chain;
  for (int count = 2 + Below(2); count > 0; --count) Append(chain, Condition(depth - 1), word);
  return {"(" + chain.hql + ")", "(" + chain.sql + ")"};
}

Twin QueryMaker::Where() {
  if (OneIn(8)) return {"", "WHERE TRUE"};
  const Twin condition = Condition(1 + Below(3));
  return {"WHERE " + condition.hql, "WHERE " + condition.sql};
}

std::vector<Twin> QueryMaker::SortKeys() {
  std::vector<Twin> keys;
  for (int count = Any(std::vector{0, 0, 1, 1, 1, 2}); count > 0; --count) {
    const std::string column = Any(Texts{"a", "b", "b", "n", "n", "city", "hits", "ROW"});
    const bool says_numeric = column == "n" && !OneIn(4);
    keys.push_back(Value(AnyTable(), column, says_numeric || column == "hits"));
    if (says_numeric) keys.back().hql += " NUMERIC";
  }
  return keys;
}

Twin QueryMaker::OrderBy(const std::vector<Twin>& keys, const Texts& ties) {
  Twin order;
  std::string direction;
  for (const Twin& key : keys) {
    direction = OneIn(3) ? " DESC" : "";
    Append(order, {key.hql + direction, key.sql + direction});
  }
  for (const std::string& tie : ties) {
    order.sql.append(order.sql.empty() ? "" : ", ").append(tie + direction);
  }
  return {keys.empty() ? "" : "ORDER BY " + order.hql,
          order.sql.empty() ? "" : "ORDER BY " + order.sql};
}

Twin QueryMaker::From() {
  if (!is_join_) return {"FROM t", "FROM " + Keys("t")};
  const std::string kind = Any(Texts{"", "", "LEFT", "RIGHT", "FULL", "CROSS"});
  Twin from{"FROM t " + kind + " JOIN u",
            fmt::format("FROM {} {} JOIN {}", Keys("t"), kind, Keys("u"))};
  if (kind == "CROSS") return from;
  const auto [left, right] = Any(std::vector<Twin>{
      {"ROW", "ROW"}, {"m:y", "ROW"}, {"ROW", "m:y"}, {"a", "b"}, {"b", "a"}, {"n", "city"}});
  Twin equal = Value("t", left, false);
  Append(equal, Value("u", right, false), " = ");
  Append(from, equal, " ON ");
  return from;
}

Twin QueryMaker::Cells(const std::string& limit) {
  is_join_ = false;
  const Twin columns = Any(std::vector<Twin>{{"*", "TRUE"},
                                             {"*", "TRUE"},
                                             {"a:'', n:''", "col IN ('a', 'n')"},
                                             {"b:''", "col = 'b'"},
                                             {"m, city", "col GLOB 'm:*' OR col = 'city'"}});
  const Twin where = Where();
  const Twin order = OrderBy(SortKeys(), {"t.row"});
  return {fmt::format("SELECT ROWS {} FROM t {} {} MAX_VERSIONS 1 {}", columns.hql, where.hql,
                      order.hql, limit),
          fmt::format("SELECT row, col, value FROM (SELECT row AS chosen, row_number() OVER ({1}) "
                      "AS place {0} {2} AND "
                      "EXISTS(SELECT 1 {3} AND ({4})) ORDER BY place {5}) JOIN now ON tab = 't' "
                      "AND row = chosen WHERE {4} ORDER BY place, col",
                      From().sql, order.sql, where.sql, CellsOf("t"), columns.sql, limit)};
}

Twin QueryMaker::Totals() {
  is_join_ = OneIn(4);
  Twin fields;
  Twin groups;
  std::vector<Twin> keys;
  Texts ties;
  for (int count = Below(3); count > 0; --count) {
    keys.push_back(Value(AnyTable(), Any(Texts{"a", "b", "city", "m:x"}), false));
    ties.push_back(keys.back().sql);
    Append(groups, keys.back());
  }
  fields = groups;
  for (int count = 1 + Below(2); count > 0; --count) {
    const std::string name = Any(Texts{"*", "*", "COUNT", "SUM", "MIN", "MAX", "AVG"});
    const Twin value = Value(AnyTable(), Any(Texts{"n", "hits", "a"}), name != "COUNT");
    keys.push_back(name == "*" ? Twin{"COUNT(*)", "COUNT(*)"}
                               : Twin{name + "(" + value.hql + ")", name + "(" + value.sql + ")"});
    Append(fields, keys.back());
  }
  const Twin from = From();
  const Twin where = Where();
  const Twin order = OrderBy(OneIn(2) ? std::vector{Any(keys)} : std::vector<Twin>(), ties);
  const std::string group_by = ties.empty() ? "" : "GROUP BY ";
  return {fmt::format("SELECT {} {} {} {}{} {}", fields.hql, from.hql, where.hql, group_by,
                      groups.hql, order.hql),
          fmt::format("SELECT {} {} {} {}{} {}", fields.sql, from.sql, where.sql, group_by,
                      groups.sql, order.sql)};
}

Twin QueryMaker::Join() {
  is_join_ = true;
  Twin fields = {"t.ROW, u.ROW", "t.row, u.row"};
  for (int count = Below(3); count > 0; --count) {
    Append(fields, Value(AnyTable(), Any(kColumns), false));
  }
  const Twin from = From();
  const Twin where = Where();
  const Twin order = OrderBy(SortKeys(), {"t.row", "u.row"});
  return {fmt::format("SELECT {} {} {} {}", fields.hql, from.hql, where.hql, order.hql),
          fmt::format("SELECT {} {} {} {}", fields.sql, from.sql, where.sql, order.sql)};
}

}  // namespace colonnade::test
