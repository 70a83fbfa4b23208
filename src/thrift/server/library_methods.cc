#include "ColonnadeService.h"
#include "hql/formats/data_file.h"
#include "thrift/server/library_handles.h"
#include "thrift/server/service.h"
#include "thrift/wire/packed_cells.h"
#include "thrift/wire/structs.h"

namespace colonnade::thrift {
namespace {

struct QueryHandle final : Handle {
  explicit QueryHandle(std::unique_ptr<TrackedQuery> tracked) : query(std::move(tracked)) {}

  const std::unique_ptr<TrackedQuery> query;
};

struct WriterHandle final : Mutator {
  WriterHandle(std::shared_ptr<Table> written, const WriterOptions& options)
      : Mutator(written->NewWriter(options)), table(std::move(written)) {}

  const std::shared_ptr<Table> table;
};

void AddDatabaseMethods(Service& service) {
  service.Add(COLONNADE_METHOD(session_join),
              [](Call& call, const auto& in) { call.JoinSession(in.name); });
  service.Add(COLONNADE_METHOD(handle_close),
              [](Call& call, const auto& in) { call.handles->CloseAny(in.handle); });
  service.Add(COLONNADE_METHOD(db_list),
              [](Call& call, const auto& in) { return ToWire(call.database().List(in.path)); });
  service.Add(COLONNADE_METHOD(db_create_table), [](Call& call, const auto& in) {
    return Refer(call, call.database().CreateTable(in.path, FromWire(in.schema)), in.path);
  });
  service.Add(COLONNADE_METHOD(db_open_table), [](Call& call, const auto& in) {
    return Refer(call, call.database().OpenTable(in.path), in.path);
  });
  service.Add(COLONNADE_METHOD(db_drop_table),
              [](Call& call, const auto& in) { call.database().DropTable(in.path); });
  service.Add(COLONNADE_METHOD(db_rename_table), [](Call& call, const auto& in) {
    call.database().RenameTable(in.path, in.new_path);
  });
  service.Add(COLONNADE_METHOD(db_table_exists),
              [](Call& call, const auto& in) { return call.database().TableExists(in.path); });
  service.Add(COLONNADE_METHOD(db_take_snapshot),
              [](Call& call, const auto&) { return HoldSnapshot(call); });
  service.Add(COLONNADE_METHOD(db_set_read_only),
              [](Call& call, const auto& in) { call.database().SetReadOnly(in.read_only); });
  service.Add(COLONNADE_METHOD(db_backup), [](Call& call, const auto& in) {
    const std::string directory = hql::ResolveFile(in.directory, call.Files());
    return ToWire(call.database().Backup(directory, {in.keep, call.stop}));
  });
  service.Add(COLONNADE_METHOD(db_verify_files), [](Call& call, const auto&) {
    return ToWire(call.database().VerifyFiles(call.stop));
  });
}

void AddActivityMethods(Service& service) {
  service.Add(COLONNADE_METHOD(db_track_query), [](Call& call, const auto& in) {
    return call.handles->Add(std::make_shared<QueryHandle>(call.database().TrackQuery(in.text)));
  });
  service.Add(COLONNADE_METHOD(db_report_queries), [](Call& call, const auto& in) {
    std::vector<int64_t> killed;
    for (const auto& [id, rows] : in.new_rows) {
      const std::shared_ptr<QueryHandle> handle = call.handles->Find<QueryHandle>(id);
      if (!handle) continue;
      handle->query->AddRows(rows);
      if (handle->query->stop_token().stop_requested()) killed.push_back(id);
    }
    return killed;
  });
  service.Add(COLONNADE_METHOD(db_queries),
              [](Call& call, const auto&) { return ToWire(call.database().Queries()); });
  service.Add(COLONNADE_METHOD(db_kill_query),
              [](Call& call, const auto& in) { call.database().KillQuery(in.id); });
  service.Add(COLONNADE_METHOD(db_servers), [](Call& call, const auto&) {
    std::vector<rpc::ServerStatus> servers;
    for (const ServerStatus& server : call.database().Servers()) servers.push_back(ToWire(server));
    return servers;
  });
}

void AddTableMethods(Service& service) {
  service.Add(COLONNADE_METHOD(tbl_id),
              [](Call& call, const auto& in) { return TableOf(call, in.table)->Id(); });
  service.Add(COLONNADE_METHOD(tbl_path),
              [](Call& call, const auto& in) { return TableOf(call, in.table)->Path(); });
  service.Add(COLONNADE_METHOD(tbl_get_schema), [](Call& call, const auto& in) {
    return ToWire(TableOf(call, in.table)->GetSchema());
  });
  service.Add(COLONNADE_METHOD(tbl_alter), [](Call& call, const auto& in) {
    TableOf(call, in.table)->Alter(FromWire(in.schema), call.stop);
  });
  service.Add(COLONNADE_METHOD(tbl_rebuild_indexes), [](Call& call, const auto& in) {
    TableOf(call, in.table)->RebuildIndexes(FromWire(in.kinds), call.stop);
  });
  service.Add(COLONNADE_METHOD(tbl_compact), [](Call& call, const auto& in) {
    TableOf(call, in.table)->Compact(FromWire(in.kind), call.stop);
  });
  service.Add(COLONNADE_METHOD(tbl_splits),
              [](Call& call, const auto& in) { return ToWire(TableOf(call, in.table)->Splits()); });
}

void AddWriterMethods(Service& service) {
  service.Add(COLONNADE_METHOD(tbl_write), [](Call& call, const auto& in) {
    TableOf(call, in.table)->Write(UnpackCells(in.cells));
  });
  service.Add(COLONNADE_METHOD(tbl_check_and_mutate), [](Call& call, const auto& in) {
    return TableOf(call, in.table)
        ->CheckAndMutate(in.row, FromWire(in.expected), UnpackCells(in.mutations));
  });
  service.Add(COLONNADE_METHOD(tbl_new_writer), [](Call& call, const auto& in) {
    return call.handles->Add(std::make_shared<WriterHandle>(
        TableOf(call, in.table),
        WriterOptions{.sync_automatic_flushes = in.sync_automatic_flushes}));
  });
  service.Add(COLONNADE_METHOD(writer_write), [](Call& call, const auto& in) {
    const std::shared_ptr<WriterHandle> writer = call.handles->Get<WriterHandle>(in.writer);
    if (writer->table->GetSchema().generation != in.generation) return false;
    writer->Write(UnpackCells(in.cells));
    return true;
  });
  service.Add(COLONNADE_METHOD(writer_flush),
              [](Call& call, const auto& in) { call.handles->Get<Mutator>(in.writer)->Flush(); });
  service.Add(COLONNADE_METHOD(writer_discard),
              [](Call& call, const auto& in) { call.handles->Get<Mutator>(in.writer)->Discard(); });
}

rpc::ScanPage StartScan(Call& call, const rpc::ColonnadeService_tbl_scan_args& in) {
  const std::shared_ptr<Table> table = TableOf(call, in.table);
  const ScanSpec spec = FromWire(in.scan);
  const ReadOptions options{.snapshot = ReadOptionsOf(call, in.snapshot).snapshot,
                            .will_rewind = in.will_rewind};
  const auto start = [&](const ReadOptions& listed) {
    return Selection(table->Scan(spec, listed).Release(), nullptr);
  };
  return FirstPage(call, in.listed ? "scan of " + in.table.path : "", options, start);
}

void AddReaderMethods(Service& service) {
  service.Add(COLONNADE_METHOD(tbl_get), [](Call& call, const auto& in) {
    std::optional<std::string> value =
        TableOf(call, in.table)
            ->Get(in.row, in.family, in.qualifier, ReadOptionsOf(call, in.snapshot));
    std::vector<std::string> list;
    if (value) list.push_back(*std::move(value));
    return list;
  });
  service.Add(COLONNADE_METHOD(tbl_scan), StartScan);
  service.Add(COLONNADE_METHOD(scan_next), [](Call& call, const auto& in) {
    return NextPage(*call.handles->Get<Scanner>(in.scan), &call.stop);
  });
  service.Add(COLONNADE_METHOD(scan_rewind),
              [](Call& call, const auto& in) { call.handles->Get<Scanner>(in.scan)->Rewind(); });
  service.Add(COLONNADE_METHOD(tbl_count_rows), [](Call& call, const auto& in) {
    return TableOf(call, in.table)->CountRows(FromWire(in.scan), ReadOptionsOf(call, in.snapshot));
  });
  service.Add(COLONNADE_METHOD(tbl_read_page), [](Call& call, const auto& in) {
    const rpc::PageRequest& request = in.request;
    std::optional<CellPosition> after;
    if (request.__isset.after) after = FromWire(request.after);
    const PageSize size{static_cast<size_t>(request.max_cells),
                        static_cast<size_t>(request.max_bytes)};
    return ToWire(
        TableOf(call, in.table)
            ->ReadPage(FromWire(request.slice), after, size, ReadOptionsOf(call, in.snapshot)));
  });
}

}  // namespace

void AddLibraryMethods(Service& service) {
  AddDatabaseMethods(service);
  AddActivityMethods(service);
  AddTableMethods(service);
  AddWriterMethods(service);
  AddReaderMethods(service);
}

}  // namespace colonnade::thrift
