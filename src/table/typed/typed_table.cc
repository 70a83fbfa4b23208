#include "table/typed/typed_table.h"

#include <fmt/core.h>
#include "colonnade/stages/transforming.h"
#include "model/mutation_rules.h"
#include "model/number.h"
#include "model/query_rules.h"
#include "model/text.h"
#include "table/typed/typed_cells.h"

namespace colonnade {
namespace {

using ShapePtr = std::shared_ptr<const TableShape>;

[[noreturn]] void RefuseFor(std::string_view what) {
  throw Error(Code::kNotImplemented, fmt::format("this typed table takes no {}: use SQL", what));
}

// In an interval, an empty row is no bound.
void EncodeBound(const TableShape& shape, std::string& row) {
  if (!row.empty() && !shape.is_keyed_by_string()) row = shape.KeyOfText(row);
}

ScanSpec Encoded(ScanSpec spec, const TableShape& shape) {
  if (!spec.row_regexp.empty() && !shape.is_keyed_by_string()) RefuseFor("regexp of rows");
  for (RowInterval& rows : spec.row_intervals) {
    EncodeBound(shape, rows.start);
    EncodeBound(shape, rows.end);
  }
  for (CellInterval& cells : spec.cell_intervals) {
    EncodeBound(shape, cells.start.row);
    EncodeBound(shape, cells.end.row);
  }
  return spec;
}

// Gives each literal the type of what it is compared with.
void Encode(Condition& condition, const TableShape& shape) {
  for (Condition& operand : condition.operands) Encode(operand, shape);
  const std::optional<size_t> position = shape.Find(condition.column.family);
  const bool is_row = condition.kind == Condition::Kind::kRow;
  if (is_row ? shape.is_keyed_by_string()
             : !position || IsString(shape.columns()[*position].type.kind))
    return;
  if (condition.comparison >= Comparison::kStartsWith) {
    if (is_row) RefuseFor("pattern of rows");
    return;
  }
  for (Literal& literal : condition.literals) {
    if (is_row) {
      literal = shape.KeyOfText(literal.text);
      continue;
    }
    const Family& column = shape.columns()[*position];
    const bool is_numeric = IsNumeric(column.type.kind);
    if (!is_numeric || !Number::Parse(literal.text)) {
      const Datum value = ParseDatum(column.type, literal.text).value_or(Datum());
      if (value.is_null())
        throw Error(Code::kBadValue,
                    fmt::format("{} does not fit the column {}, which is {}", Quoted(literal.text),
                                Quoted(column.name), column.type.Name()));
      literal = StoredTextOf({column.type}, value);
    }
    literal.is_number = is_numeric;
  }
}

RowQuery Encoded(RowQuery query, const TableShape& shape) {
  CheckCondition(query.where);
  Encode(query.where, shape);
  for (SortKey& key : query.order_by) {
    const std::optional<size_t> position = shape.Find(key.term.column.family);
    if (key.term.kind == Term::Kind::kValue && position)
      key.numeric |= IsNumeric(shape.columns()[*position].type.kind);
  }
  return query;
}

// Finds the shape of a table, which ALTER may change.
class CurrentShape {
 public:
  CurrentShape(std::shared_ptr<Core> core, std::shared_ptr<TableState> state)
      : core_(std::move(core)), state_(std::move(state)) {}

  // Returns the shape as this process knows it. No change of schema changes the key.
  ShapePtr Known() const {
    core_->owner.Check();
    return state_->layout()->shape();
  }

  // Returns a shape that has the cells' families, if the table has them, even if a peer has just
  // added them.
  ShapePtr For(std::span<const CellView> cells) const {
    ShapePtr shape = Known();
    const auto is_known = [&shape](const CellView& cell) {
      return cell.kind == CellKind::kDeleteRow || shape->Find(cell.family);
    };
    if (std::ranges::all_of(cells, is_known)) return shape;
    core_->catalog.Refresh();
    return Known();
  }

 private:
  const std::shared_ptr<Core> core_;
  const std::shared_ptr<TableState> state_;
};

class TypedWriter final : public Writer {
 public:
  TypedWriter(CurrentShape shape, std::unique_ptr<Writer> stored)
      : shape_(std::move(shape)), stored_(std::move(stored)) {}

  void Write(std::span<const CellView> cells) override {
    const ShapePtr shape = shape_.For(cells);
    TypedMutations mutations(*shape);
    try {
      for (const CellView& cell : cells) mutations.Add(cell);
    } catch (const Error&) {
      stored_->Write(mutations.Finish());  // The cells before a bad one stay buffered.
      throw;
    }
    stored_->Write(mutations.Finish());
  }
  void Flush() override { stored_->Flush(); }
  void Discard() override { stored_->Discard(); }

 private:
  const CurrentShape shape_;
  const std::unique_ptr<Writer> stored_;
};

class TypedTable final : public Table {
 public:
  TypedTable(CurrentShape shape, std::shared_ptr<Table> stored)
      : shape_(std::move(shape)), stored_(std::move(stored)) {}

  void Write(std::span<const CellView> cells) override {
    const ShapePtr shape = shape_.For(cells);
    TypedMutations mutations(*shape);
    for (const CellView& cell : cells) mutations.Add(cell);
    stored_->Write(mutations.Finish());
  }

  std::unique_ptr<Writer> NewWriter(const WriterOptions& options) override {
    return std::make_unique<TypedWriter>(shape_, stored_->NewWriter(options));
  }

  bool CheckAndMutate(std::string_view row, const std::vector<Expectation>& expected,
                      const std::vector<CellView>& cells) override {
    const ShapePtr shape = shape_.For(cells);
    std::vector<Expectation> stored = expected;
    for (Expectation& column : stored) {
      const std::optional<size_t> position = shape->Find(column.family);
      if (position && column.value)
        column.value = StoredTextOf(shape->columns()[*position], *column.value, row);
    }
    TypedMutations mutations(*shape);
    for (const CellView& cell : cells) mutations.Add(cell);
    const std::span<const CellView> all = mutations.Finish();
    return stored_->CheckAndMutate(shape->KeyOfText(row), stored, {all.begin(), all.end()});
  }

  std::optional<std::string> Get(std::string_view row, std::string_view family,
                                 std::string_view qualifier, const ReadOptions& options) override {
    const ShapePtr shape = shape_.Known();
    const std::string key = shape->KeyOfText(row);
    const std::optional<std::string> value = stored_->Get(key, family, qualifier, options);
    return value ? std::optional<std::string>(
                       CellPresenter(shape)({key, family, qualifier, *value}).value)
                 : std::nullopt;
  }

  Stream<CellView> Scan(const ScanSpec& spec, const ReadOptions& options) override {
    const ShapePtr shape = shape_.Known();
    return Stream(stages::Transform(stored_->Scan(Encoded(spec, *shape), options).Release(),
                                    CellPresenter(shape)));
  }

  int64_t CountRows(const ScanSpec& spec, const ReadOptions& options) override {
    return stored_->CountRows(Encoded(spec, *shape_.Known()), options);
  }

  RowPage ReadPage(const RowSlice& slice, const std::optional<CellPosition>& after, PageSize size,
                   const ReadOptions& options) override {
    const ShapePtr shape = shape_.Known();
    RowSlice encoded = slice;
    encoded.row = shape->KeyOfText(slice.row);
    const RowPage stored = stored_->ReadPage(encoded, after, size, options);
    RowPage page{{}, stored.resume_after};
    CellPresenter present(shape);
    for (const CellView& cell : stored.cells) page.cells.push_back(present(cell));
    return page;
  }

  Selection<CellView> Select(const RowQuery& query, const ReadOptions& options) override {
    return stored_->Select(Encoded(query, *shape_.Known()), options);
  }

  Selection<ResultLine> SelectLines(const RowQuery& /*query*/,
                                    const ReadOptions& /*options*/) override {
    RefuseFor("row query of lines");
  }

  std::vector<std::string> Explain(const RowQuery& query, const ReadOptions& options) override {
    return stored_->Explain(Encoded(query, *shape_.Known()), options);
  }

  IndexReaderPtr OpenIndex(std::string_view name, const Condition& where,
                           const ReadOptions& options) override {
    const ShapePtr shape = shape_.Known();
    if (!shape->is_keyed_by_string()) RefuseFor("reader of an index");
    return stored_->OpenIndex(name, Encoded(RowQuery{.where = where}, *shape).where, options);
  }

  IndexReport VerifyIndexes(std::stop_token stop) override {
    IndexReport report = stored_->VerifyIndexes(stop);
    for (IndexFault& fault : report.faults) fault.row = TextIfKey(fault.row).value_or(fault.row);
    return report;
  }

  // An engine may split between two keys, at bytes that are none. Such a split joins the next.
  std::vector<Split> Splits() override {
    std::vector<Split> splits;
    std::string start;
    for (Split& split : stored_->Splits()) {
      const std::optional<std::string> end = split.end_row.empty() ? "" : TextIfKey(split.end_row);
      if (!end) continue;
      split.start_row = std::exchange(start, *end);
      split.end_row = *end;
      splits.push_back(std::move(split));
    }
    return splits;
  }

  // The rest know nothing of keys or values.
  std::shared_ptr<RowStore> OpenRowStore() override { return stored_->OpenRowStore(); }
  ChangePage ReadChanges(const ChangeOptions& options) override {
    return stored_->ReadChanges(options);
  }
  std::string ChangeToken(const ReadOptions& options) override {
    return stored_->ChangeToken(options);
  }
  std::string Id() const override { return stored_->Id(); }
  std::string Path() const override { return stored_->Path(); }
  Schema GetSchema() const override { return stored_->GetSchema(); }
  std::shared_ptr<const Snapshot> TakeSnapshot() override { return stored_->TakeSnapshot(); }
  void Alter(const Schema& schema, std::stop_token stop) override { stored_->Alter(schema, stop); }
  void CreateIndex(const IndexDefinition& index, std::stop_token stop) override {
    stored_->CreateIndex(index, stop);
  }
  void DropIndex(std::string_view name) override { stored_->DropIndex(name); }
  std::vector<IndexDefinition> Indexes() const override { return stored_->Indexes(); }
  void RebuildIndexes(IndexKinds kinds, std::stop_token stop) override {
    stored_->RebuildIndexes(kinds, stop);
  }
  void Compact(Compaction kind, std::stop_token stop) override { stored_->Compact(kind, stop); }

 private:
  std::optional<std::string> TextIfKey(std::string_view bytes) const {
    const ShapePtr shape = shape_.Known();
    try {
      std::string text = shape->TextOfKey(bytes);
      return shape->is_keyed_by_string() || shape->KeyOfText(text) == bytes
                 ? std::optional(std::move(text))
                 : std::nullopt;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  const CurrentShape shape_;
  const std::shared_ptr<Table> stored_;
};

}  // namespace

std::shared_ptr<Table> NewTypedTable(std::shared_ptr<Core> core, std::shared_ptr<TableState> state,
                                     std::shared_ptr<Table> stored) {
  return std::make_shared<TypedTable>(CurrentShape(std::move(core), std::move(state)),
                                      std::move(stored));
}

}  // namespace colonnade
