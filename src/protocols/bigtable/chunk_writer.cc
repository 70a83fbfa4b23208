#include "protocols/bigtable/chunk_writer.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <algorithm>

#include "model/text.h"
#include "protocols/bigtable/times.h"

namespace colonnade::bigtable {
namespace {

namespace v2 = google::bigtable::v2;

constexpr size_t kResponseBytes = size_t{64} << 10;
constexpr size_t kMaxBytesOfRowInResponse = size_t{3} << 20;
constexpr size_t kMaxBytesOfWholeRow = size_t{256} << 20;
// The most that a chunk takes beside its key, family, qualifier and value.
constexpr size_t kChunkOverhead = 56;

bool NeedsWholeRows(const Call& call) {
  return call.header("user-agent").find("grpc-go") != std::string_view::npos;
}

bool TakesLastScannedRow(const Call& call) {
  const std::string_view encoded = call.header("bigtable-features");
  std::string serialized;
  v2::FeatureFlags flags;
  return absl::WebSafeBase64Unescape({encoded.data(), encoded.size()}, &serialized) &&
         flags.ParseFromString(serialized) && flags.last_scanned_row_responses();
}

}  // namespace

ChunkWriter::ChunkWriter(const Call& call, Send<Response> send)
    : call_(call), send_(send), response_(Response::default_instance().New(&arena_)) {}

void ChunkWriter::Add(const Match& match) {
  const CellView& cell = *match.cell;
  const bool starts_row = !std::exchange(is_within_row_, true);
  const bool starts_family = starts_row || cell.family != family_;
  const bool starts_column = starts_family || cell.qualifier != qualifier_;
  if (starts_row) {
    if (bytes_ >= kResponseBytes) Flush();
    chunks_before_row_ = response_->chunks_size();
    row_ = cell.row;
    ++rows_;
  }
  if (starts_family) family_ = cell.family;
  if (starts_column) qualifier_ = cell.qualifier;
  ++cells_;

  const std::string_view value = match.value();
  std::string_view unsent = value;
  size_t header_bytes = (starts_row ? row_.size() : 0) + (starts_family ? family_.size() : 0) +
                        (starts_column ? qualifier_.size() : 0);
  do {
    const std::string_view piece = unsent.substr(0, MakeRoom(unsent.size()));
    v2::CellChunk& chunk = *response_->add_chunks();
    if (unsent.size() == value.size()) {
      if (starts_row) chunk.set_row_key(row_);
      if (starts_family) chunk.mutable_family_name()->set_value(family_);
      if (starts_column) chunk.mutable_qualifier()->set_value(qualifier_);
      chunk.set_timestamp_micros(MicrosOf(cell.timestamp));
      if (match.label != nullptr) chunk.add_labels(*match.label);
    }
    chunk.set_value(piece.data(), piece.size());
    unsent.remove_prefix(piece.size());
    if (!unsent.empty()) chunk.set_value_size(static_cast<int32_t>(value.size()));
    const size_t bytes = kChunkOverhead + std::exchange(header_bytes, 0) + piece.size();
    bytes_ += bytes;
    bytes_of_row_ += bytes;
  } while (!unsent.empty());
}

size_t ChunkWriter::MakeRoom(size_t wanted_bytes) {
  if (bytes_of_row_ + wanted_bytes < kMaxBytesOfRowInResponse) return wanted_bytes;
  if (!NeedsWholeRows(call_)) {
    if (bytes_of_row_ >= kMaxBytesOfRowInResponse) Flush();
    return kMaxBytesOfRowInResponse - bytes_of_row_;
  }
  if (chunks_before_row_ != 0) SendEarlierRows();
  if (bytes_of_row_ + wanted_bytes <= kMaxBytesOfWholeRow) return wanted_bytes;
  throw Error(Code::kInvalidOperation,
              fmt::format("the row {} has more than {} MiB, and Go's client takes a row only "
                          "whole: read it in parts, with a filter",
                          Quoted(row_), kMaxBytesOfWholeRow >> 20));
}

void ChunkWriter::SendEarlierRows() {
  auto& chunks = *response_->mutable_chunks();
  Response earlier;
  earlier.mutable_chunks()->Add(chunks.begin(), chunks.begin() + chunks_before_row_);
  send_(earlier, /*is_last=*/false);
  chunks.DeleteSubrange(0, std::exchange(chunks_before_row_, 0));
}

void ChunkWriter::EndRow() {
  if (!std::exchange(is_within_row_, false)) return;
  response_->mutable_chunks()->rbegin()->set_commit_row(true);
  bytes_of_row_ = 0;
}

void ChunkWriter::NoteProgress(std::string_view row) {
  assert(!is_within_row_);
  if (Clock::now() - last_sent_ < std::chrono::seconds(1)) return;
  if (response_->chunks().empty()) {
    last_sent_ = Clock::now();
    if (row == row_ || !TakesLastScannedRow(call_)) return;
    response_->set_last_scanned_row_key(row_ = row);
  }
  Flush();
}

void ChunkWriter::Finish(const v2::ReadStats* stats) {
  assert(!is_within_row_);
  if (stats != nullptr) *response_->mutable_request_stats()->mutable_full_view() = *stats;
  if (stats != nullptr || !response_->chunks().empty()) send_(*response_, /*is_last=*/true);
}

void ChunkWriter::Flush() {
  send_(*response_, /*is_last=*/false);
  arena_.Reset();
  response_ = Response::default_instance().New(&arena_);
  bytes_ = bytes_of_row_ = 0;
  chunks_before_row_ = 0;
  last_sent_ = Clock::now();
}

}  // namespace colonnade::bigtable
