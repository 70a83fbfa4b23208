#include <fmt/core.h>

#include "ClientService.h"
#include "api/hypertable_cells.h"
#include "model/guid.h"
#include "model/text.h"
#include "thrift/server/service.h"
#include "thrift/server/set_cells.h"

namespace colonnade::thrift {
namespace {

void Write(Mutator& mutator, const DecodedCells& decoded) {
  mutator.Write(decoded.cells);
  if (decoded.asks_for_flush) mutator.Flush();
}

constexpr auto kSetAtOnce = [](Call& call, const auto& in) {
  const std::shared_ptr<Table> table = call.OpenTable(in.ns, in.table_name);
  const DecodedCells decoded = CellsToSet(in);
  table->Write(HypertableCells(*table).Translate(decoded.cells));
};

constexpr auto kSetInMutator = [](Call& call, const auto& in) {
  const std::shared_ptr<Mutator> mutator = call.handles->Get<Mutator>(in.mutator);
  Write(*mutator, CellsToSet(in));
};

template <class Arguments>
void UseSharedMutator(Call& call, const Arguments& in, bool refresh,
                      absl::FunctionRef<void(Mutator&)> use) {
  const ht::MutateSpec& spec = in.mutate_spec;
  const SharedMutators::Key key{call.identity, call.TablePath(in.ns, in.table_name), spec.appname,
                                spec.flush_interval, spec.flags};
  call.server.shared_mutators.Use(key, call.database().OpenTable(key.table_path), refresh, use);
}

constexpr auto kSetInSharedMutator = [](Call& call, const auto& in) {
  UseSharedMutator(call, in, /*refresh=*/false,
                   [&in](Mutator& mutator) { Write(mutator, CellsToSet(in)); });
};

int64_t OpenMutator(Call& call, const ht::ClientService_mutator_open_args& in) {
  const auto mutator = std::make_shared<Mutator>(
      NewHypertableWriter(call.OpenTable(in.ns, in.table_name), WriterOptionsOf(in.flags)));
  if (in.flush_interval > 0) {
    call.server.flusher.Add(mutator, std::chrono::milliseconds(in.flush_interval));
  }
  return call.handles->Add(mutator);
}

std::string CreateCellUnique(Call& call, const ht::ClientService_create_cell_unique_args& in) {
  const std::shared_ptr<Table> table = call.OpenTable(in.ns, in.table_name);
  const ht::Key& key = in.key;
  const Schema schema = table->GetSchema();
  const Family* const family = schema.FindFamily(key.column_family);
  if (family == nullptr) {
    throw Error(Code::kFailedExpectation,
                fmt::format("unknown column family {}", Quoted(key.column_family)));
  }
  if (!family->options.oldest_first.value_or(false)) {
    throw Error(Code::kBadScanSpec, fmt::format("unique cells need TIME_ORDER DESC, which {} lacks",
                                                Quoted(family->name)));
  }
  std::string value = in.value.empty() ? NewGuid() : in.value;
  const CellView cell{key.row, key.column_family, key.column_qualifier, value,
                      key.__isset.timestamp ? key.timestamp : kAutoTimestamp};
  table->CheckAndMutate(cell.row, {{key.column_family, key.column_qualifier}},
                        {HypertableCells(*table).Translate({&cell, 1}).front()});
  const std::optional<std::string> owner = table->Get(cell.row, cell.family, cell.qualifier);
  if (!owner) throw Error(Code::kFailedExpectation, "a delete or the TTL hides the new cell");
  if (*owner != value) {
    throw Error(Code::kCellExists, fmt::format("the row {} has another value", Quoted(cell.row)));
  }
  return value;
}

}  // namespace

void AddWriteMethods(Service& service) {
  service.Add(CLIENT_METHOD(set_cell), kSetAtOnce);
  service.Add(CLIENT_METHOD(set_cell_as_array), kSetAtOnce);
  service.Add(CLIENT_METHOD(set_cells), kSetAtOnce);
  service.Add(CLIENT_METHOD(set_cells_as_arrays), kSetAtOnce);
  service.Add(CLIENT_METHOD(set_cells_serialized), kSetAtOnce);
  service.Add(CLIENT_METHOD(create_cell_unique), CreateCellUnique);

  service.Add(CLIENT_METHOD(mutator_open), OpenMutator);
  service.Add(CLIENT_METHOD(mutator_set_cell), kSetInMutator);
  service.Add(CLIENT_METHOD(mutator_set_cell_as_array), kSetInMutator);
  service.Add(CLIENT_METHOD(mutator_set_cells), kSetInMutator);
  service.Add(CLIENT_METHOD(mutator_set_cells_as_arrays), kSetInMutator);
  service.Add(CLIENT_METHOD(mutator_set_cells_serialized), kSetInMutator);
  service.Add(CLIENT_METHOD(mutator_flush),
              [](Call& call, const auto& in) { call.handles->Get<Mutator>(in.mutator)->Flush(); });
  service.Add(CLIENT_METHOD(mutator_close), [](Call& call, const auto& in) {
    call.handles->Get<Mutator>(in.mutator)->Flush();
    call.handles->CloseAny(in.mutator);
  });

  service.Add(CLIENT_METHOD(shared_mutator_set_cell), kSetInSharedMutator);
  service.Add(CLIENT_METHOD(shared_mutator_set_cell_as_array), kSetInSharedMutator);
  service.Add(CLIENT_METHOD(shared_mutator_set_cells), kSetInSharedMutator);
  service.Add(CLIENT_METHOD(shared_mutator_set_cells_as_arrays), kSetInSharedMutator);
  service.Add(CLIENT_METHOD(shared_mutator_refresh), [](Call& call, const auto& in) {
    UseSharedMutator(call, in, /*refresh=*/true, [](Mutator& /*mutator*/) {});
  });
}

}  // namespace colonnade::thrift
