#include "api/row_store.h"
#include "model/path.h"
#include "objects/registry.h"
#include "server/guards.h"

namespace colonnade::server {
namespace {

using enum Level;

class GuardedWriter final : public Writer {
 public:
  GuardedWriter(std::unique_ptr<Writer> writer, std::function<void()> check)
      : writer_(std::move(writer)), check_(std::move(check)) {}

  void Write(std::span<const CellView> cells) override {
    check_();
    writer_->Write(cells);
  }
  void Flush() override { writer_->Flush(); }
  void Discard() override { writer_->Discard(); }

 private:
  const std::unique_ptr<Writer> writer_;
  const std::function<void()> check_;
};

class GuardedRowStore final : public RowStore {
 public:
  // `check` throws unless the identity has the level in the table's namespace.
  GuardedRowStore(std::shared_ptr<RowStore> store, std::function<void(Level)> check)
      : store_(std::move(store)), check_(std::move(check)) {}

  // To open it took the grant to read.
  uint32_t id() const override { return store_->id(); }
  const TableShape& shape() const override { return store_->shape(); }
  const std::vector<IndexDefinition>& indexes() const override { return store_->indexes(); }
  Workspace workspace() const override { return store_->workspace(); }
  Limits limits() const override { return store_->limits(); }

  std::unique_ptr<RowAccess> Choose(const RowRead& read, const ReadContext& context) override {
    return With(kRead).Choose(read, context);
  }
  std::unique_ptr<CellFetcher> Fetch(const CellChoice& cells, const ReadContext& context) override {
    return With(kRead).Fetch(cells, context);
  }
  Stream<CellView> FetchAll(const CellChoice& cells, const ReadContext& context) override {
    return With(kRead).FetchAll(cells, context);
  }
  double EstimateRows() override { return With(kRead).EstimateRows(); }
  int64_t EstimateBytes() override { return With(kRead).EstimateBytes(); }
  std::vector<RowSample> SampleRows(std::string_view start, std::string_view end,
                                    uint64_t piece_bytes) override {
    return With(kRead).SampleRows(start, end, piece_bytes);
  }
  void Edit(std::span<const std::string> likely_keys,
            absl::FunctionRef<void(RowTransaction&)> body) override {
    With(kWrite).Edit(likely_keys, body);
  }
  void EditRow(std::string_view row, const std::stop_token& stop,
               absl::FunctionRef<std::vector<Cell>(LockedRow&)> body) override {
    With(kWrite).EditRow(row, stop, body);
  }
  int64_t GenerateKeys(size_t count) override { return With(kWrite).GenerateKeys(count); }
  void Truncate(const std::stop_token& stop) override { With(kWrite).Truncate(stop); }

 private:
  RowStore& With(Level level) const {
    check_(level);
    return *store_;
  }

  const std::shared_ptr<RowStore> store_;
  const std::function<void(Level)> check_;
};

class GuardedTable final : public Table {
 public:
  GuardedTable(std::shared_ptr<Table> table, std::shared_ptr<const Rights> rights)
      : table_(std::move(table)), rights_(std::move(rights)) {}

  // The id needs no grant, since it tells nothing but which table this is.
  std::string Id() const override { return table_->Id(); }
  std::string Path() const override { return With(kRead).Path(); }
  Schema GetSchema() const override { return With(kRead).GetSchema(); }
  std::shared_ptr<const Snapshot> TakeSnapshot() override { return With(kRead).TakeSnapshot(); }
  std::vector<Split> Splits() override { return With(kRead).Splits(); }
  std::vector<IndexDefinition> Indexes() const override { return With(kRead).Indexes(); }

  std::shared_ptr<RowStore> OpenRowStore() override {
    std::shared_ptr<RowStore> store = table_->OpenRowStore();
    if (!store) return nullptr;
    With(kRead);
    return std::make_shared<GuardedRowStore>(std::move(store),
                                             [guard = *this](Level level) { guard.With(level); });
  }

  void Write(std::span<const CellView> cells) override {
    const std::string path = table_->Path();
    RequireForRow(kWrite, path, cells.empty() ? "" : cells.front().row);
    if (path == objects::kRegistryTable) {
      for (const CellView& cell : cells) RequireForRow(kWrite, path, cell.row);
    }
    table_->Write(cells);
  }
  std::unique_ptr<Writer> NewWriter(const WriterOptions& options) override {
    return std::make_unique<GuardedWriter>(With(kWrite).NewWriter(options),
                                           [guard = *this] { guard.With(kWrite); });
  }
  bool CheckAndMutate(std::string_view row, const std::vector<Expectation>& expected,
                      const std::vector<CellView>& mutations) override {
    return ForRow(kWrite, row).CheckAndMutate(row, expected, mutations);
  }

  std::optional<std::string> Get(std::string_view row, std::string_view family,
                                 std::string_view qualifier, const ReadOptions& options) override {
    return ForRow(kRead, row).Get(row, family, qualifier, options);
  }
  Stream<CellView> Scan(const ScanSpec& spec, const ReadOptions& options) override {
    return With(kRead).Scan(spec, options);
  }
  int64_t CountRows(const ScanSpec& spec, const ReadOptions& options) override {
    return With(kRead).CountRows(spec, options);
  }
  RowPage ReadPage(const RowSlice& slice, const std::optional<CellPosition>& after, PageSize size,
                   const ReadOptions& options) override {
    return With(kRead).ReadPage(slice, after, size, options);
  }
  Selection<CellView> Select(const RowQuery& query, const ReadOptions& options) override {
    return With(kRead).Select(Checked(query), options);
  }
  Selection<ResultLine> SelectLines(const RowQuery& query, const ReadOptions& options) override {
    return With(kRead).SelectLines(Checked(query), options);
  }
  std::vector<std::string> Explain(const RowQuery& query, const ReadOptions& options) override {
    return With(kRead).Explain(Checked(query), options);
  }
  IndexReaderPtr OpenIndex(std::string_view name, const Condition& where,
                           const ReadOptions& options) override {
    return With(kRead).OpenIndex(name, where, options);
  }
  ChangePage ReadChanges(const ChangeOptions& options) override {
    return With(kRead).ReadChanges(options);
  }
  std::string ChangeToken(const ReadOptions& options) override {
    return With(kRead).ChangeToken(options);
  }
  IndexReport VerifyIndexes(std::stop_token stop) override {
    return With(kRead).VerifyIndexes(stop);
  }

  void Alter(const Schema& schema, std::stop_token stop) override {
    With(kAdmin).Alter(schema, stop);
  }
  void CreateIndex(const IndexDefinition& index, std::stop_token stop) override {
    With(kAdmin).CreateIndex(index, stop);
  }
  void DropIndex(std::string_view name) override { With(kAdmin).DropIndex(name); }
  void RebuildIndexes(IndexKinds kinds, std::stop_token stop) override {
    With(kAdmin).RebuildIndexes(kinds, stop);
  }
  void Compact(Compaction kind, std::stop_token stop) override { With(kAdmin).Compact(kind, stop); }

 private:
  // Returns the table if the identity has the level in its namespace, and else throws.
  Table& With(Level level) const {
    rights_->Require(level, ParentPath(table_->Path()));
    return *table_;
  }
  // Returns the table if the identity has the level for that row, and else throws.
  Table& ForRow(Level level, std::string_view row) const {
    RequireForRow(level, table_->Path(), row);
    return *table_;
  }

  // The definition of an object store belongs to the store's namespace.
  void RequireForRow(Level level, const std::string& path, std::string_view row) const {
    const bool is_by_row =
        path == objects::kRegistryTable && !rights_->Allow(level, ParentPath(path));
    rights_->Require(level, ParentPath(is_by_row ? CanonicalPath(row) : path));
  }

  // Returns the query with its joined table unguarded, provided that this may be read.
  static RowQuery Checked(RowQuery query) {
    if (!query.join) return query;
    if (const auto joined = std::dynamic_pointer_cast<GuardedTable>(query.join->table)) {
      joined->With(kRead);
      query.join->table = joined->table_;
    }
    return query;
  }

  std::shared_ptr<Table> table_;
  std::shared_ptr<const Rights> rights_;
};

}  // namespace

std::shared_ptr<Table> Guard(std::shared_ptr<Table> table, std::shared_ptr<const Rights> rights) {
  return std::make_shared<GuardedTable>(std::move(table), std::move(rights));
}

}  // namespace colonnade::server
