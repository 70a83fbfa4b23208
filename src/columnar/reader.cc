#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <map>
#include <numeric>

#include "colonnade/columnar.h"
#include "columnar/column_types.h"
#include "formats/pivot.h"
#include "model/text.h"
#include "model/utf8.h"

namespace colonnade::columnar {

// Has what all kinds of result share: the size of a batch, its columns, and a lasting failure.
class Reader::Builder {
 public:
  virtual ~Builder() = default;

  // Does the work of Reader::Next().
  Batch Next(size_t max_rows);
  bool has_ended() const { return has_ended_; }

 protected:
  // Adds rows until IsFull(). Returns false at the end, having let go of the result.
  virtual bool Fill(Batch& batch, size_t max_rows) = 0;
  // Returns the positions in `columns_`, in the order in which to show the columns.
  virtual std::vector<size_t> Order() const;

  // Gives a column its value in the row that is being added.
  void Put(Batch& batch, size_t column, std::string_view text);
  // Counts bytes that were added without Put().
  void CountBytes(size_t bytes) { batch_bytes_ += bytes; }
  // Returns whether the batch has enough rows or bytes.
  bool IsFull(const Batch& batch, size_t max_rows) const;

  std::vector<Column> columns_;  // The columns with which the next batch starts. They are empty.

 private:
  size_t batch_bytes_ = 0;
  bool has_ended_ = false;
  std::exception_ptr failure_;
};

namespace {

constexpr size_t kMaxColumns = 4096;

// The base for a result in which each item is a row, and the columns are known from the start.
template <class Item>
class ItemBuilder : public Reader::Builder {
 public:
  explicit ItemBuilder(std::optional<Stream<Item>> items) : items_(std::move(items)) {}

 private:
  // Puts the item's values in the row that is being added.
  virtual void Add(Batch& batch, const Item& item) = 0;

  bool Fill(Batch& batch, size_t max_rows) override {
    for (; items_ && !IsFull(batch, max_rows); ++batch.rows) {
      const Item* const item = items_->Next();
      if (item == nullptr) {
        items_.reset();
        return false;
      }
      Add(batch, *item);
    }
    return items_.has_value();
  }

  std::optional<Stream<Item>> items_;
};

// Makes a row of each line of text.
class TextBuilder final : public ItemBuilder<std::string> {
 public:
  TextBuilder(hql::Result& result, ColumnType plain) : ItemBuilder(std::move(result.lines)) {
    columns_.emplace_back("text", plain);
  }

 private:
  void Add(Batch& batch, const std::string& line) override { Put(batch, 0, line); }
};

// Takes the rows of a query in SQL, whose types are known from the start.
class RowsBuilder final : public Reader::Builder {
 public:
  RowsBuilder(Rows rows, ColumnType plain) : batches_(std::move(rows.batches)) {
    for (auto& [name, type] : rows.columns) columns_.emplace_back(std::move(name), type, plain);
  }

 private:
  bool Fill(Batch& batch, size_t max_rows) override {
    while (!IsFull(batch, max_rows)) {
      if (source_ == nullptr || next_ == source_->size) {
        source_ = batches_->Next();
        next_ = 0;
        if (source_ == nullptr) {
          batches_.reset();
          return false;
        }
        CountBytes(source_->arena.bytes());
      }
      const size_t count = std::min(source_->size - next_, max_rows - batch.rows);
      for (size_t at = 0; at < columns_.size(); ++at) {
        for (const Datum& value : std::span(source_->columns[at]).subspan(next_, count))
          batch.columns[at].Append(value);
      }
      next_ += count;
      batch.rows += count;
    }
    return true;
  }

  std::optional<Stream<RowBatch>> batches_;
  const RowBatch* source_ = nullptr;
  size_t next_ = 0;  // The first row of `source_` that has not been taken.
};

// Makes a row of each cell.
class CellBuilder final : public ItemBuilder<CellView> {
 public:
  CellBuilder(hql::Result& result, ColumnType plain) : ItemBuilder(std::move(result.cells)) {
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

// Makes one row of all the cells of a row query that have the same row key, which goes in the first
// column. Most rows have their columns in the same order, so each column remembers which came after
// it, and a cell is looked up by name only where that guess fails.
class PivotBuilder final : public Reader::Builder {
 public:
  PivotBuilder(hql::Result& result, ColumnTypes types, ColumnType plain)
      : cells_(std::move(result.cells)),
        headings_(std::move(*result.headings)),
        index_(headings_),
        types_(std::move(types)) {
    columns_.emplace_back(std::string(formats::kRowColumn), plain);
    sources_.emplace_back();
  }

 private:
  // What ColumnOf() returns for cells that are not shown.
  static constexpr size_t kHidden = SIZE_MAX;

  // The cells that a column shows.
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
    return false;
  }

  void AddRow(Batch& batch) {
    Put(batch, 0, cell_->row);
    row_ = cell_->row;
    for (size_t last = 0; cell_ != nullptr && cell_->row == row_; cell_ = cells_->Next()) {
      if (cell_->family.empty()) continue;  // The row has none of the columns.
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

  // Returns the position of a cell's column, which it adds if it is new.
  size_t ColumnOf(Batch& batch, std::string_view family, std::string_view qualifier) {
    const std::string name = formats::ColumnName(family, qualifier);
    if (const auto known = by_name_.find(name); known != by_name_.end()) return known->second;
    const std::optional<size_t> heading = index_.Find(family, qualifier);
    if (!heading) return kHidden;
    std::optional<Column> column = types_.ColumnFor(headings_[*heading], qualifier);
    if (!column) return kHidden;
    CheckNewColumn(name);
    batch.columns.push_back(columns_.emplace_back(*std::move(column)));
    sources_.push_back({*heading + 1, std::string(family), std::string(qualifier)});
    by_name_[name] = sources_.size() - 1;
    return sources_.size() - 1;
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
      if (formats::AlwaysHasColumn(headings_[rank - 1]) &&
          std::ranges::count(sources_, rank, &Source::rank) == 0) {
        ColumnOf(batch, family, qualifier.text);
      }
    }
  }

  std::vector<size_t> Order() const override {
    std::vector<size_t> order = Builder::Order();
    std::ranges::sort(order, {}, [this](size_t at) {
      return std::tie(sources_[at].rank, sources_[at].qualifier);
    });
    return order;
  }

  std::optional<Stream<CellView>> cells_;
  const std::vector<hql::Heading> headings_;
  const formats::HeadingIndex index_;
  const ColumnTypes types_;
  bool is_first_ = true;
  const CellView* cell_ = nullptr;  // The next to add.
  std::vector<Source> sources_;     // By column.
  std::map<std::string, size_t> by_name_;
  std::string row_;
};

}  // namespace

Batch Reader::Builder::Next(size_t max_rows) {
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
    columns_[at] = column.Emptied();
  }
  return batch;
}

std::vector<size_t> Reader::Builder::Order() const {
  std::vector<size_t> order(columns_.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

void Reader::Builder::Put(Batch& batch, size_t column, std::string_view text) {
  batch.columns[column].PadTo(batch.rows);
  batch.columns[column].Append(text);
  batch_bytes_ += text.size();
}

bool Reader::Builder::IsFull(const Batch& batch, size_t max_rows) const {
  constexpr size_t kMaxBytes = size_t{16} << 20;
  return batch.rows >= max_rows ||
         batch_bytes_ + batch.rows * columns_.size() * sizeof(int64_t) >= kMaxBytes;
}

Reader::Reader(const std::shared_ptr<Database>& database, hql::Result result,
               ReaderOptions options) {
  const ColumnType plain = options.binary ? ColumnType::kBytes : ColumnType::kText;
  if (result.rows) {
    builder_ = std::make_unique<RowsBuilder>(*std::move(result.rows), plain);
  } else if (!result.cells) {
    builder_ = std::make_unique<TextBuilder>(result, plain);
  } else if (!result.headings) {
    builder_ = std::make_unique<CellBuilder>(result, plain);
  } else {
    builder_ =
        std::make_unique<PivotBuilder>(result, ColumnTypes(database, result.table, plain), plain);
  }
}

Reader::Reader(Reader&& other) noexcept = default;
Reader& Reader::operator=(Reader&& other) noexcept = default;
Reader::~Reader() = default;

BatchPtr Reader::Next(size_t max_rows) {
  assert(max_rows > 0);
  return std::make_shared<const Batch>(builder_->Next(max_rows));
}

bool Reader::has_ended() const { return builder_->has_ended(); }

ArrowArrayStream ToArrowStream(Reader reader) {
  const BatchPtr first = reader.Next();
  const auto rest = std::make_shared<Reader>(std::move(reader));
  return ToArrowStream(first, [unread = first, rest]() mutable {
    return unread ? std::exchange(unread, nullptr) : rest->Next();
  });
}

}  // namespace colonnade::columnar
