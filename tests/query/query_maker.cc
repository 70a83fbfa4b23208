#include "query/query_maker.h"

#include <fmt/core.h>
#include <algorithm>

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

Where SubjectOf(const std::string& column) {
  if (column == "ROW") return Where::Row();
  if (column == "m:*") return {"m", Pattern::Prefix("")};
  return column == "m:x" ? Where("m", "x") : Where(column);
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
  if (column == "ROW")
    return {Prefix(table) + column, table + ".row", {.order_by = {{Term::Row()}}}};
  return {Prefix(table) + column,
          fmt::format("(SELECT {} {} AND col = '{}')", numeric ? "number" : "value", CellsOf(table),
                      column),
          {.order_by = {{Term::Value(column), numeric}}}};
}

Twin QueryMaker::Comparison(const std::string& column) {
  const bool is_number = column == "hits" || (column != "ROW" && (column == "n") != OneIn(8));
  const std::string subject = column == "ROW" ? "row" : is_number ? "number" : "value";
  std::vector<Literal> literals;
  const auto literal = [&] {
    const std::string text = is_number ? Any(kNumbers) : ValueOf(column);
    literals.push_back(is_number ? Literal::Number(text) : Literal(text));
    return is_number ? text : "'" + text + "'";
  };
  const colonnade::Where where = SubjectOf(column);
  if (OneIn(5)) {
    const std::string test = fmt::format("IN ({}, {}, {})", literal(), literal(), literal());
    return {test, subject + " " + test, {.where = where.In(literals)}};
  }
  if (!is_number && OneIn(4)) {
    const std::string part = Any(Texts{"x", "y", "xy", "r1", "1", ""});
    Twin form = Any(std::vector<Twin>{
        {"=^ '" + part + "'", part + "*", {.where = where.StartsWith(part)}},
        {"=$ '" + part + "'", "*" + part, {.where = where.EndsWith(part)}},
        {"=~ /^" + part + "/", part + "*", {.where = where.Matches("^" + part)}},
        {"=~ /" + part + ".*/", "*" + part + "*", {.where = where.Matches(part + ".*")}}});
    form.sql = fmt::format("{} GLOB '{}'", subject, form.sql);
    return form;
  }
  // In the order of Comparison, from kIn on.
  const Texts symbols = {"=", "!=", "<", "<=", ">", ">="};
  const int choice = std::max(0, Below(10) - 4);
  const std::string test = symbols[choice] + " " + literal();
  return {test,
          subject + " " + test,
          {.where = where.Compare(static_cast<colonnade::Comparison>(choice + 1), literals)}};
}

Twin QueryMaker::Test() {
  const std::string table = AnyTable();
  const std::string column =
      Any(Texts{"a", "a", "a", "b", "b", "b", "city", "hits", "m:x", "m:*", "n", "n", "ROW"});
  const std::string cells =
      CellsOf(table) + (column == "ROW" ? "" : " AND col GLOB '" + column + "'");
  if (column != "ROW" && OneIn(10)) {
    return {fmt::format("EXISTS({}{})", Prefix(table), column),
            "EXISTS(SELECT 1 " + cells + ")",
            {.where = SubjectOf(column).Exists()}};
  }
  const Twin comparison = Comparison(column);
  return {Prefix(table) + column + " " + comparison.hql,
          column == "m:*" ? fmt::format("EXISTS(SELECT 1 {} AND {})", cells, comparison.sql)
                          : fmt::format("(SELECT {} {})", comparison.sql, cells),
          comparison.query};
}

Twin QueryMaker::Condition(int depth) {
  if (depth == 0 || OneIn(3)) return Test();
  if (OneIn(6)) {
    const Twin operand = Condition(depth - 1);
    if (!is_two_valued_) return {"NOT " + operand.hql, "NOT " + operand.sql};
    return {"((" + operand.hql + ") IS NOT TRUE)",
            "((" + operand.sql + ") IS NOT TRUE)",
            {.where = !operand.query.where}};
  }
  const bool is_and = OneIn(2);
  Twin chain;
  if (!is_and) chain.query.where.kind = colonnade::Condition::Kind::kOr;
  for (int count = 2 + Below(2); count > 0; --count) {
    const Twin operand = Condition(depth - 1);
    Append(chain, operand, is_and ? " AND " : " OR ");
    chain.query.where.operands.push_back(operand.query.where);
  }
  return {"(" + chain.hql + ")", "(" + chain.sql + ")", chain.query};
}

Twin QueryMaker::Where() {
  if (OneIn(8)) return {"", "WHERE TRUE"};
  const Twin condition = Condition(1 + Below(3));
  return {"WHERE " + condition.hql, "WHERE " + condition.sql, condition.query};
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
    for (const SortKey& its : key.query.order_by)
      order.query.order_by.push_back({its.term, its.numeric, !direction.empty()});
  }
  for (const std::string& tie : ties) {
    order.sql.append(order.sql.empty() ? "" : ", ").append(tie + direction);
  }
  return {keys.empty() ? "" : "ORDER BY " + order.hql,
          order.sql.empty() ? "" : "ORDER BY " + order.sql, order.query};
}

Twin QueryMaker::From() {
  if (!is_join_) return {"FROM t", "FROM " + Keys("t")};
  const std::string kind = Any(Texts{"", "", "LEFT", "RIGHT", "FULL", "CROSS"});
  Twin from{"FROM t " + kind + " JOIN u",
            fmt::format("FROM {} {} JOIN {}", Keys("t"), kind, Keys("u"))};
  if (kind == "CROSS") return from;
  const auto [left, right] = Any(std::vector<std::pair<std::string, std::string>>{
      {"ROW", "ROW"}, {"m:y", "ROW"}, {"ROW", "m:y"}, {"a", "b"}, {"b", "a"}, {"n", "city"}});
  Twin equal = Value("t", left, false);
  Append(equal, Value("u", right, false), " = ");
  Append(from, equal, " ON ");
  return from;
}

Twin QueryMaker::Cells(const std::string& limit) {
  is_join_ = false;
  const Pattern none = Pattern::Exact("");
  const Twin columns = Any(std::vector<Twin>{
      {"*", "TRUE"},
      {"*", "TRUE"},
      {"a:'', n:''", "col IN ('a', 'n')", {.columns = {{"a", none}, {"n", none}}}},
      {"b:''", "col = 'b'", {.columns = {{"b", none}}}},
      {"m, city", "col GLOB 'm:*' OR col = 'city'", {.columns = {{"m"}, {"city"}}}}});
  const Twin where = Where();
  const Twin order = OrderBy(SortKeys(), {"t.row"});
  return {fmt::format("SELECT {} FROM t {} {} {}", columns.hql, where.hql, order.hql, limit),
          fmt::format("SELECT row, col, value FROM (SELECT row AS chosen, row_number() OVER ({}) "
                      "AS place {} {} ORDER BY place {}) JOIN now ON tab = 't' AND row = chosen "
                      "WHERE {} ORDER BY place, col",
                      order.sql, From().sql, where.sql, limit, columns.sql),
          {.columns = columns.query.columns,
           .where = where.query.where,
           .order_by = order.query.order_by,
           .versions = 1}};
}

Twin QueryMaker::CellsInCpp() {
  is_two_valued_ = true;
  Twin twin = Cells("");
  is_two_valued_ = false;
  return twin;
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
    const std::string table = AnyTable();
    const std::string column = Any(Texts{"n", "hits", "a"});
    const Twin text = Value(table, column, false);
    const std::string number = Value(table, column, true).sql;
    if (name == "MIN" || name == "MAX") {
      Append(fields, {name + "(" + text.hql + ")",
                      fmt::format("IIF(COUNT({1}) = COUNT({2}), {0}({1}), {0}({2}))", name, number,
                                  text.sql)});
      continue;
    }
    keys.push_back(name == "*"       ? Twin{"COUNT(*)", "COUNT(*)"}
                   : name == "COUNT" ? Twin{"COUNT(" + text.hql + ")", "COUNT(" + text.sql + ")"}
                                     : Twin{name + "(TRY_CAST(" + text.hql + " AS DOUBLE))",
                                            fmt::format("{}({})", name, number)});
    Append(fields, keys.back());
  }
  const Twin from = From();
  const Twin where = Where();
  const Twin order =
      OrderBy(!keys.empty() && OneIn(2) ? std::vector{Any(keys)} : std::vector<Twin>(), ties);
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
