#include <fmt/core.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <chrono>

#include "api/row_store.h"
#include "protocols/bigtable/chunk_writer.h"
#include "protocols/bigtable/methods.h"
#include "protocols/bigtable/names.h"
#include "protocols/bigtable/row_scan.h"
#include "protocols/bigtable/row_set.h"
#include "protocols/bigtable/status.h"

namespace colonnade::bigtable {
namespace {

// One ReadRows call on one snapshot.
class Read {
 public:
  // The schema is taken after the snapshot, so that it lacks no family which has cells there.
  Read(const Call& call, Table& table, Filter& filter, ChunkWriter& out)
      : call_(call),
        table_(table),
        snapshot_(table.TakeSnapshot()),
        schema_(SchemaForCells(table)),
        filter_(filter),
        pushdown_(filter.PushInto(schema_)),
        out_(out) {}

  // Throws kSchemaGenerationMismatch only before it has written anything.
  void Run(const v2::ReadRowsRequest& in, std::span<const ByteRange> rows,
           v2::ReadStats::Counts& counts) {
    std::optional<ScanSpec> spec = pushdown_.ScanOf(rows);
    if (!spec) return;
    spec->reverse_rows = in.reversed();
    // A scan's limit starts again in each interval, and does not know what the filter drops.
    if (rows.size() == 1 && pushdown_.is_whole_filter()) spec->row_limit = in.rows_limit();
    const bool is_listed = !std::ranges::all_of(rows, &ByteRange::is_single);
    RowScan scan = Start(*spec, is_listed ? fmt::format("ReadRows of {}", table_.Path()) : "");
    if (!filter_.may_read_again()) snapshot_.reset();  // Then the reaper can free it.

    while ((in.rows_limit() == 0 || out_.rows() < in.rows_limit()) && scan.NextRow()) {
      const int64_t cells_before = out_.cells();
      const int64_t cells_read = WriteRow(scan);
      counts.set_rows_seen(counts.rows_seen() + 1);
      counts.set_cells_seen(counts.cells_seen() +
                            std::max(cells_read, out_.cells() - cells_before));
      if (scan.is_between_blocks()) out_.NoteProgress(scan.row());
    }
  }

 private:
  RowScan Start(const ScanSpec& spec, std::string listed_as) const try {
    return {call_, table_, schema_, spec, snapshot_, std::move(listed_as)};
  } catch (const Error& error) {
    // The spec names only families of the schema, so this one is newer than the snapshot.
    if (error.code() != Code::kUnknownFamily) throw;
    throw Error(Code::kSchemaGenerationMismatch, error.detail());
  }

  // Writes what the filter leaves of the scan's current row, and returns how many cells it has
  // read.
  int64_t WriteRow(RowScan& scan) {
    int64_t cells_read = 0;
    const auto write = [this](const Match& match) {
      out_.Add(match);
      return true;
    };
    const auto read = [&](Filter::BlockTaker take) {
      if (cells_read != 0) return ReadAgain(scan.row(), take);
      scan.ReadRow([&](std::span<const CellView> cells, bool is_last) {
        cells_read += std::ssize(cells);
        return take(cells, is_last);
      });
    };
    if (pushdown_.is_whole_filter()) {
      read([&](std::span<const CellView> cells, bool /*is_last*/) {
        for (const CellView& cell : cells) write({&cell});
        return true;
      });
    } else {
      filter_.Apply(scan.row(), read, write);
    }
    out_.EndRow();
    return cells_read;
  }

  // It may find fewer cells than the first time, since one row allows a closer scan.
  void ReadAgain(const std::string& row, Filter::BlockTaker take) const {
    const ByteRange only = ByteRange::Single(row);
    RowScan scan(call_, table_, schema_, pushdown_.ScanOf({&only, 1}).value(), snapshot_, "");
    if (scan.NextRow()) return scan.ReadRow(take);
    take({}, /*is_last=*/true);
  }

  const Call& call_;
  Table& table_;
  std::shared_ptr<const Snapshot> snapshot_;
  const Schema schema_;
  Filter& filter_;
  const Pushdown pushdown_;
  ChunkWriter& out_;
};

}  // namespace

void ReadRows(const Call& call, const v2::ReadRowsRequest& in, Send<v2::ReadRowsResponse> send) {
  const auto start = std::chrono::steady_clock::now();
  const std::shared_ptr<Table> table = call.TableOf(in);
  if (in.rows_limit() < 0) Refuse("rows_limit cannot be negative");
  const std::vector<ByteRange> rows = RowsOf(in.rows());
  Filter filter(in.filter(), call.request.stop());
  ChunkWriter out(call, send);
  v2::ReadStats::Counts counts;
  RetryingSchemaChanges(call, [&] { Read(call, *table, filter, out).Run(in, rows, counts); });
  if (in.request_stats_view() != v2::ReadRowsRequest::FULL) return out.Finish(nullptr);

  counts.set_rows_returned(out.rows());
  counts.set_cells_returned(out.cells());
  v2::ReadStats stats;
  *stats.mutable_counts() = counts;
  const std::chrono::nanoseconds latency = std::chrono::steady_clock::now() - start;
  *stats.mutable_latency()->mutable_frontend_server_latency() =
      google::protobuf::util::TimeUtil::NanosecondsToDuration(latency.count());
  out.Finish(&stats);
}

void SampleRowKeys(const Call& call, const v2::SampleRowKeysRequest& in,
                   Send<v2::SampleRowKeysResponse> send) {
  constexpr uint64_t kPieceBytes = uint64_t{64} << 20;
  const std::shared_ptr<Table> table = call.TableOf(in);
  SchemaForCells(*table);
  const v2::RowRange& range = in.row_range();
  RowsOf(range);
  // The samples lie strictly between the bounds, so it is all the same whether those are open.
  const std::vector<RowSample> samples = table->OpenRowStore()->SampleRows(
      range.has_start_open() ? range.start_open() : range.start_closed(),
      range.has_end_open() ? range.end_open() : range.end_closed(), kPieceBytes);
  v2::SampleRowKeysResponse response;
  for (const RowSample& sample : samples) {
    response.set_row_key(sample.row);
    response.set_offset_bytes(static_cast<int64_t>(sample.bytes_before));
    send(response, /*is_last=*/&sample == &samples.back());
  }
}

void PingAndWarm(const Call& /*call*/, const v2::PingAndWarmRequest& /*in*/,
                 v2::PingAndWarmResponse& /*out*/) {}

}  // namespace colonnade::bigtable
