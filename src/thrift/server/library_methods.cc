#include <fmt/core.h>

#include "ColonnadeService.h"
#include "model/text.h"
#include "thrift/server/scanner.h"
#include "thrift/server/service.h"
#include "thrift/wire/packed_cells.h"
#include "thrift/wire/structs.h"

namespace colonnade::thrift {
namespace {

struct TableHandle final : Handle {
  explicit TableHandle(std::shared_ptr<Table> opened) : table(std::move(opened)) {}

  const std::shared_ptr<Table> table;
};

struct SnapshotHandle final : Handle {
  static constexpr Code kBadId = Code::kBadSnapshot;
  static constexpr std::string_view kName = "snapshot";

  explicit SnapshotHandle(std::shared_ptr<const Snapshot> taken) : snapshot(std::move(taken)) {}

  const std::shared_ptr<const Snapshot> snapshot;
};

struct QueryHandle final : Handle {
  explicit QueryHandle(std::unique_ptr<TrackedQuery> tracked) : query(std::move(tracked)) {}

  const std::unique_ptr<TrackedQuery> query;
};

struct WriterHandle final : Mutator {
  WriterHandle(std::shared_ptr<Table> written, const WriterOptions& options)
      : Mutator(written->NewWriter(options)), table(std::move(written)) {}

  const std::shared_ptr<Table> table;
};

rpc::TableRef Refer(const Call& call, std::shared_ptr<Table> table, const std::string& path) {
  rpc::TableRef ref;
  ref.path = CanonicalPath(path);
  ref.id = table->Id();
  ref.handle = call.handles->Add(std::make_shared<TableHandle>(std::move(table)));
  return ref;
}

std::shared_ptr<Table> TableOf(const Call& call, const rpc::TableRef& ref) {
  if (const auto handle = call.handles->Find<TableHandle>(ref.handle)) return handle->table;
  std::shared_ptr<Table> table = call.database().OpenTable(ref.path);
  if (table->Id() != ref.id) {
    throw Error(Code::kTableNotFound, fmt::format("{} is another table now", Quoted(ref.path)));
  }
  return table;
}

ReadOptions ReadOptionsOf(const Call& call, int64_t snapshot) {
  return {snapshot == 0 ? nullptr : call.handles->Get<SnapshotHandle>(snapshot)->snapshot,
          call.stop};
}

void AddDatabaseMethods(Service& service) {
  service.Add(COLONNADE_METHOD(session_join), [](Call& call, const auto& in) {
    call.handles = call.server.handle_tables.Join(call.socket.PeerHost() + " " + in.name);
  });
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
  service.Add(COLONNADE_METHOD(db_take_snapshot), [](Call& call, const auto&) {
    return call.handles->Add(std::make_shared<SnapshotHandle>(call.database().TakeSnapshot()));
  });
  service.Add(COLONNADE_METHOD(db_set_read_only),
              [](Call& call, const auto& in) { call.database().SetReadOnly(in.read_only); });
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

// Without a token, it takes only the cells that need no waiting.
rpc::ScanPage NextPage(Scanner& scanner, const std::stop_token* stop) {
  CellPacker packer;
  const auto take = [&packer](const CellView& cell) {
    if (packer.bytes() != 0 && packer.bytes() + cell.bytes() > kScanBatchBytes) return false;
    packer.Add(cell);
    return true;
  };
  rpc::ScanPage page;
  page.is_last = stop != nullptr ? scanner.Fetch(take, *stop) : scanner.FetchLoaded(take);
  page.cells = std::move(packer).Finish();
  return page;
}

rpc::ScanPage StartScan(Call& call, const rpc::ColonnadeService_tbl_scan_args& in) {
  const std::shared_ptr<Table> table = TableOf(call, in.table);
  const ScanSpec spec = FromWire(in.scan);
  // The scan outlives this connection, so it must not have its token.
  const ReadOptions options{.snapshot = ReadOptionsOf(call, in.snapshot).snapshot,
                            .will_rewind = in.will_rewind};
  const std::shared_ptr<Scanner> scanner =
      in.listed ? OpenListedScanner(call.database(), *table, in.table.path, spec, options)
                : std::make_shared<Scanner>(table->Scan(spec, options), nullptr, in.will_rewind);
  rpc::ScanPage page = NextPage(*scanner, nullptr);
  if (!page.is_last || in.will_rewind) page.scan = call.handles->Add(scanner);
  return page;
}

void AddReaderMethods(Service& service) {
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
