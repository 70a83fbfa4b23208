#include "table/typed/typed_read.h"

#include <algorithm>
#include "table/typed/key_conditions.h"
#include "table/typed/typed_cells.h"

namespace colonnade {
namespace {

// Makes rows of what a stored table yields. A key's columns come from the row key.
class TypedReader : public RowReader {
 public:
  TypedReader(std::shared_ptr<const TableShape> shape, std::vector<size_t> columns)
      : shape_(std::move(shape)),
        columns_(std::move(columns)),
        key_values_(shape_->columns().size()) {
    for (size_t place = 0; place < columns_.size(); ++place) {
      (shape_->columns()[columns_[place]].key_position != 0 ? key_places_ : cell_places_)
          .push_back(place);
    }
  }

  bool Next(RowBatch& batch) final {
    batch.size = 0;
    batch.columns.resize(columns_.size());
    for (std::vector<Datum>& column : batch.columns) column.clear();
    batch.arena.Clear();
    // A query with a LIMIT may want no more than the first few rows.
    for (; batch.size < most_rows_ && batch.arena.bytes() < kBatchBytes && AddRow(batch);
         ++batch.size)
      continue;
    most_rows_ = std::min(most_rows_ * 4, kBatchRows);
    return batch.size != 0;
  }

 protected:
  // Adds a value to each column, or returns false at the end.
  virtual bool AddRow(RowBatch& batch) = 0;

  // Adds a row whose other columns are NULL.
  void StartRow(std::string_view key, RowBatch& batch) {
    for (std::vector<Datum>& column : batch.columns) column.emplace_back();
    if (key_places_.empty()) return;
    shape_->DecodeKey(batch.arena.Copy(key), key_values_, batch.arena);
    for (const size_t place : key_places_)
      batch.columns[place].back() = key_values_[columns_[place]];
  }

  const Family& ColumnAt(size_t place) const { return shape_->columns()[columns_[place]]; }

  void Set(size_t place, std::string_view stored, RowBatch& batch) const {
    const Family& column = ColumnAt(place);
    batch.columns[place].back() =
        CopyTo(batch.arena, column.type.kind, ValueOfStored(column, stored));
  }

  // The places in a batch of the columns that are no part of the key.
  std::vector<size_t> cell_places_;

 private:
  const std::shared_ptr<const TableShape> shape_;
  const std::vector<size_t> columns_;
  std::vector<size_t> key_places_;
  std::vector<Datum> key_values_;
  size_t most_rows_ = 64;
};

class CellsReader final : public TypedReader {
 public:
  CellsReader(std::shared_ptr<const TableShape> shape, std::vector<size_t> columns,
              Stream<CellView> cells, bool reverse)
      : TypedReader(std::move(shape), std::move(columns)),
        cells_(std::move(cells)),
        cell_(cells_.Next()) {
    std::ranges::sort(cell_places_, {}, [this, reverse](size_t place) {
      return reverse ? -ColumnAt(place).id : ColumnAt(place).id;
    });
  }

 private:
  // A row's cells come in the order of their families' ids, or in its reverse, as the places do.
  bool AddRow(RowBatch& batch) override {
    if (cell_ == nullptr) return false;
    key_ = cell_->row;
    StartRow(key_, batch);
    for (auto next = cell_places_.begin(); cell_ != nullptr && cell_->row == key_;
         cell_ = cells_.Next()) {
      const auto place = std::find_if(next, cell_places_.end(), [this](size_t at) {
        return ColumnAt(at).name == cell_->family;
      });
      if (place == cell_places_.end()) continue;
      Set(*place, cell_->value, batch);
      next = place + 1;
    }
    return true;
  }

  Stream<CellView> cells_;
  const CellView* cell_;  // The first that has not been taken.
  std::string key_;
};

// A line has the row key, and then the columns that are no part of it.
class LinesReader final : public TypedReader {
 public:
  LinesReader(std::shared_ptr<const TableShape> shape, std::vector<size_t> columns,
              Selection<ResultLine> lines)
      : TypedReader(std::move(shape), std::move(columns)), lines_(std::move(lines)) {}

 private:
  bool AddRow(RowBatch& batch) override {
    const ResultLine* const line = lines_.Next();
    if (line == nullptr) return false;
    StartRow(*line->fields.front(), batch);
    for (size_t at = 0; at < cell_places_.size(); ++at) {
      if (const auto& field = line->fields[at + 1]) Set(cell_places_[at], *field, batch);
    }
    return true;
  }

  Selection<ResultLine> lines_;
};

// Returns the sort keys for an order. Where that goes on as the primary key does, the row key takes
// over.
std::vector<SortKey> SortKeysOf(std::span<const RowRead::SortColumn> order, const TableShape& shape,
                                size_t fixed_columns) {
  const std::span<const size_t> fixed = std::span(shape.key()).first(fixed_columns);
  const std::span<const size_t> free = std::span(shape.key()).subspan(fixed_columns);
  std::vector<RowRead::SortColumn> rest;
  std::ranges::copy_if(order, std::back_inserter(rest), [fixed](const auto& key) {
    return std::ranges::count(fixed, key.column) == 0;
  });
  std::vector<SortKey> keys;
  for (size_t at = 0; at < rest.size(); ++at) {
    const auto [position, descending] = rest[at];
    bool follows_key = true;
    for (size_t part = 0; part < std::min(free.size(), rest.size() - at); ++part) {
      follows_key &=
          rest[at + part].column == free[part] && rest[at + part].descending == descending;
    }
    const Family& column = shape.columns()[position];
    keys.push_back({follows_key ? Term::Row() : Term::Value(column.name),
                    !follows_key && IsNumeric(column.type.kind), descending});
    if (follows_key) break;
  }
  return keys;
}

}  // namespace

TypedRead::TypedRead(std::shared_ptr<const Layout> layout, const RowRead& read)
    : layout_(std::move(layout)), shape_(*layout_->shape()), columns_(read.columns) {
  auto [where, fixed_columns] = WithRowTests(read.where, shape_);
  std::vector<SortKey> order = SortKeysOf(read.order, shape_, fixed_columns);
  std::vector<const Family*> families;
  for (const size_t position : columns_) {
    if (shape_.columns()[position].key_position == 0)
      families.push_back(&shape_.columns()[position]);
  }
  const bool is_in_row_order = order.empty() || order.front().term == Term::Row();
  if (!is_in_row_order || MayUseIndex(where)) {
    query_ = {.fields = {Term::Row()},
              .where = std::move(where),
              .order_by = std::move(order),
              .limit = read.limit};
    for (const Family* family : families) query_.fields.push_back(Term::Value(family->name));
    return;
  }
  // Every row has the cells of its key, even if all else is NULL.
  families.push_back(&shape_.columns()[shape_.key().front()]);
  scan_ = {.versions = 1,
           .row_limit = where == Condition() ? read.limit : 0,
           .reverse = !order.empty() && order.front().descending};
  for (const Family* family : families)
    scan_->columns.push_back({family->name, Pattern::Exact("")});
}

std::unique_ptr<RowReader> TypedRead::Start(Table& stored, const ReadOptions& options) const {
  if (scan_)
    return std::make_unique<CellsReader>(layout_->shape(), columns_, stored.Scan(*scan_, options),
                                         scan_->reverse);
  return std::make_unique<LinesReader>(layout_->shape(), columns_,
                                       stored.SelectLines(query_, options));
}

std::vector<std::string> TypedRead::Explain(Table& stored, const ReadOptions& options) const {
  if (!scan_) return stored.Explain(query_, options);
  return {scan_->reverse ? "Scan backwards in one pass" : "Scan in one pass"};
}

bool TypedRead::MayUseIndex(const Condition& condition) const {
  if (condition.kind == Condition::Kind::kRow) return true;
  if (condition.kind != Condition::Kind::kColumn) {
    return std::ranges::any_of(condition.operands,
                               [this](const Condition& operand) { return MayUseIndex(operand); });
  }
  const FamilyLayout& family = *layout_->FindFamily(condition.column.family);
  return family.is_indexed() ||
         std::ranges::any_of(layout_->indexes(), [&family](const IndexLayout& index) {
           return index.key.front().term.column.family == family.name;
         });
}

}  // namespace colonnade
