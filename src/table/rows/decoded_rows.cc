#include "table/rows/decoded_rows.h"

#include <algorithm>
#include <deque>
#include <list>
#include <thread>

#include "colonnade/internal/memory_account.h"
#include "exec/task.h"
#include "table/read/slicer.h"
#include "table/rows/row_decoder.h"

namespace colonnade {
namespace {

bool HasRoom(const RowBatch& batch, size_t most_rows) {
  return batch.size < most_rows && batch.arena.bytes() < kBatchBytes;
}

size_t BytesOf(const RowBatch& batch) {
  return batch.arena.bytes() + batch.size * batch.columns.size() * sizeof(Datum);
}

// Reads the rows of one range of keys.
class RangeReader {
 public:
  RangeReader(const RowSource& source, RowDecoder& decoder, const KeyRange& range)
      : context_(source.context),
        decoder_(decoder),
        stored_(context_.view->reader.NewCursor(decoder.space(), range,
                                                {.fill_cache = source.fill_cache})) {}

  bool done() const { return !stored_->valid(); }
  // Returns the next row as a part. REQUIRES: !done().
  std::string next_row() const { return std::string(RowPartOf(stored_->key())); }

  // Adds rows to the batch until it is full, or the range has ended.
  void Fill(RowBatch& batch, size_t most_rows) {
    const size_t before = batch.size;
    for (uint8_t seen = 0; !done() && HasRoom(batch, most_rows); ++seen) {
      if (seen == 0) ThrowIfStopped(context_.stop);
      decoder_.ReadRow(*stored_, batch);
    }
    context_.meter->rows_for_values += static_cast<int64_t>(batch.size - before);
  }

 private:
  const ReaderContext& context_;
  RowDecoder& decoder_;
  const std::unique_ptr<Cursor> stored_;
};

// Cuts a range into slices, reads the next few at once, and yields their batches in order.
class ParallelReader final : public RowReader {
 public:
  // With fewer reads, even two cores wait for each other.
  static constexpr size_t kReadsAtOnce = 4;

  struct Sizes {
    size_t batch_rows;
    size_t bytes_per_read;  // Of the batches that a read may hold.
    uint64_t slice_bytes;   // As they are stored.
  };

  ParallelReader(const RowSource& source, const RowDecoder& decoder, const KeyRange& range,
                 Sizes sizes)
      : source_(source),
        decoder_(decoder),
        sizes_(sizes),
        slicer_(source.context.view->reader, decoder.space(), range) {
    charge_.Set(kReadsAtOnce * sizes.bytes_per_read);
  }

  bool Next(RowBatch& batch) override {
    while (true) {
      while (reads_.size() < kReadsAtOnce && !slicer_.done())
        Start(reads_.emplace_back(decoder_, slicer_.Take(sizes_.slice_bytes).keys));
      if (!ready_.empty()) break;
      if (reads_.empty()) return false;
      SliceRead& first = reads_.front();
      first.task.Wait();
      ready_.swap(first.batches);
      if (first.reader->done()) {
        reads_.pop_front();
      } else {
        Start(first);
      }
    }
    batch = std::move(ready_.front());
    ready_.pop_front();
    return true;
  }

 private:
  // A slice that is being read. While `task` runs, nobody else touches the other members.
  struct SliceRead {
    SliceRead(RowDecoder own, KeyRange slice) : decoder(std::move(own)), keys(std::move(slice)) {}

    RowDecoder decoder;
    KeyRange keys;
    std::optional<RangeReader> reader;
    std::deque<RowBatch> batches;
    Task task;
  };

  void Start(SliceRead& read) {
    read.task.Start([this, &read] {
      if (!read.reader) read.reader.emplace(source_, read.decoder, read.keys);
      for (size_t bytes = 0; bytes < sizes_.bytes_per_read && !read.reader->done();) {
        RowBatch batch;
        read.decoder.Reset(batch, sizes_.batch_rows);
        read.reader->Fill(batch, sizes_.batch_rows);
        bytes += BytesOf(batch) + sizeof(Datum) * batch.size;
        if (batch.size != 0) read.batches.push_back(std::move(batch));
      }
    });
  }

  const RowSource& source_;
  const RowDecoder& decoder_;
  const Sizes sizes_;
  MemoryCharge charge_;
  Slicer slicer_;
  std::deque<RowBatch> ready_;
  std::list<SliceRead> reads_;  // In the order of their slices.
};

// Reads the ranges of a scan in turn. Once a range has shown itself to be long, a ParallelReader
// takes over the rest of it.
class ScanReader final : public RowReader {
 public:
  ScanReader(const RowSource& source, std::vector<StoredColumn> columns)
      : source_(source),
        columns_(std::move(columns)),
        decoder_(RowDecoder::For(source.context.view->layout, columns_).value()),
        sizes_(source.rows_needed, columns_.size()),
        unread_(source.paths.front().rows),
        needed_(RowsFrom(source.from, /*reverse=*/false)) {}

  bool Next(RowBatch& batch) override {
    if (parallel_ && parallel_->Next(batch)) return true;
    parallel_.reset();
    const size_t most_rows = sizes_.Next();
    decoder_.Reset(batch, /*rows=*/0);
    while (HasRoom(batch, most_rows) && ((reader_ && !reader_->done()) || OpenNextRange()))
      reader_->Fill(batch, most_rows);
    if (reader_ && !reader_->done()) ConsiderGoingParallel(batch, most_rows);
    return batch.size != 0;
  }

 private:
  bool OpenNextRange() {
    reader_.reset();
    if (unread_.empty()) return false;
    range_ = unread_.front().Intersect(needed_);
    unread_ = unread_.subspan(1);
    bytes_read_ = 0;
    reader_.emplace(source_, decoder_, range_);
    return true;
  }

  void ConsiderGoingParallel(const RowBatch& batch, size_t batch_rows) {
    // Reads that fit the processor's cache are the fastest, and cutting a slice has its price.
    constexpr size_t kBytesPerRead = size_t{512} << 10;
    static const bool has_cores = std::thread::hardware_concurrency() > 1;
    const SpaceReader& reader = source_.context.view->reader;
    bytes_read_ += BytesOf(batch) + sizeof(Datum) * batch.size;
    if (bytes_read_ < kBytesPerRead || !has_cores || source_.rows_needed != 0 ||
        !reader.estimates_are_cheap() ||
        source_.workspace.memory_bytes < 4 * ParallelReader::kReadsAtOnce * kBytesPerRead)
      return;
    const std::string next_row = reader_->next_row();
    const uint64_t stored = reader.EstimateBytes(decoder_.space(), {range_.begin, next_row});
    parallel_.emplace(
        source_, decoder_, KeyRange{next_row, range_.end},
        ParallelReader::Sizes{
            batch_rows, kBytesPerRead,
            std::max<uint64_t>(stored * kBytesPerRead / bytes_read_ * 3 / 4, 64 << 10)});
    reader_.reset();
  }

  const RowSource& source_;
  const std::vector<StoredColumn> columns_;
  RowDecoder decoder_;
  BatchSizes sizes_;
  std::span<const KeyRange> unread_;
  const KeyRange needed_;

  KeyRange range_;  // The current one.
  size_t bytes_read_ = 0;
  std::optional<RangeReader> reader_;
  std::optional<ParallelReader> parallel_;
};

// Reads the rows that indexes list.
class LookupReader final : public RowReader {
 public:
  LookupReader(const RowSource& source, std::vector<StoredColumn> columns)
      : source_(source),
        columns_(std::move(columns)),
        decoder_(RowDecoder::For(source.context.view->layout, columns_).value()),
        sizes_(source.rows_needed, columns_.size()),
        rows_(source.List({})) {}

  bool Next(RowBatch& batch) override {
    decoder_.Reset(batch, /*rows=*/0);
    for (const size_t most_rows = sizes_.Next(); HasRoom(batch, most_rows);) {
      const std::string_view row_part = rows_->Next();
      if (row_part.empty()) break;
      ThrowIfStopped(source_.context.stop);
      MoveTo(row_part);
      if (stored_->valid() && stored_->key().starts_with(row_part))
        decoder_.ReadRow(*stored_, batch);
      ++source_.context.meter->rows_for_values;
    }
    return batch.size != 0;
  }

 private:
  // A local cursor costs more to open than to move, but a remote one reads ahead to the end of its
  // range.
  void MoveTo(std::string_view row_part) {
    const SpaceReader& reader = source_.context.view->reader;
    const CursorOptions options{.fill_cache = source_.fill_cache};
    if (reader.is_remote() || reader.is_watched()) {
      stored_ = reader.NewCursor(decoder_.space(), KeyRange::Prefix(row_part), options);
      return;
    }
    if (!stored_) stored_ = reader.NewCursor(decoder_.space(), {}, options);
    if (!stored_->valid() || !stored_->key().starts_with(row_part)) stored_->Seek(row_part);
  }

  const RowSource& source_;
  const std::vector<StoredColumn> columns_;
  RowDecoder decoder_;
  BatchSizes sizes_;
  const RowListerPtr rows_;
  std::unique_ptr<Cursor> stored_;
};

}  // namespace

bool CanDecode(const RowSource& source, std::span<const StoredColumn> columns) {
  const auto is_in_key = [&shape =
                              source.context.view->layout.row_shape()](const StoredColumn& column) {
    return column.kind == StoredColumn::Kind::kRowKey ||
           shape.columns()[column.position].key_position != 0;
  };
  // An index may give all that is wanted, which is then not read at all.
  const bool suits = source.is_scan()
                         ? !source.paths.front().reverse
                         : source.copies() == nullptr && !std::ranges::all_of(columns, is_in_key);
  const TableView& view = *source.context.view;
  return suits && view.pending.empty() && !source.times.is_bounded() && !source.cells &&
         RowDecoder::For(view.layout, columns);
}

std::unique_ptr<RowReader> DecodeRows(const RowSource& source, std::vector<StoredColumn> columns) {
  if (source.is_scan()) return std::make_unique<ScanReader>(source, std::move(columns));
  return std::make_unique<LookupReader>(source, std::move(columns));
}

}  // namespace colonnade
