#include <fmt/core.h>

#include "ClientService.h"
#include "hypertable/errors.h"
#include "hypertable/mutations.h"
#include "model/guid.h"
#include "model/text.h"
#include "protocols/hypertable/methods.h"
#include "protocols/hypertable/mutator_flags.h"
#include "protocols/hypertable/namespaces.h"
#include "protocols/hypertable/set_cells.h"

namespace colonnade::thrift {
namespace {

void Write(server::Mutator& mutator, const DecodedCells& decoded) {
  mutator.Write(decoded.cells);
  if (decoded.asks_for_flush) mutator.Flush();
}

constexpr auto kSetAtOnce = [](Request& request, const auto& in) {
  const std::shared_ptr<Table> table = OpenTable(request, in.ns, in.table_name);
  const DecodedCells decoded = CellsToSet(in);
  table->Write(hypertable::MutationTranslator(*table).Translate(decoded.cells));
};

constexpr auto kSetInMutator = [](Request& request, const auto& in) {
  const std::shared_ptr<server::Mutator> mutator =
      request.handles().Get<server::Mutator>(in.mutator);
  Write(*mutator, CellsToSet(in));
};

template <class Arguments>
void UseSharedMutator(SharedMutators& shared, Request& request, const Arguments& in, bool refresh,
                      absl::FunctionRef<void(server::Mutator&)> use) {
  const ht::MutateSpec& spec = in.mutate_spec;
  const SharedMutators::Key key{request.session().identity(),
                                TablePath(request, in.ns, in.table_name), spec.appname,
                                spec.flush_interval, spec.flags};
  shared.Use(key, request.database().OpenTable(key.table_path), refresh, use);
}

int64_t OpenMutator(Request& request, const ht::ClientService_mutator_open_args& in) {
  const auto mutator = std::make_shared<server::Mutator>(
      hypertable::NewWriter(OpenTable(request, in.ns, in.table_name), WriterOptionsOf(in.flags)));
  if (in.flush_interval > 0) {
    request.host().flusher().Add(mutator, std::chrono::milliseconds(in.flush_interval));
  }
  return request.handles().Add(mutator);
}

std::string CreateCellUnique(Request& request,
                             const ht::ClientService_create_cell_unique_args& in) {
  const std::shared_ptr<Table> table = OpenTable(request, in.ns, in.table_name);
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
                        {hypertable::MutationTranslator(*table).Translate({&cell, 1}).front()});
  const std::optional<std::string> owner = table->Get(cell.row, cell.family, cell.qualifier);
  if (!owner) throw Error(Code::kFailedExpectation, "a delete or the TTL hides the new cell");
  if (*owner != value) {
    throw Error(hypertable::kCellExists,
                fmt::format("the row {} has another value", Quoted(cell.row)));
  }
  return value;
}

}  // namespace

void AddWriteMethods(Service& service, SharedMutators& shared) {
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
  service.Add(CLIENT_METHOD(mutator_flush), [](Request& request, const auto& in) {
    request.handles().Get<server::Mutator>(in.mutator)->Flush();
  });
  service.Add(CLIENT_METHOD(mutator_close), [](Request& request, const auto& in) {
    request.handles().Get<server::Mutator>(in.mutator)->Flush();
    request.handles().CloseAny(in.mutator);
  });

  const auto set_in_shared = [&shared](Request& request, const auto& in) {
    UseSharedMutator(shared, request, in, /*refresh=*/false,
                     [&in](server::Mutator& mutator) { Write(mutator, CellsToSet(in)); });
  };
  service.Add(CLIENT_METHOD(shared_mutator_set_cell), set_in_shared);
  service.Add(CLIENT_METHOD(shared_mutator_set_cell_as_array), set_in_shared);
  service.Add(CLIENT_METHOD(shared_mutator_set_cells), set_in_shared);
  service.Add(CLIENT_METHOD(shared_mutator_set_cells_as_arrays), set_in_shared);
  service.Add(CLIENT_METHOD(shared_mutator_refresh), [&shared](Request& request, const auto& in) {
    UseSharedMutator(shared, request, in, /*refresh=*/true, [](server::Mutator& /*mutator*/) {});
  });
}

}  // namespace colonnade::thrift
