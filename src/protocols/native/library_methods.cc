#include <algorithm>
#include <chrono>
#include "ColonnadeService.h"
#include "io/data_file.h"
#include "protocols/native/library_handles.h"
#include "protocols/native/methods.h"
#include "thrift/change_structs.h"
#include "thrift/packed_cells.h"
#include "thrift/structs.h"

namespace colonnade::thrift {
namespace {

struct QueryHandle final : server::Handle {
  explicit QueryHandle(std::unique_ptr<TrackedQuery> tracked) : query(std::move(tracked)) {}

  const std::unique_ptr<TrackedQuery> query;
};

struct WriterHandle final : server::Mutator {
  WriterHandle(std::shared_ptr<Table> written, const WriterOptions& options)
      : server::Mutator(written->NewWriter(options)), table(std::move(written)) {}

  const std::shared_ptr<Table> table;
};

void AddDatabaseMethods(Service& service) {
  service.Add(COLONNADE_METHOD(session_join),
              [](Request& request, const auto& in) { request.session().JoinGroup(in.name); });
  service.Add(COLONNADE_METHOD(handle_close),
              [](Request& request, const auto& in) { request.handles().CloseAny(in.handle); });
  service.Add(COLONNADE_METHOD(db_list), [](Request& request, const auto& in) {
    return ToWire(request.database().List(in.path));
  });
  service.Add(COLONNADE_METHOD(db_rename_table), [](Request& request, const auto& in) {
    request.database().RenameTable(in.path, in.new_path);
  });
  service.Add(COLONNADE_METHOD(db_table_exists), [](Request& request, const auto& in) {
    return request.database().TableExists(in.path);
  });
  service.Add(COLONNADE_METHOD(db_set_read_only), [](Request& request, const auto& in) {
    request.database().SetReadOnly(in.read_only);
  });
  service.Add(COLONNADE_METHOD(db_backup), [](Request& request, const auto& in) {
    const std::string directory = io::ResolveFile(in.directory, request.session().Files());
    return ToWire(request.database().Backup(directory, {in.keep, request.stop()}));
  });
  service.Add(COLONNADE_METHOD(db_verify_files), [](Request& request, const auto&) {
    return ToWire(request.database().VerifyFiles(request.stop()));
  });
}

// Returns the transaction that a method's arguments name, or 0 if they have no place for one.
int64_t TransactionIn(const auto& in) {
  if constexpr (requires { in.transaction; }) return in.transaction;
  return 0;
}

// These are the calls that a transaction answers otherwise than its database.
void AddTransactionMethods(Service& service) {
  const auto add = [&service](auto of_database, auto of_transaction, auto answer) {
    service.Add(of_database, answer);
    service.Add(of_transaction, answer);
  };
  add(COLONNADE_METHOD(db_create_table), COLONNADE_METHOD(txn_create_table),
      [](Request& request, const auto& in) {
        return Refer(
            request,
            DatabaseOf(request, TransactionIn(in))->CreateTable(in.path, FromWire(in.schema)),
            in.path, TransactionIn(in));
      });
  add(COLONNADE_METHOD(db_open_table), COLONNADE_METHOD(txn_open_table),
      [](Request& request, const auto& in) {
        return Refer(request, DatabaseOf(request, TransactionIn(in))->OpenTable(in.path), in.path,
                     TransactionIn(in));
      });
  add(COLONNADE_METHOD(db_drop_table), COLONNADE_METHOD(txn_drop_table),
      [](Request& request, const auto& in) {
        DatabaseOf(request, TransactionIn(in))->DropTable(in.path);
      });
  add(COLONNADE_METHOD(db_take_snapshot), COLONNADE_METHOD(txn_take_snapshot),
      [](Request& request, const auto& in) { return HoldSnapshot(request, TransactionIn(in)); });
  service.Add(COLONNADE_METHOD(db_begin),
              [](Request& request, const auto&) { return BeginTransaction(request); });
  service.Add(COLONNADE_METHOD(txn_commit),
              [](Request& request, const auto& in) { CommitTransaction(request, in.transaction); });
}

void AddActivityMethods(Service& service) {
  service.Add(COLONNADE_METHOD(db_track_query), [](Request& request, const auto& in) {
    return request.handles().Add(
        std::make_shared<QueryHandle>(request.database().TrackQuery(in.text)));
  });
  service.Add(COLONNADE_METHOD(db_report_queries), [](Request& request, const auto& in) {
    std::vector<int64_t> killed;
    for (const auto& [id, rows] : in.new_rows) {
      const std::shared_ptr<QueryHandle> handle = request.handles().Find<QueryHandle>(id);
      if (!handle) continue;
      handle->query->AddRows(rows);
      if (handle->query->stop_token().stop_requested()) killed.push_back(id);
    }
    return killed;
  });
  service.Add(COLONNADE_METHOD(db_queries),
              [](Request& request, const auto&) { return ToWire(request.database().Queries()); });
  service.Add(COLONNADE_METHOD(db_kill_query),
              [](Request& request, const auto& in) { request.database().KillQuery(in.id); });
  service.Add(COLONNADE_METHOD(db_servers), [](Request& request, const auto&) {
    std::vector<rpc::ServerStatus> servers;
    for (const ServerStatus& server : request.database().Servers())
      servers.push_back(ToWire(server));
    return servers;
  });
  service.Add(COLONNADE_METHOD(db_metrics),
              [](Request& request, const auto&) { return request.session().MetricsText(); });
}

void AddTableMethods(Service& service) {
  service.Add(COLONNADE_METHOD(tbl_id),
              [](Request& request, const auto& in) { return TableOf(request, in.table)->Id(); });
  service.Add(COLONNADE_METHOD(tbl_path),
              [](Request& request, const auto& in) { return TableOf(request, in.table)->Path(); });
  service.Add(COLONNADE_METHOD(tbl_get_schema), [](Request& request, const auto& in) {
    return ToWire(TableOf(request, in.table)->GetSchema());
  });
  service.Add(COLONNADE_METHOD(tbl_alter), [](Request& request, const auto& in) {
    TableOf(request, in.table)->Alter(FromWire(in.schema), request.stop());
  });
  service.Add(COLONNADE_METHOD(tbl_rebuild_indexes), [](Request& request, const auto& in) {
    TableOf(request, in.table)->RebuildIndexes(FromWire(in.kinds), request.stop());
  });
  service.Add(COLONNADE_METHOD(tbl_compact), [](Request& request, const auto& in) {
    TableOf(request, in.table)->Compact(FromWire(in.kind), request.stop());
  });
  service.Add(COLONNADE_METHOD(tbl_splits), [](Request& request, const auto& in) {
    return ToWire(TableOf(request, in.table)->Splits());
  });
}

void AddWriterMethods(Service& service) {
  service.Add(COLONNADE_METHOD(tbl_write), [](Request& request, const auto& in) {
    TableOf(request, in.table)->Write(UnpackCells(in.cells));
  });
  service.Add(COLONNADE_METHOD(tbl_check_and_mutate), [](Request& request, const auto& in) {
    return TableOf(request, in.table)
        ->CheckAndMutate(in.row, FromWire(in.expected), UnpackCells(in.mutations));
  });
  service.Add(COLONNADE_METHOD(tbl_new_writer), [](Request& request, const auto& in) {
    return request.handles().Add(std::make_shared<WriterHandle>(
        TableOf(request, in.table),
        WriterOptions{.sync_automatic_flushes = in.sync_automatic_flushes}));
  });
  service.Add(COLONNADE_METHOD(writer_write), [](Request& request, const auto& in) {
    const std::shared_ptr<WriterHandle> writer = request.handles().Get<WriterHandle>(in.writer);
    if (writer->table->GetSchema().generation != in.generation) return false;
    writer->Write(UnpackCells(in.cells));
    return true;
  });
  service.Add(COLONNADE_METHOD(writer_flush), [](Request& request, const auto& in) {
    request.handles().Get<server::Mutator>(in.writer)->Flush();
  });
  service.Add(COLONNADE_METHOD(writer_discard), [](Request& request, const auto& in) {
    request.handles().Get<server::Mutator>(in.writer)->Discard();
  });
}

rpc::ScanPage StartScan(Request& request, const rpc::ColonnadeService_tbl_scan_args& in) {
  const std::shared_ptr<Table> table = TableOf(request, in.table);
  const ScanSpec spec = FromWire(in.scan);
  const ReadOptions options{.snapshot = ReadOptionsOf(request, in.snapshot).snapshot,
                            .will_rewind = in.will_rewind};
  const auto start = [&](const ReadOptions& listed) {
    return Selection(table->Scan(spec, listed).Release(), nullptr);
  };
  return FirstPage(request, in.listed ? "scan of " + in.table.path : "", options, start);
}

void AddReaderMethods(Service& service) {
  service.Add(COLONNADE_METHOD(tbl_get), [](Request& request, const auto& in) {
    std::optional<std::string> value =
        TableOf(request, in.table)
            ->Get(in.row, in.family, in.qualifier, ReadOptionsOf(request, in.snapshot));
    std::vector<std::string> list;
    if (value) list.push_back(*std::move(value));
    return list;
  });
  service.Add(COLONNADE_METHOD(tbl_scan), StartScan);
  service.Add(COLONNADE_METHOD(scan_next), [](Request& request, const auto& in) {
    return NextPage(*request.handles().Get<server::Scanner>(in.scan), &request.stop());
  });
  service.Add(COLONNADE_METHOD(scan_rewind), [](Request& request, const auto& in) {
    request.handles().Get<server::Scanner>(in.scan)->Rewind();
  });
  service.Add(COLONNADE_METHOD(tbl_count_rows), [](Request& request, const auto& in) {
    return TableOf(request, in.table)
        ->CountRows(FromWire(in.scan), ReadOptionsOf(request, in.snapshot));
  });
  service.Add(COLONNADE_METHOD(tbl_read_page), [](Request& request, const auto& in) {
    const rpc::PageRequest& wanted = in.request;
    std::optional<CellPosition> after;
    if (wanted.__isset.after) after = FromWire(wanted.after);
    const PageSize size{static_cast<size_t>(wanted.max_cells),
                        static_cast<size_t>(wanted.max_bytes)};
    return ToWire(
        TableOf(request, in.table)
            ->ReadPage(FromWire(wanted.slice), after, size, ReadOptionsOf(request, in.snapshot)));
  });
}

// A follower comes back at least once a second, so it never outstays a deadline or a grant.
void AddChangeMethods(Service& service) {
  service.Add(COLONNADE_METHOD(tbl_read_changes), [](Request& request, const auto& in) {
    constexpr int32_t kLongestWaitMs = 900;
    const std::chrono::milliseconds wait(std::clamp(in.wait_ms, 0, kLongestWaitMs));
    return ToWire(
        TableOf(request, in.table)->ReadChanges({in.after, wait, in.with_schemas, request.stop()}));
  });
  service.Add(COLONNADE_METHOD(tbl_change_token), [](Request& request, const auto& in) {
    return TableOf(request, in.table)->ChangeToken(ReadOptionsOf(request, in.snapshot));
  });
}

}  // namespace

void AddLibraryMethods(Service& service) {
  AddDatabaseMethods(service);
  AddTransactionMethods(service);
  AddActivityMethods(service);
  AddTableMethods(service);
  AddWriterMethods(service);
  AddReaderMethods(service);
  AddChangeMethods(service);
}

}  // namespace colonnade::thrift
