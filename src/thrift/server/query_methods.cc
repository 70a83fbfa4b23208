#include "ColonnadeService.h"
#include "colonnade/stages/transforming.h"
#include "model/packed_fields.h"
#include "thrift/server/library_handles.h"
#include "thrift/server/service.h"
#include "thrift/wire/structs.h"

namespace colonnade::thrift {
namespace {

RowQuery QueryOf(const Call& call, const rpc::RowQuery& wire) {
  RowQuery query = FromWire(wire);
  if (query.join) query.join->table = TableOf(call, wire.join.table);
  return query;
}

Selection<CellView> SelectCells(Table& table, const RowQuery& query, const ReadOptions& options) {
  return table.Select(query, options);
}

Selection<CellView> SelectPackedLines(Table& table, const RowQuery& query,
                                      const ReadOptions& options) {
  Selection<ResultLine> lines = table.SelectLines(query, options);
  const std::shared_ptr<const QuerySummary> summary = lines.summary();
  auto pack = [packed = std::string()](const ResultLine& line) mutable {
    packed.clear();
    PackFields(line.fields, packed);
    return CellView{.value = packed};
  };
  return {stages::Transform(std::move(lines).Release(), std::move(pack)), summary};
}

template <auto kSelect>
constexpr auto kStartQuery = [](Call& call, const auto& in) {
  const auto start = [&](const ReadOptions& options) {
    return kSelect(*TableOf(call, in.table), QueryOf(call, in.query), options);
  };
  return FirstPage(call, in.listed ? "row query of " + in.table.path : "",
                   ReadOptionsOf(call, in.snapshot), start);
};

rpc::IndexBatch ReadIndex(Call& call, const rpc::ColonnadeService_tbl_read_index_args& in) {
  const rpc::IndexRead& request = in.request;
  const IndexReaderPtr reader = TableOf(call, in.table)
                                    ->OpenIndex(request.name, ConditionFromWire(request.where),
                                                ReadOptionsOf(call, in.snapshot));
  rpc::IndexBatch batch;
  batch.order = ToWire(reader->order());
  if (request.max_entries <= 0) return batch;
  const std::unique_ptr<IndexCursor> cursor =
      reader->NewCursor(request.backward ? Direction::kBackward : Direction::kForward);
  cursor->Seek(request.start);
  if (request.skip_start && cursor->valid() && cursor->key() == request.start) cursor->Next();
  for (size_t bytes = 0; cursor->valid() && bytes < kScanBatchBytes &&
                         std::ssize(batch.entries) < request.max_entries;
       cursor->Next()) {
    const rpc::IndexEntry& entry = batch.entries.emplace_back(ToWire(reader->EntryAt(*cursor)));
    bytes += entry.key.size() + entry.row.size() + entry.copies.size();
  }
  batch.more = cursor->valid();
  batch.counters = ToWire(reader->counters());
  return batch;
}

}  // namespace

void AddQueryMethods(Service& service) {
  service.Add(COLONNADE_METHOD(tbl_select), kStartQuery<SelectCells>);
  service.Add(COLONNADE_METHOD(tbl_select_lines), kStartQuery<SelectPackedLines>);
  service.Add(COLONNADE_METHOD(tbl_explain), [](Call& call, const auto& in) {
    return TableOf(call, in.table)
        ->Explain(QueryOf(call, in.query), ReadOptionsOf(call, in.snapshot));
  });
  service.Add(COLONNADE_METHOD(tbl_create_index), [](Call& call, const auto& in) {
    TableOf(call, in.table)->CreateIndex(FromWire(in.index), call.stop);
  });
  service.Add(COLONNADE_METHOD(tbl_drop_index),
              [](Call& call, const auto& in) { TableOf(call, in.table)->DropIndex(in.name); });
  service.Add(COLONNADE_METHOD(tbl_indexes), [](Call& call, const auto& in) {
    return ToWire(TableOf(call, in.table)->Indexes());
  });
  service.Add(COLONNADE_METHOD(tbl_verify_indexes), [](Call& call, const auto& in) {
    return ToWire(TableOf(call, in.table)->VerifyIndexes(call.stop));
  });
  service.Add(COLONNADE_METHOD(tbl_read_index), ReadIndex);
}

}  // namespace colonnade::thrift
