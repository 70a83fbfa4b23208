#include "ClientService.h"
#include "hypertable/errors.h"
#include "protocols/hypertable/async_handles.h"
#include "protocols/hypertable/methods.h"
#include "protocols/hypertable/mutator_flags.h"
#include "protocols/hypertable/namespaces.h"
#include "protocols/hypertable/scan_specs.h"
#include "protocols/hypertable/set_cells.h"

namespace colonnade::thrift {
namespace {

constexpr int32_t kDefaultCapacityBytes = 50'000'000;

template <class Reply, class Encoder>
constexpr auto kGetResult = [](Request& request, const auto& in) {
  const std::optional<AsyncResult> result = request.handles().Get<Future>(in.ff)->Take(
      std::chrono::milliseconds(in.timeout_millis), request.stop());
  Reply reply;
  reply.is_empty = !result;
  if (!result) return reply;
  reply.id = result->id;
  reply.is_scan = result->is_scan;
  reply.is_error = result->error.has_value();
  if (result->error) {
    reply.__set_error(static_cast<int32_t>(result->error->code()));
    reply.__set_error_msg(hypertable::MessageOf(*result->error));
  } else if (result->is_scan) {
    Encoder encoder(kAnySize);
    for (const CellView& cell : result->cells) encoder.Add(cell);
    reply.cells = std::move(encoder).Finish(/*scan_has_ended=*/true);  // As Hypertable says of all.
    reply.__isset.cells = true;
  }
  return reply;
};

template <auto kAsk>
constexpr auto kOfFuture = [](Request& request, const auto& in) {
  return std::invoke(kAsk, request.handles().Get<Future>(in.ff));
};

void AddFutureMethods(Service& service) {
  service.Add(CLIENT_METHOD(future_open), [](Request& request, const auto& in) {
    return request.handles().Add(std::make_shared<Future>(
        in.capacity > 0 ? in.capacity : kDefaultCapacityBytes, request.host().reaper()));
  });
  service.Add(CLIENT_METHOD(future_get_result), kGetResult<ht::Result, StructEncoder>);
  service.Add(CLIENT_METHOD(future_get_result_as_arrays),
              kGetResult<ht::ResultAsArrays, ArrayEncoder>);
  service.Add(CLIENT_METHOD(future_get_result_serialized),
              kGetResult<ht::ResultSerialized, SerializedEncoder>);
  service.Add(CLIENT_METHOD(future_is_empty), kOfFuture<&Future::IsEmpty>);
  service.Add(CLIENT_METHOD(future_is_full), kOfFuture<&Future::IsFull>);
  service.Add(CLIENT_METHOD(future_has_outstanding), kOfFuture<&Future::HasOutstanding>);
  service.Add(CLIENT_METHOD(future_cancel), kOfFuture<&Future::Cancel>);
  service.Add(CLIENT_METHOD(future_is_cancelled), [](Request& request, const auto& in) {
    return request.handles().Get<Future>(in.ff)->cancellation().stop_requested();
  });
  service.Add(CLIENT_METHOD(future_close),
              [](Request& request, const auto& in) { request.handles().Close<Future>(in.ff); });
}

std::shared_ptr<Future> UsableFuture(const Request& request, int64_t id) {
  std::shared_ptr<Future> future = request.handles().Get<Future>(id);
  if (future->cancellation().stop_requested()) {
    throw Error(Code::kCancelled, "the future has been cancelled");
  }
  return future;
}

void AddScannerMethods(Service& service) {
  service.Add(CLIENT_METHOD(async_scanner_open), [](Request& request, const auto& in) {
    std::shared_ptr<server::Scanner> scanner =
        OpenScanner(request, in.ns, in.table_name, in.scan_spec);
    const int64_t id = server::HandleTable::NewId();
    return request.handles().Add(
        AsyncScanner::Start(id, std::move(scanner), UsableFuture(request, in.future)), id);
  });
  service.Add(CLIENT_METHOD(async_scanner_cancel), [](Request& request, const auto& in) {
    request.handles().Get<AsyncScanner>(in.scanner)->Cancel();
  });
  service.Add(CLIENT_METHOD(async_scanner_close), [](Request& request, const auto& in) {
    request.handles().Close<AsyncScanner>(in.scanner);
  });
}

constexpr auto kSet = [](Request& request, const auto& in) {
  const std::shared_ptr<AsyncMutator> mutator = request.handles().Get<AsyncMutator>(in.mutator);
  const DecodedCells decoded = CellsToSet(in);
  mutator->Write(decoded.cells);
  if (decoded.asks_for_flush) mutator->Flush();
};

void AddMutatorMethods(Service& service) {
  service.Add(CLIENT_METHOD(async_mutator_open), [](Request& request, const auto& in) {
    std::shared_ptr<Table> table = OpenTable(request, in.ns, in.table_name);
    const int64_t id = server::HandleTable::NewId();
    return request.handles().Add(
        std::make_shared<AsyncMutator>(id, std::move(table), WriterOptionsOf(in.flags),
                                       UsableFuture(request, in.future)),
        id);
  });
  service.Add(CLIENT_METHOD(async_mutator_set_cell), kSet);
  service.Add(CLIENT_METHOD(async_mutator_set_cell_as_array), kSet);
  service.Add(CLIENT_METHOD(async_mutator_set_cells), kSet);
  service.Add(CLIENT_METHOD(async_mutator_set_cells_as_arrays), kSet);
  service.Add(CLIENT_METHOD(async_mutator_set_cells_serialized), kSet);
  service.Add(CLIENT_METHOD(async_mutator_flush), [](Request& request, const auto& in) {
    request.handles().Get<AsyncMutator>(in.mutator)->Flush();
  });
  service.Add(CLIENT_METHOD(async_mutator_cancel), [](Request& request, const auto& in) {
    request.handles().Get<AsyncMutator>(in.mutator)->Cancel();
  });
  service.Add(CLIENT_METHOD(async_mutator_close), [](Request& request, const auto& in) {
    request.handles().Close<AsyncMutator>(in.mutator);
  });
}

}  // namespace

void AddAsyncMethods(Service& service) {
  AddFutureMethods(service);
  AddScannerMethods(service);
  AddMutatorMethods(service);
}

}  // namespace colonnade::thrift
