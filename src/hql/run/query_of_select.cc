#include "hql/run/query_of_select.h"

#include <fmt/core.h>

#include <algorithm>

#include "hql/run/scan_of_select.h"
#include "model/path.h"
#include "model/query_text.h"
#include "model/text.h"

namespace colonnade::hql {
namespace {

[[noreturn]] void Refuse(std::string_view problem) { throw Error(Code::kHqlParseError, problem); }

[[noreturn]] void RefuseInRowQuery(std::string_view what) {
  Refuse(fmt::format("a row query cannot have {}: it belongs in a plain SELECT CELLS", what));
}

class QueryBuilder {
 public:
  QueryBuilder(const Select& select, const Execution& run) : select_(select) {
    for (const TableSource* source : {&select.table, select.join ? &select.join->table : nullptr}) {
      if (source == nullptr) continue;
      const std::shared_ptr<Table> table = run.OpenTable(source->name);
      tables_.push_back({source->alias.value_or(source->name), table, table->GetSchema()});
    }
    if (select.join && tables_[0].name == tables_[1].name) {
      Refuse("a table that is joined with itself needs a second name: JOIN table AS name");
    }
  }

  BoundQuery Build() && {
    if (select_.join) AddJoin(*select_.join);
    AddWhere(select_.where);
    for (const Subject& subject : select_.group_by) query_.group_by.push_back(TermOf(subject));
    for (const OrderKey& key : select_.order_by) {
      query_.order_by.push_back({TermOf(key.subject), key.numeric, key.descending});
    }
    AddOptions(select_.scan);
    std::optional<std::vector<Heading>> headings = HasLines() ? AddFields() : AddColumns();
    return {tables_[0].table, std::move(query_), std::move(headings)};
  }

 private:
  struct NamedTable {
    std::string name;
    std::shared_ptr<Table> table;
    Schema schema;
  };

  const NamedTable& TableAt(Side side) const { return tables_[static_cast<size_t>(side)]; }

  bool IsCounter(Side side, const std::string& name) const {
    const Family* const family = TableAt(side).schema.FindFamily(name);
    return family != nullptr && family->options.counter.value_or(false);
  }

  Side SideOf(const Subject& subject) const {
    if (subject.kind == Term::Kind::kCountRows || (!subject.table && tables_.size() == 1)) {
      return Side::kLeft;
    }
    const auto fits = [&](const NamedTable& table) {
      if (subject.table) {
        return *subject.table == table.name || *subject.table == BaseName(table.name);
      }
      return subject.kind == Term::Kind::kRow ||
             table.schema.FindFamily(subject.column.family) != nullptr;
    };
    const auto fitting = std::ranges::count_if(tables_, fits);
    if (fitting == 0 && subject.table) {
      Refuse(fmt::format("the query reads no table {}", Quoted(*subject.table)));
    }
    if (fitting == 2) {
      Refuse(
          fmt::format("both tables have {}: put the table's name and a dot in front",
                      subject.kind == Term::Kind::kRow ? "a ROW" : Quoted(subject.column.family)));
    }
    return fitting == 1 && !fits(tables_[0]) ? Side::kRight : Side::kLeft;
  }

  Term TermOf(const Subject& subject) const {
    if (subject.kind == Term::Kind::kRow) return Term::Row(SideOf(subject));
    if (subject.column.qualifier.kind > Pattern::Kind::kExact) {
      Refuse(fmt::format("{} stands where one column is needed", ToText(subject.column)));
    }
    return {subject.kind, {subject.column.family, subject.column.qualifier.text}, SideOf(subject)};
  }

  void AddJoin(const Join& join) {
    query_.join = TableJoin{join.kind, tables_[1].table};
    if (join.equal.empty()) return;
    const Term terms[] = {TermOf(join.equal[0]), TermOf(join.equal[1])};
    if (terms[0].side == terms[1].side) Refuse("ON compares something of each table");
    for (const Term& term : terms) {
      if (term.kind == Term::Kind::kValue) {
        (term.side == Side::kLeft ? query_.join->left : query_.join->right) = term.column;
      }
    }
  }

  void AddWhere(const Test& where) {
    const bool is_and = where.kind == Test::Kind::kAnd;
    for (const Test& test : is_and ? std::span(where.operands) : std::span(&where, 1)) {
      if (test.kind == Test::Kind::kTimes) {
        AddTimes(test, query_.start_time, query_.end_time);
      } else {
        query_.where.operands.push_back(ConditionOf(test, is_and));
      }
    }
  }

  Condition ConditionOf(const Test& test, bool is_in_and) const {
    using enum Test::Kind;
    if (test.kind == kCells) RefuseInRowQuery("CELL");
    if (test.kind == kValueRegexp) RefuseInRowQuery("VALUE REGEXP");
    if (test.kind == kTimes) Refuse("TIMESTAMP cannot stand beneath OR, NOT or an inner AND");
    if (test.kind == kOr && is_in_and && !test.parenthesized) {
      Refuse("a mixture of AND and OR needs parentheses");
    }
    Condition condition{test.kind == kOr    ? Condition::Kind::kOr
                        : test.kind == kNot ? Condition::Kind::kNot
                                            : Condition::Kind::kAnd};
    for (const Test& operand : test.operands) {
      condition.operands.push_back(ConditionOf(operand, test.kind == kAnd));
    }
    for (const auto& [comparison, literals] : test.comparisons) {
      condition.operands.push_back(WhereOf(test.subject).Compare(comparison, literals));
    }
    return test.comparisons.size() == 1 ? std::move(condition.operands[0]) : std::move(condition);
  }

  Where WhereOf(const Subject& subject) const {
    const auto& [family, qualifier] = subject.column;
    if (subject.kind == Term::Kind::kRow) return Where::Row(SideOf(subject));
    return {family, qualifier.kind == Pattern::Kind::kAny ? Pattern::Exact("") : qualifier,
            SideOf(subject)};
  }

  void AddOptions(const ScanSpec& scan) {
    if (scan.return_deletes) RefuseInRowQuery("RETURN_DELETES");
    if (scan.scan_and_filter_rows) RefuseInRowQuery("SCAN_AND_FILTER_ROWS");
    query_.offset = scan.row_offset;
    query_.limit = scan.row_limit;
    query_.after = select_.after;
    query_.before = select_.before;
    query_.versions = scan.versions;
    query_.cell_offset = scan.cell_offset;
    query_.cell_limit = scan.cell_limit;
    query_.cell_limit_per_family = scan.cell_limit_per_family;
    query_.keys_only = scan.keys_only;
    query_.do_not_cache = scan.do_not_cache;
  }

  bool HasLines() const {
    const auto is_no_column = [this](const Subject& subject) {
      return subject.kind > Term::Kind::kRow ||
             (subject.kind == Term::Kind::kRow &&
              tables_[0].schema.FindFamily(subject.column.family) == nullptr);
    };
    return select_.join || !select_.group_by.empty() ||
           std::ranges::any_of(select_.list, is_no_column) ||
           std::ranges::any_of(query_.order_by, &Term::is_total, &SortKey::term);
  }

  std::vector<Heading> AddFields() {
    if (query_.start_time || query_.end_time)
      Refuse("totals and joins read current values, so they cannot have a test of TIMESTAMP");
    for (const Subject& subject : select_.list) query_.fields.push_back(TermOf(subject));
    for (size_t at = 0; select_.list.empty() && at < tables_.size(); ++at) {
      const auto side = static_cast<Side>(at);
      query_.fields.push_back(Term::Row(side));
      for (const Family& family : tables_[at].schema.families) {
        if (!family.dropped) query_.fields.push_back(Term::Value(family.name, {}, side));
      }
    }
    std::vector<Heading> headings;
    for (const Term& term : query_.fields) {
      headings.push_back({ToText(term, select_.join ? TableAt(term.side).name + "." : ""),
                          term.is_total() || IsCounter(term.side, term.column.family),
                          {term.column.family, Pattern::Exact(term.column.qualifier)},
                          term.kind,
                          TableAt(term.side).table});
    }
    return headings;
  }

  std::optional<std::vector<Heading>> AddColumns() {
    for (const Subject& subject : select_.list) {
      SideOf(subject);  // Refuses the name of another table.
      query_.columns.push_back(subject.column);
    }
    const CellFormat& format = select_.format;
    if (select_.says == Select::Says::kCells || format.timestamps || format.revisions ||
        query_.versions > 1) {
      return std::nullopt;
    }
    std::vector<Heading> headings;
    if (format.keys_only) return headings;
    std::vector<ColumnSelector> columns = query_.columns;
    for (const Family& family : tables_[0].schema.families) {
      if (select_.list.empty() && !family.dropped) columns.push_back({family.name});
    }
    for (const ColumnSelector& column : columns) {
      headings.push_back({ToText(column), IsCounter(Side::kLeft, column.family), column,
                          Term::Kind::kValue, tables_[0].table});
    }
    return headings;
  }

  const Select& select_;
  std::vector<NamedTable> tables_;  // By side.
  RowQuery query_;
};

}  // namespace

BoundQuery QueryOf(const Select& select, const Execution& run) {
  return QueryBuilder(select, run).Build();
}

}  // namespace colonnade::hql
