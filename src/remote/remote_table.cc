#include "remote/remote_table.h"

#include <fmt/core.h>
#include <algorithm>
#include <chrono>

#include "ColonnadeService.h"
#include "colonnade/stages/transforming.h"
#include "exec/log.h"
#include "model/packed_fields.h"
#include "remote/remote_index.h"
#include "remote/remote_scan.h"
#include "thrift/change_structs.h"
#include "thrift/packed_cells.h"
#include "thrift/pending_cells.h"
#include "thrift/structs.h"

namespace colonnade::thrift {
namespace {

struct RemoteSnapshot final : Snapshot {
  explicit RemoteSnapshot(RemoteHandle taken) : handle(std::move(taken)) {}

  const RemoteHandle handle;
};

// Checks cells as they come, and passes them in blocks to a writer on the server.
class RemoteWriter final : public Writer {
 public:
  RemoteWriter(PendingCells pending, RemoteHandle handle)
      : pending_(std::move(pending)), handle_(std::move(handle)) {}

  ~RemoteWriter() override {
    if (handle_.server()->owner().is_inherited()) return;  // The cells are the parent's to send.
    try {
      Send();  // The server flushes when the handle closes.
    } catch (const std::exception& error) {
      LogWarning(fmt::format("a writer lost its cells: {}", error.what()));
    }
  }

  void Write(std::span<const CellView> cells) override {
    constexpr size_t kBlockBytes = size_t{1} << 20;
    handle_.server()->owner().Check();
    if (pending_.cells().bytes() >= kBlockBytes) Send();
    pending_.Add(cells);
  }

  void Flush() override {
    Send();
    handle_.server()->Call(COLONNADE_METHOD(writer_flush),
                           [this](auto& in) { in.writer = handle_.id(); });
  }

  void Discard() override {
    pending_.Take();
    unknown_outcome_.reset();
    handle_.server()->Call(COLONNADE_METHOD(writer_discard),
                           [this](auto& in) { in.writer = handle_.id(); });
  }

 private:
  // The server may have taken some or all of a block that is lost or has too large a cell, so that
  // is not sent again.
  void Send() {
    if (unknown_outcome_) throw Error(*unknown_outcome_);
    const auto fill = [this](auto& in) {
      in.writer = handle_.id();
      in.cells = PackCells(pending_.cells());
      in.generation = pending_.generation();
    };
    const auto try_send = [&] {
      try {
        return handle_.server()->Call(COLONNADE_METHOD(writer_write), fill);
      } catch (const Error& error) {
        const bool is_lost = error.code() == Code::kUnavailable;
        if (!is_lost && error.code() != Code::kLimitExceeded) throw;
        unknown_outcome_.emplace(
            Code::kCommitUnknown,
            fmt::format("the cells may or may not have been written: {}", error.detail()));
        if (is_lost) throw Error(*unknown_outcome_);
        throw;
      }
    };
    while (!pending_.cells().empty() && !try_send()) pending_.FollowSchema();
    pending_.Take();
  }

  std::optional<Error> unknown_outcome_;
  PendingCells pending_;
  const RemoteHandle handle_;
};

class RemoteTable final : public Table, public std::enable_shared_from_this<RemoteTable> {
 public:
  RemoteTable(std::shared_ptr<Connections> server, rpc::TableRef ref)
      : handle_(std::move(server), ref.handle), ref_(std::move(ref)) {}

 private:
  // As Connections::Call(), for a method that takes this table.
  template <class TableMethod, class Fill>
  auto Call(TableMethod method, Fill fill, const std::stop_token& stop = {}) const {
    const auto fill_all = [&](auto& in) {
      in.table = ref_;
      fill(in);
    };
    return handle_.server()->Call(method, fill_all, stop);
  }

  // Starts a read that goes on with scan_next. The call is short, and to stop it would leave the
  // read open with nobody to close it.
  template <class TableMethod, class Fill>
  BatchIteratorPtr<CellView> Read(TableMethod method, Fill fill, const ReadOptions& options,
                                  std::shared_ptr<QuerySummary> summary = {}) const {
    rpc::ScanPage first = Call(method, [&](auto& in) {
      fill(in);
      in.snapshot = SnapshotOf(options);
      in.listed = !options.stop.stop_possible();  // Otherwise the caller can kill it.
    });
    const bool can_rewind = options.will_rewind && !summary;
    return ReadPages(handle_.server(), std::move(first), can_rewind, options.stop,
                     std::move(summary));
  }

  std::string Id() const override { return Call(COLONNADE_METHOD(tbl_id), kNoArguments); }

  std::string Path() const override { return Call(COLONNADE_METHOD(tbl_path), kNoArguments); }

  Schema GetSchema() const override {
    return FromWire(Call(COLONNADE_METHOD(tbl_get_schema), kNoArguments));
  }

  std::shared_ptr<const Snapshot> TakeSnapshot() override {
    return TakeRemoteSnapshot(handle_.server(), ref_.transaction);
  }

  void Write(std::span<const CellView> cells) override {
    Call(COLONNADE_METHOD(tbl_write), [&](auto& in) { in.cells = PackCells(cells); });
  }

  std::unique_ptr<Writer> NewWriter(const WriterOptions& options) override {
    PendingCells pending(shared_from_this(), options.ignore_unknown_families);
    const int64_t writer = Call(COLONNADE_METHOD(tbl_new_writer), [&](auto& in) {
      in.sync_automatic_flushes = options.sync_automatic_flushes;
    });
    return std::make_unique<RemoteWriter>(std::move(pending),
                                          RemoteHandle(handle_.server(), writer));
  }

  bool CheckAndMutate(std::string_view row, const std::vector<Expectation>& expected,
                      const std::vector<CellView>& mutations) override {
    return Call(COLONNADE_METHOD(tbl_check_and_mutate), [&](auto& in) {
      in.row = row;
      in.expected = ToWire(expected);
      in.mutations = PackCells(mutations);
    });
  }

  Stream<CellView> Scan(const ScanSpec& spec, const ReadOptions& options) override {
    const auto fill = [&](auto& in) {
      in.scan = ToWire(spec);
      in.will_rewind = options.will_rewind;
    };
    return Stream(Read(COLONNADE_METHOD(tbl_scan), fill, options));
  }

  std::optional<std::string> Get(std::string_view row, std::string_view family,
                                 std::string_view qualifier, const ReadOptions& options) override {
    const auto fill = [&](auto& in) {
      in.row = row;
      in.family = family;
      in.qualifier = qualifier;
      in.snapshot = SnapshotOf(options);
    };
    std::vector<std::string> value = Call(COLONNADE_METHOD(tbl_get), fill, options.stop);
    return value.empty() ? std::nullopt : std::optional(std::move(value.front()));
  }

  int64_t CountRows(const ScanSpec& spec, const ReadOptions& options) override {
    const auto fill = [&](auto& in) {
      in.scan = ToWire(spec);
      in.snapshot = SnapshotOf(options);
    };
    return Call(COLONNADE_METHOD(tbl_count_rows), fill, options.stop);
  }

  RowPage ReadPage(const RowSlice& slice, const std::optional<CellPosition>& after, PageSize size,
                   const ReadOptions& options) override {
    const auto fill = [&](auto& in) {
      in.request.slice = ToWire(slice);
      if (after) in.request.__set_after(ToWire(*after));
      in.request.max_cells = static_cast<int64_t>(size.cells);
      in.request.max_bytes = static_cast<int64_t>(size.bytes);
      in.snapshot = SnapshotOf(options);
    };
    return FromWire(Call(COLONNADE_METHOD(tbl_read_page), fill, options.stop));
  }

  Selection<CellView> Select(const RowQuery& query, const ReadOptions& options) override {
    const auto summary = std::make_shared<QuerySummary>();
    const auto fill = [&](auto& in) { in.query = WireQuery(query); };
    return {Read(COLONNADE_METHOD(tbl_select), fill, options, summary), summary};
  }

  Selection<ResultLine> SelectLines(const RowQuery& query, const ReadOptions& options) override {
    const auto summary = std::make_shared<QuerySummary>();
    const auto fill = [&](auto& in) { in.query = WireQuery(query); };
    auto unpack = [line = ResultLine()](const CellView& cell) mutable -> const ResultLine& {
      UnpackFields(cell.value, line.fields);
      return line;
    };
    return {stages::Transform(Read(COLONNADE_METHOD(tbl_select_lines), fill, options, summary),
                              std::move(unpack)),
            summary};
  }

  std::vector<std::string> Explain(const RowQuery& query, const ReadOptions& options) override {
    const auto fill = [&](auto& in) {
      in.query = WireQuery(query);
      in.snapshot = SnapshotOf(options);
    };
    return Call(COLONNADE_METHOD(tbl_explain), fill, options.stop);
  }

  void CreateIndex(const IndexDefinition& index, std::stop_token stop) override {
    Call(COLONNADE_METHOD(tbl_create_index), [&](auto& in) { in.index = ToWire(index); }, stop);
  }

  void DropIndex(std::string_view name) override {
    Call(COLONNADE_METHOD(tbl_drop_index), [&](auto& in) { in.name = name; });
  }

  std::vector<IndexDefinition> Indexes() const override {
    return FromWire(Call(COLONNADE_METHOD(tbl_indexes), kNoArguments));
  }

  IndexReaderPtr OpenIndex(std::string_view name, const Condition& where,
                           const ReadOptions& options) override {
    ReadOptions held = options;
    if (!held.snapshot) held.snapshot = TakeSnapshot();
    rpc::IndexRead index;
    index.name = name;
    index.where = ConditionToWire(where);
    const auto read = [self = shared_from_this(), held](const rpc::IndexRead& request) {
      const auto fill = [&](auto& in) {
        in.request = request;
        in.snapshot = self->SnapshotOf(held);
      };
      return self->Call(COLONNADE_METHOD(tbl_read_index), fill, held.stop);
    };
    return NewRemoteIndex(std::move(index), held.snapshot, read);
  }

  IndexReport VerifyIndexes(std::stop_token stop) override {
    return FromWire(Call(COLONNADE_METHOD(tbl_verify_indexes), kNoArguments, stop));
  }

  void Alter(const Schema& schema, std::stop_token stop) override {
    Call(COLONNADE_METHOD(tbl_alter), [&](auto& in) { in.schema = ToWire(schema); }, stop);
  }

  void RebuildIndexes(IndexKinds kinds, std::stop_token stop) override {
    Call(COLONNADE_METHOD(tbl_rebuild_indexes), [&](auto& in) { in.kinds = ToWire(kinds); }, stop);
  }

  void Compact(Compaction kind, std::stop_token stop) override {
    Call(COLONNADE_METHOD(tbl_compact), [&](auto& in) { in.kind = ToWire(kind); }, stop);
  }

  std::vector<Split> Splits() override {
    return FromWire(Call(COLONNADE_METHOD(tbl_splits), kNoArguments));
  }

  // The server waits only briefly, so this asks again until its own wait is over.
  ChangePage ReadChanges(const ChangeOptions& options) override {
    using std::chrono::milliseconds;
    const auto start = std::chrono::steady_clock::now();
    const auto time_left = [&] {
      const auto waited =
          std::chrono::floor<milliseconds>(std::chrono::steady_clock::now() - start);
      return options.wait ? std::max(*options.wait - waited, milliseconds(0)) : milliseconds::max();
    };
    ChangePage page{.token = options.after};
    const auto fill = [&](auto& in) {
      in.after = page.token;
      in.wait_ms = static_cast<int32_t>(std::min<int64_t>(time_left().count(), INT32_MAX));
      in.with_schemas = options.with_schemas;
    };
    do {
      page = FromWire(Call(COLONNADE_METHOD(tbl_read_changes), fill, options.stop));
    } while (page.changes.empty() && time_left().count() > 0);
    return page;
  }

  std::string ChangeToken(const ReadOptions& options) override {
    return Call(COLONNADE_METHOD(tbl_change_token),
                [&](auto& in) { in.snapshot = SnapshotOf(options); });
  }

  rpc::RowQuery WireQuery(const RowQuery& query) const {
    rpc::RowQuery wire = ToWire(query);
    if (!query.join) return wire;
    const auto* const joined = dynamic_cast<const RemoteTable*>(query.join->table.get());
    if (joined == nullptr || joined->handle_.server() != handle_.server()) {
      throw Error(Code::kInvalidArgument, "a join needs a table of the same database");
    }
    wire.join.table = joined->ref_;
    return wire;
  }

  int64_t SnapshotOf(const ReadOptions& options) const {
    if (!options.snapshot) return 0;
    const auto* const remote = dynamic_cast<const RemoteSnapshot*>(options.snapshot.get());
    if (remote == nullptr || remote->handle.server() != handle_.server()) {
      throw Error(Code::kBadSnapshot, "the snapshot belongs to another database");
    }
    return remote->handle.id();
  }

  const RemoteHandle handle_;
  const rpc::TableRef ref_;
};

}  // namespace

std::shared_ptr<const Snapshot> TakeRemoteSnapshot(const std::shared_ptr<Connections>& server,
                                                   int64_t transaction) {
  return std::make_shared<RemoteSnapshot>(
      RemoteHandle(server, server->CallWithin(transaction, COLONNADE_METHOD(db_take_snapshot),
                                              COLONNADE_METHOD(txn_take_snapshot), kNoArguments)));
}

std::shared_ptr<Table> NewRemoteTable(std::shared_ptr<Connections> server, rpc::TableRef ref) {
  return std::make_shared<RemoteTable>(std::move(server), std::move(ref));
}

}  // namespace colonnade::thrift
