#include "colonnade/lookup.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "api/row_store.h"
#include "colonnade/database.h"
#include "model/text.h"
#include "model/types.h"
#include "sql/bind/binder.h"
#include "sql/bind/names.h"
#include "sql/parse/parser.h"

namespace colonnade::sql {
namespace {

// Returns the value of a type that a literal stands for, or NULL unless it is plain that comparing
// a column with the one is as comparing it with the other.
Datum ExactValue(const Literal& literal, DataType type) {
  const bool is_exact_number = type.kind == TypeKind::kInteger || type.kind == TypeKind::kDecimal;
  const bool fits = literal.type != TypeKind::kUntyped ? literal.type == type.kind
                    : literal.is_number ? is_exact_number && ParseInteger(literal.text)
                                        : IsString(type.kind) || IsTemporal(type.kind);
  return fits ? ParseDatum(type, literal.text).value_or(Datum()) : Datum();
}

// A value in the statement: the literal, or if there is none the next parameter.
struct Operand {
  DataType type = {};
  std::optional<Literal> literal = {};
};

class PreparedLookup final : public Lookup {
 public:
  // Returns false if the query is no lookup in that table.
  bool Bind(const Query& query, RowStore& store, size_t parameters) {
    const TableShape& shape = store.shape();
    const Select& select = query.selects.front();
    for (const Family& column : shape.columns()) names_.push_back(column.name);
    const auto add_item = [&](const SelectItem& item) { return AddItem(item, shape); };
    if (!std::ranges::all_of(select.items, add_item) || !AddTests(*select.where, shape) ||
        !AddOrder(query, shape) || parameters != parameters_)
      return false;
    rows_ = store.Prepare(read_);
    return rows_ != nullptr;
  }

  const std::vector<ResultColumn>& columns() const override { return columns_; }

  Outcome Run(std::span<const Literal> parameters, RowBatch& rows) const override {
    if (parameters.size() != parameters_) return Outcome::kDeclined;
    absl::InlinedVector<Datum, 4> values;
    for (auto next = parameters.begin(); const auto& [type, literal] : operands_) {
      values.push_back(ExactValue(literal ? *literal : *next++, type));
      if (values.back().is_null()) return Outcome::kDeclined;
    }
    const int64_t limit = values.size() > read_.tests.size() ? values.back().integer() : INT64_MAX;
    if (limit <= 0) return Outcome::kDeclined;
    return rows_->Read({values.data(), read_.tests.size()}, limit, rows);
  }

 private:
  std::optional<size_t> PositionOf(const Expr& column) const {
    if (column.kind != Expr::Kind::kColumn || column.table || column.qualifier != Pattern())
      return std::nullopt;
    const std::vector<size_t> found = Matching(names_, column.name);
    return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
  }

  bool AddColumn(size_t position, const TableShape& shape) {
    if (std::ranges::count(read_.columns, position) != 0) return false;
    read_.columns.push_back(position);
    columns_.push_back({names_[position], shape.TypeOf(position).type});
    return true;
  }

  bool AddItem(const SelectItem& item, const TableShape& shape) {
    if (item.expr.kind != Expr::Kind::kStar || item.expr.table) {
      const std::optional<size_t> position = item.alias ? std::nullopt : PositionOf(item.expr);
      return position && AddColumn(*position, shape);
    }
    for (size_t position = 0; position < names_.size(); ++position) {
      if (names_[position] != kGeneratedKey && !AddColumn(position, shape)) return false;
    }
    return true;
  }

  bool AddOperand(const Expr& value, DataType type) {
    if (value.kind != Expr::Kind::kLiteral) return false;
    const bool is_parameter = value.source == "?";
    operands_.push_back({type, is_parameter ? std::nullopt : std::optional(value.literal)});
    if (is_parameter) ++parameters_;
    return true;
  }

  bool AddTests(const Expr& test, const TableShape& shape) {
    using enum Comparison;
    if (test.kind != Expr::Kind::kOperator || test.arguments.size() < 2) return false;
    if (test.name == "AND") {
      return std::ranges::all_of(test.arguments,
                                 [&](const Expr& operand) { return AddTests(operand, shape); });
    }
    const std::optional<size_t> position = PositionOf(test.arguments.front());
    const auto add = [&](Comparison comparison, const Expr& value) {
      if (!position) return false;
      read_.tests.push_back({*position, comparison});
      return AddOperand(value, shape.TypeOf(*position).type);
    };
    if (test.name == "BETWEEN")
      return add(kGreaterOrEqual, test.arguments[1]) && add(kLessOrEqual, test.arguments[2]);
    for (const auto& [symbol, comparison] : {std::pair("=", kIn),
                                             {"<", kLess},
                                             {"<=", kLessOrEqual},
                                             {">", kGreater},
                                             {">=", kGreaterOrEqual}}) {
      if (test.name == symbol) return add(comparison, test.arguments[1]);
    }
    return false;
  }

  bool AddOrder(const Query& query, const TableShape& shape) {
    for (const OrderKey& key : query.order_by) {
      const std::optional<size_t> position = PositionOf(key.expr);
      if (!position || key.is_numeric || key.nulls_first == key.descending) return false;
      read_.order.push_back({*position, key.descending});
    }
    if (!query.limit) return true;
    // As in every page, ties are broken by the primary key.
    const bool descending = !read_.order.empty() && read_.order.back().descending;
    for (const size_t position : shape.key()) read_.order.push_back({position, descending});
    return AddOperand(*query.limit, {TypeKind::kInteger});
  }

  std::vector<std::string> names_;  // Of the table's columns.
  std::vector<ResultColumn> columns_;
  LookupRead read_;
  std::vector<Operand> operands_;  // One for each test, and then any LIMIT.
  size_t parameters_ = 0;
  std::unique_ptr<RowLookup> rows_;
};

bool HasFormOfLookup(const Retrieval& retrieval) {
  const Query& query = retrieval.query;
  const Select& select = query.selects.front();
  return retrieval.explain == Retrieval::Explain::kNo && !retrieval.after && !retrieval.before &&
         retrieval.cell_option.empty() && !retrieval.do_not_cache && !retrieval.file &&
         query.with.empty() && query.selects.size() == 1 && !query.offset && !select.says_cells &&
         !select.is_distinct && select.from && select.from->table && !select.from->is_of_versions &&
         select.where && select.group_by.empty() && !select.having;
}

}  // namespace
}  // namespace colonnade::sql

std::unique_ptr<colonnade::Lookup> colonnade::Lookup::Prepare(Database& database,
                                                              std::string_view current_namespace,
                                                              std::string_view statement,
                                                              size_t parameters) try {
  if (database.sql_server() != nullptr || sql::OpeningOf(statement) != sql::Opening::kRetrieval)
    return nullptr;
  const sql::Statement parsed = sql::Parse(statement, std::vector(parameters, Literal(1)));
  const auto& retrieval = std::get<sql::Retrieval>(parsed);
  if (!sql::HasFormOfLookup(retrieval)) return nullptr;
  const auto open = [&]() -> std::shared_ptr<RowStore> {
    const std::optional<std::string> path = sql::FindTable(
        database, current_namespace, retrieval.query.selects.front().from->table->text);
    return path ? database.OpenTable(*path)->OpenRowStore() : nullptr;
  };
  const std::shared_ptr<RowStore> store = open();
  auto lookup = std::make_unique<sql::PreparedLookup>();
  if (!store || !store->shape().is_typed() || !lookup->Bind(retrieval.query, *store, parameters))
    return nullptr;
  // The lookup notices any later change of names, but not one that came just before it.
  const std::shared_ptr<RowStore> again = open();
  return again && again->id() == store->id() ? std::move(lookup) : nullptr;
} catch (const Error&) {
  return nullptr;
}
