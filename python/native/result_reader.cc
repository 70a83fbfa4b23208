#include "result_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "column_types.h"
#include "model/pattern_matcher.h"
#include "model/text.h"
#include "model/utf8.h"

namespace colonnade::python {
namespace {

constexpr size_t kMaxColumns = 4096;

std::string ColumnName(std::string_view family, std::string_view qualifier) {
  return qualifier.empty() ? std::string(family) : fmt::format("{}:{}", family, qualifier);
}

// A result in which each item is a row, and the columns are known.
template <class Item>
class ItemReader : public ResultReader {
 public:
  explicit ItemReader(std::optional<Stream<Item>> items) : items_(std::move(items)) {}

 private:
  virtual void Add(Batch& batch, const Item& item) = 0;

  bool Fill(Batch& batch, size_t max_rows) override {
    for (; items_ && !IsFull(batch, max_rows); ++batch.rows) {
      const Item* const item = items_->Next();
      if (item == nullptr) return items_.reset(), false;
      Add(batch, *item);
    }
    return items_.has_value();
  }

  std::optional<Stream<Item>> items_;
};

class TextReader final : public ItemReader<std::string> {
 public:
  TextReader(hql::Result& result, ColumnType plain) : ItemReader(std::move(result.lines)) {
    columns_.emplace_back("text", plain);
  }

 private:
  void Add(Batch& batch, const std::string& line) override { Put(batch, 0, line); }
};

class LineReader final : public ItemReader<ResultLine> {
 public:
  LineReader(hql::Result& result, const ColumnTypes& types, ColumnType plain)
      : ItemReader(std::move(result.records)) {
    for (const hql::Heading& heading : *result.headings) {
      columns_.emplace_back(heading.name,
                            types.Of(heading, heading.columns.qualifier.text).value_or(plain));
    }
  }

 private:
  void Add(Batch& batch, const ResultLine& line) override {
    for (size_t column = 0; column < line.fields.size(); ++column) {
      if (line.fields[column]) Put(batch, column, *line.fields[column]);
    }
  }
};

class CellReader final : public ItemReader<CellView> {
 public:
  CellReader(hql::Result& result, ColumnType plain) : ItemReader(std::move(result.cells)) {
    for (const char* name : {"row", "family", "qualifier", "value"}) {
      columns_.emplace_back(name, plain);
    }
    columns_.emplace_back("timestamp", ColumnType::kInteger);
    if (result.format.markers) columns_.emplace_back("deleted", ColumnType::kBoolean);
  }

 private:
  void Add(Batch& batch, const CellView& cell) override {
    size_t column = 0;
    for (const std::string_view text : {cell.row, cell.family, cell.qualifier, cell.value}) {
      Put(batch, column++, text);
    }
    batch.columns[column++].AppendInteger(cell.timestamp);
    if (column < columns_.size()) {
      Put(batch, column, cell.kind == CellKind::kInsert ? "false" : "true");
    }
  }
};

// The cells of a row query, a row to a row. The first column has the row key.
class RowReader final : public ResultReader {
 public:
  RowReader(hql::Result& result, ColumnTypes types, ColumnType plain)
      : cells_(std::move(result.cells)),
        headings_(std::move(*result.headings)),
        types_(std::move(types)) {
    columns_.emplace_back("row", plain);
    sources_.emplace_back();
  }

 private:
  static constexpr size_t kHidden = SIZE_MAX;

  struct Source {
    size_t rank = 0;  // Its heading's place, from 1.
    std::string family = {};
    std::string qualifier = {};
    size_t successor = 0;  // The column that came next, the last time that this one came.
  };

  bool Fill(Batch& batch, size_t max_rows) override {
    if (std::exchange(is_first_, false)) cell_ = cells_->Next();
    for (; cell_ != nullptr && !IsFull(batch, max_rows); ++batch.rows) AddRow(batch);
    AddAbsentColumns(batch);
    if (cell_ != nullptr) return true;
    cells_.reset();
    headings_.clear();  // They hold the table.
    return false;
  }

  void AddRow(Batch& batch) {
    Put(batch, 0, cell_->row);
    row_ = cell_->row;
    for (size_t last = 0; cell_ != nullptr && cell_->row == row_; cell_ = cells_->Next()) {
      size_t column = sources_[last].successor;
      if (sources_[column].family != cell_->family ||
          sources_[column].qualifier != cell_->qualifier) {
        column = ColumnOf(batch, cell_->family, cell_->qualifier);
        if (column == kHidden) continue;
        sources_[last].successor = column;
      }
      const bool is_first_version = batch.columns[column].size() <= batch.rows;
      if (is_first_version) Put(batch, column, cell_->value);
      last = column;
    }
  }

  size_t ColumnOf(Batch& batch, std::string_view family, std::string_view qualifier) {
    std::string name = ColumnName(family, qualifier);
    if (name == "row") name += ':';
    if (const auto known = by_name_.find(name); known != by_name_.end()) return known->second;
    const auto heading = std::ranges::find_if(headings_, [&](const hql::Heading& it) {
      return it.columns.family == family && PatternMatcher(it.columns.qualifier).Matches(qualifier);
    });
    const auto type = heading == headings_.end() ? std::nullopt : types_.Of(*heading, qualifier);
    if (!type) return kHidden;
    CheckNewColumn(name);
    batch.columns.push_back(columns_.emplace_back(name, *type));
    sources_.push_back({static_cast<size_t>(heading - headings_.begin()) + 1, std::string(family),
                        std::string(qualifier)});
    return by_name_[name] = sources_.size() - 1;
  }

  void CheckNewColumn(const std::string& name) const {
    if (columns_.size() == kMaxColumns) {
      throw Error(Code::kLimitExceeded,
                  fmt::format("the result has over {} columns: use SELECT CELLS", kMaxColumns));
    }
    if (IsUtf8(name) && name.find('\0') == std::string::npos) return;
    throw Error(
        Code::kBadValue,
        fmt::format("{} cannot name a column: use SELECT CELLS with binary=True", Quoted(name)));
  }

  // What was selected is a column even if no row has it.
  void AddAbsentColumns(Batch& batch) {
    for (size_t rank = 1; rank <= headings_.size(); ++rank) {
      const auto& [family, qualifier] = headings_[rank - 1].columns;
      if (qualifier.kind <= Pattern::Kind::kExact &&
          std::ranges::count(sources_, rank, &Source::rank) == 0) {
        ColumnOf(batch, family, qualifier.text);
      }
    }
  }

  std::vector<size_t> Order() const override {
    std::vector<size_t> order = ResultReader::Order();
    std::ranges::sort(order, {}, [this](size_t at) {
      return std::tie(sources_[at].rank, sources_[at].qualifier);
    });
    return order;
  }

  std::optional<Stream<CellView>> cells_;
  std::vector<hql::Heading> headings_;
  const ColumnTypes types_;
  bool is_first_ = true;
  const CellView* cell_ = nullptr;  // The next to add.
  std::vector<Source> sources_;     // By column.
  std::map<std::string, size_t> by_name_;
  std::string row_;
};

}  // namespace

std::unique_ptr<ResultReader> ResultReader::For(const std::shared_ptr<Database>& database,
                                                hql::Result result, bool binary) {
  const ColumnType plain = binary ? ColumnType::kBytes : ColumnType::kText;
  if (!result.cells && !result.records) return std::make_unique<TextReader>(result, plain);
  if (!result.headings) return std::make_unique<CellReader>(result, plain);
  ColumnTypes types(database, *result.headings, plain);
  if (result.records) return std::make_unique<LineReader>(result, types, plain);
  return std::make_unique<RowReader>(result, std::move(types), plain);
}

Batch ResultReader::Next(size_t max_rows) {
  if (failure_) std::rethrow_exception(failure_);
  Batch filled{.columns = columns_};
  batch_bytes_ = 0;
  try {
    if (!has_ended_) has_ended_ = !Fill(filled, max_rows);
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
  Batch batch{.rows = filled.rows};
  for (const size_t at : Order()) {
    Column& column = batch.columns.emplace_back(std::move(filled.columns[at]));
    column.PadTo(batch.rows);
    columns_[at] = Column(column.name(), column.type());
  }
  return batch;
}

std::vector<size_t> ResultReader::Order() const {
  std::vector<size_t> order(columns_.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

void ResultReader::Put(Batch& batch, size_t column, std::string_view text) {
  batch.columns[column].PadTo(batch.rows);
  batch.columns[column].Append(text);
  batch_bytes_ += text.size();
}

bool ResultReader::IsFull(const Batch& batch, size_t max_rows) const {
  constexpr size_t kMaxBytes = size_t{16} << 20;
  return batch.rows >= max_rows ||
         batch_bytes_ + batch.rows * columns_.size() * sizeof(int64_t) >= kMaxBytes;
}

}  // namespace colonnade::python
