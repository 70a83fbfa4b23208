#include "remote/remote_database.h"

#include <atomic>
#include "ColonnadeService.h"
#include "api/forwarding_transaction.h"
#include "api/metrics_source.h"
#include "api/sql_server.h"
#include "colonnade/stages/rows.h"
#include "colonnade/stages/transforming.h"
#include "remote/remote_queries.h"
#include "remote/remote_scan.h"
#include "remote/remote_table.h"
#include "thrift/packed_rows.h"
#include "thrift/structs.h"

namespace colonnade::thrift {
namespace {

auto WithNamespace(std::string_view path) {
  return [path](auto& in) { in.ns = path; };
}

auto WithPath(std::string_view path) {
  return [path](auto& in) { in.path = path; };
}

Rows RowsOf(const std::vector<rpc::ResultColumn>& wire, BatchIteratorPtr<CellView> batches) {
  std::vector<ResultColumn> columns;
  for (const rpc::ResultColumn& column : wire)
    columns.push_back({column.name, FromWire(column.type)});
  auto unpack = [columns](const CellView& cell) { return UnpackRows(columns, cell.value); };
  return {columns, Stream(stages::Transform(std::move(batches), std::move(unpack)))};
}

hql::Result ResultOfQuery(rpc::SqlReply reply, std::shared_ptr<Connections> server,
                          const std::stop_token& stop) {
  const auto summary = std::make_shared<QuerySummary>();
  BatchIteratorPtr<CellView> cells =
      ReadPages(std::move(server), std::move(reply.page), /*can_rewind=*/false, stop, summary);
  if (!reply.columns.empty())
    return {.rows = RowsOf(reply.columns, std::move(cells)), .summary = summary};
  hql::Result result{.cells = Stream(std::move(cells)), .table = reply.table, .summary = summary};
  if (reply.__isset.headings) result.headings.emplace();
  for (const rpc::Heading& heading : reply.headings)
    result.headings->push_back({FromWire(heading.columns), FromWire(heading.type)});
  return result;
}

// The server's database, or that as one of its transactions sees it.
class RemoteDatabase final : public Database, public SqlServer, public MetricsSource {
 public:
  explicit RemoteDatabase(std::shared_ptr<Connections> server)
      : server_(std::move(server)), queries_(RemoteQueries::New(server_)) {}
  RemoteDatabase(const RemoteDatabase& whole, int64_t transaction)
      : server_(whole.server_), queries_(whole.queries_), transaction_(transaction) {}

  std::shared_ptr<const void> identity() const override { return server_; }
  std::shared_ptr<Transaction> Begin() override;

  // These three implement the calls of Transaction.
  void Commit() {
    if (has_ended_.exchange(true)) throw TransactionHasEnded();
    try {
      server_->Call(COLONNADE_METHOD(txn_commit),
                    [this](auto& in) { in.transaction = transaction_; });
    } catch (const Error& error) {
      if (error.code() != Code::kUnavailable && error.code() != Code::kProtocolError) throw;
      throw Error(
          Code::kCommitUnknown,
          fmt::format("the transaction may or may not have been stored: {}", error.detail()));
    }
  }
  void Rollback() {
    const RemoteHandle closed(server_, has_ended_.exchange(true) ? 0 : transaction_);
  }
  bool has_ended() const { return has_ended_; }

  void CreateNamespace(std::string_view path) override {
    server_->Call(CLIENT_METHOD(namespace_create), WithNamespace(path));
  }

  void DropNamespace(std::string_view path) override {
    server_->Call(CLIENT_METHOD(namespace_drop), [&](auto& in) {
      in.ns = path;
      in.if_exists = false;
    });
  }

  bool NamespaceExists(std::string_view path) override {
    return server_->Call(CLIENT_METHOD(namespace_exists), WithNamespace(path));
  }

  std::vector<NamespaceEntry> List(std::string_view path) override {
    return FromWire(server_->Call(COLONNADE_METHOD(db_list), WithPath(path)));
  }

  std::shared_ptr<Table> CreateTable(std::string_view path, const Schema& schema) override {
    const auto fill = [&](auto& in) {
      in.path = path;
      in.schema = ToWire(schema);
    };
    return NewRemoteTable(server_,
                          server_->CallWithin(transaction(), COLONNADE_METHOD(db_create_table),
                                              COLONNADE_METHOD(txn_create_table), fill));
  }

  std::shared_ptr<Table> OpenTable(std::string_view path) override {
    return NewRemoteTable(server_,
                          server_->CallWithin(transaction(), COLONNADE_METHOD(db_open_table),
                                              COLONNADE_METHOD(txn_open_table), WithPath(path)));
  }

  void DropTable(std::string_view path) override {
    server_->CallWithin(transaction(), COLONNADE_METHOD(db_drop_table),
                        COLONNADE_METHOD(txn_drop_table), WithPath(path));
  }

  void RenameTable(std::string_view path, std::string_view new_path) override {
    server_->Call(COLONNADE_METHOD(db_rename_table), [&](auto& in) {
      in.path = path;
      in.new_path = new_path;
    });
  }

  bool TableExists(std::string_view path) override {
    return server_->Call(COLONNADE_METHOD(db_table_exists), WithPath(path));
  }

  std::shared_ptr<const Snapshot> TakeSnapshot() override {
    return TakeRemoteSnapshot(server_, transaction());
  }

  void SetReadOnly(bool read_only) override {
    server_->Call(COLONNADE_METHOD(db_set_read_only), [&](auto& in) { in.read_only = read_only; });
  }

  BackupInfo Backup(const std::string& directory, const BackupOptions& options) override {
    const auto fill = [&](auto& in) {
      in.directory = directory;
      in.keep = options.keep;
    };
    return FromWire(server_->Call(COLONNADE_METHOD(db_backup), fill, options.stop));
  }

  FileReport VerifyFiles(std::stop_token stop) override {
    return FromWire(server_->Call(COLONNADE_METHOD(db_verify_files), kNoArguments, stop));
  }

  std::unique_ptr<TrackedQuery> TrackQuery(std::string text, std::string /*owner*/) override {
    return queries_->Track(text);
  }

  std::vector<QueryStatus> Queries() override {
    queries_->Report();
    return FromWire(server_->Call(COLONNADE_METHOD(db_queries), kNoArguments));
  }

  void KillQuery(int64_t id) override {
    server_->Call(COLONNADE_METHOD(db_kill_query), [&](auto& in) { in.id = id; });
    queries_->Report();
  }

  Stream<ServerStatus> Servers() override {
    return Stream(
        stages::FromRows(FromWire(server_->Call(COLONNADE_METHOD(db_servers), kNoArguments))));
  }

  Health CheckHealth() override {
    const ht::Status status = server_->Call(CLIENT_METHOD(status), kNoArguments);
    return {static_cast<Health::Level>(status.code), status.text};
  }

  std::string MetricsText() override {
    return server_->Call(COLONNADE_METHOD(db_metrics), kNoArguments);
  }

  SqlServer* sql_server() override { return this; }

  std::optional<hql::Result> Run(const SqlCall& call) override {
    const auto fill = [&](auto& in) {
      in.transaction = transaction();
      in.current_namespace = call.current_namespace;
      in.statement = call.statement;
      for (const Literal& parameter : call.parameters) in.parameters.push_back(ToWire(parameter));
      in.local_times = call.local_times;
    };
    rpc::SqlReply reply = server_->Call(COLONNADE_METHOD(sql_execute), fill, call.stop);
    if (reply.is_declined) return std::nullopt;
    if (reply.__isset.page) return ResultOfQuery(std::move(reply), server_, call.stop);
    hql::Result result;
    if (reply.__isset.changed_rows) result.changed_rows = reply.changed_rows;
    return result;
  }

 private:
  int64_t transaction() const {
    if (has_ended_) throw TransactionHasEnded();
    return transaction_;
  }

  const std::shared_ptr<Connections> server_;
  const std::shared_ptr<RemoteQueries> queries_;
  const int64_t transaction_ = 0;
  std::atomic<bool> has_ended_ = false;
};

class RemoteTransaction final : public ForwardingTransaction {
 public:
  explicit RemoteTransaction(const std::shared_ptr<RemoteDatabase>& view)
      : ForwardingTransaction(view), view_(*view) {}
  ~RemoteTransaction() override { view_.Rollback(); }

  void Commit() override { view_.Commit(); }
  void Rollback() override { view_.Rollback(); }
  bool has_ended() const override { return view_.has_ended(); }

 private:
  RemoteDatabase& view_;
};

std::shared_ptr<Transaction> RemoteDatabase::Begin() {
  const int64_t transaction = server_->Call(COLONNADE_METHOD(db_begin), kNoArguments);
  return std::make_shared<RemoteTransaction>(std::make_shared<RemoteDatabase>(*this, transaction));
}

}  // namespace

std::shared_ptr<Database> OpenRemoteDatabase(std::string_view address, const TlsFiles& tls) {
  return std::make_shared<RemoteDatabase>(
      std::make_shared<Connections>(std::string(address), Connections::Peer::kColonnade, tls));
}

}  // namespace colonnade::thrift
