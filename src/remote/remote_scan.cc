#include "remote/remote_scan.h"

#include "ColonnadeService.h"
#include "exec/paging.h"
#include "thrift/packed_cells.h"
#include "thrift/structs.h"

namespace colonnade::thrift {
namespace {

// Cells, and the reply that they view.
struct ReceivedCells : std::vector<CellView> {
  std::unique_ptr<std::string> packed;
};

// Fetches the pages of a scan, by their numbers. The first has come with the scan's start.
class PageFetcher {
 public:
  // `summary` is filled in from the last page of a row query.
  PageFetcher(std::shared_ptr<Connections> server, rpc::ScanPage first,
              std::shared_ptr<QuerySummary> summary)
      : scan_(std::move(server), first.scan),
        first_(std::move(first)),
        summary_(std::move(summary)) {}

  std::optional<int64_t> operator()(int64_t number, ReceivedCells& cells,
                                    const std::stop_token& stop) {
    const auto fill = [this](auto& in) { in.scan = scan_.id(); };
    if (number == 0 && !first_) scan_.server()->Call(COLONNADE_METHOD(scan_rewind), fill, stop);
    rpc::ScanPage page = first_ ? *std::exchange(first_, std::nullopt)
                                : scan_.server()->Call(COLONNADE_METHOD(scan_next), fill, stop);
    cells.packed = std::make_unique<std::string>(std::move(page.cells));
    static_cast<std::vector<CellView>&>(cells) = UnpackCells(*cells.packed);
    if (summary_ && page.is_last) *summary_ = FromWire(page.summary);
    return page.is_last ? std::nullopt : std::optional(number + 1);
  }

 private:
  RemoteHandle scan_;
  std::optional<rpc::ScanPage> first_;
  std::shared_ptr<QuerySummary> summary_;
};

}  // namespace

BatchIteratorPtr<CellView> ReadPages(std::shared_ptr<Connections> server, rpc::ScanPage first,
                                     bool can_rewind, const std::stop_token& stop,
                                     std::shared_ptr<QuerySummary> summary) {
  return stages::Page<ReceivedCells>(
      int64_t{0}, PageFetcher(std::move(server), std::move(first), std::move(summary)), can_rewind,
      {.prefetch = true, .load_first_batch = true, .stop = stop});
}

}  // namespace colonnade::thrift
