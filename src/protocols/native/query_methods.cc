#include "ColonnadeService.h"
#include "colonnade/stages/transforming.h"
#include "model/packed_fields.h"
#include "protocols/native/library_handles.h"
#include "protocols/native/methods.h"
#include "thrift/structs.h"

namespace colonnade::thrift {
namespace {

RowQuery QueryOf(const Request& request, const rpc::RowQuery& wire) {
  RowQuery query = FromWire(wire);
  if (query.join) query.join->table = TableOf(request, wire.join.table);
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
constexpr auto kStartQuery = [](Request& request, const auto& in) {
  const auto start = [&](const ReadOptions& options) {
    return kSelect(*TableOf(request, in.table), QueryOf(request, in.query), options);
  };
  return FirstPage(request, in.listed ? "row query of " + in.table.path : "",
                   ReadOptionsOf(request, in.snapshot), start);
};

rpc::IndexBatch ReadIndex(Request& request, const rpc::ColonnadeService_tbl_read_index_args& in) {
  const rpc::IndexRead& wanted = in.request;
  const IndexReaderPtr reader = TableOf(request, in.table)
                                    ->OpenIndex(wanted.name, ConditionFromWire(wanted.where),
                                                ReadOptionsOf(request, in.snapshot));
  rpc::IndexBatch batch;
  batch.order = ToWire(reader->order());
  if (wanted.max_entries <= 0) return batch;
  const std::unique_ptr<IndexCursor> cursor =
      reader->NewCursor(wanted.backward ? Direction::kBackward : Direction::kForward);
  cursor->Seek(wanted.start);
  if (wanted.skip_start && cursor->valid() && cursor->key() == wanted.start) cursor->Next();
  for (size_t bytes = 0; cursor->valid() && bytes < server::kScanBatchBytes &&
                         std::ssize(batch.entries) < wanted.max_entries;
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
  service.Add(COLONNADE_METHOD(tbl_explain), [](Request& request, const auto& in) {
    return TableOf(request, in.table)
        ->Explain(QueryOf(request, in.query), ReadOptionsOf(request, in.snapshot));
  });
  service.Add(COLONNADE_METHOD(tbl_create_index), [](Request& request, const auto& in) {
    TableOf(request, in.table)->CreateIndex(FromWire(in.index), request.stop());
  });
  service.Add(COLONNADE_METHOD(tbl_drop_index), [](Request& request, const auto& in) {
    TableOf(request, in.table)->DropIndex(in.name);
  });
  service.Add(COLONNADE_METHOD(tbl_indexes), [](Request& request, const auto& in) {
    return ToWire(TableOf(request, in.table)->Indexes());
  });
  service.Add(COLONNADE_METHOD(tbl_verify_indexes), [](Request& request, const auto& in) {
    return ToWire(TableOf(request, in.table)->VerifyIndexes(request.stop()));
  });
  service.Add(COLONNADE_METHOD(tbl_read_index), ReadIndex);
}

}  // namespace colonnade::thrift
