#include "colonnade/row_cursor.h"

#include "colonnade/stages/limiting.h"
#include "exec/paging.h"
#include "model/ordered_bytes.h"
#include "model/token.h"

namespace colonnade {
namespace {

using Position = std::optional<CellPosition>;

// Returns all that identifies a read, to which its tokens are tied. Tokens outlive releases, so
// these bytes never change.
std::string ScopeOf(const Table& table, const RowSlice& slice) {
  // The table's own number, which a move to another namespace keeps.
  const std::string id = table.Id();
  std::string scope = EncodePart(id.substr(id.rfind('/') + 1));
  AppendPart(scope, slice.row);
  for (const std::optional<ColumnBound>& bound : {slice.start, slice.end}) {
    if (!bound) {
      scope += '-';
      continue;
    }
    scope += bound->inclusive ? '[' : '(';
    AppendPart(scope, bound->family);
    AppendPart(scope, bound->qualifier ? ":" + *bound->qualifier : "");
  }
  AppendInt64(scope, slice.versions);
  scope += slice.reverse ? '<' : '>';
  for (const ColumnSelector& column : slice.columns) {
    AppendPart(scope, column.family);
    scope += static_cast<char>(column.qualifier.kind);
    AppendPart(scope, column.qualifier.text);
  }
  return scope;
}

std::string Encode(const Position& position) {
  if (!position) return {};
  std::string bytes = EncodePart(position->family);
  AppendPart(bytes, position->qualifier);
  AppendInt64(bytes, position->timestamp);
  return bytes;
}

Position Decode(std::string_view bytes) {
  if (bytes.empty()) return std::nullopt;
  std::string scratch;
  return CellPosition{std::string(ConsumePart(bytes, scratch)),
                      std::string(ConsumePart(bytes, scratch)), ConsumeInt64(bytes)};
}

void MoveTo(const CellView& cell, Position& position) {
  if (!position) position.emplace();
  position->family = cell.family;
  position->qualifier = cell.qualifier;
  position->timestamp = cell.timestamp;
}

BatchIteratorPtr<CellView> ReadPages(std::shared_ptr<Table> table, RowSlice slice,
                                     const Position& start, const RowCursorOptions& options) {
  const auto snapshot = options.snapshot || options.live ? options.snapshot : table->TakeSnapshot();
  PageSize size = options.page;
  if (options.limit > 0) size.cells = std::min<size_t>(size.cells, *options.limit);
  auto fetch = [table = std::move(table), slice = std::move(slice), size, snapshot](
                   const Position& after, CellBatch& cells, const std::stop_token& stop) {
    RowPage page = table->ReadPage(slice, after, size, {snapshot, stop});
    cells = std::move(page.cells);
    return page.resume_after ? std::optional<Position>(std::move(page.resume_after)) : std::nullopt;
  };
  // Only a snapshot may be read ahead: a live cursor must see changes beyond its page.
  BatchIteratorPtr<CellView> cells = stages::Page<CellBatch>(
      start, std::move(fetch), /*repeatable=*/snapshot != nullptr,
      {.prefetch = snapshot && !options.limit, .load_first_batch = true, .stop = options.stop});
  return options.limit ? stages::Limit(std::move(cells), *options.limit) : std::move(cells);
}

}  // namespace

RowCursor::RowCursor(std::shared_ptr<Table> table, RowSlice slice, const RowCursorOptions& options)
    : scope_(ScopeOf(*table, slice)),
      position_(options.token.empty() ? std::nullopt : Decode(OpenToken(scope_, options.token))),
      cells_(ReadPages(std::move(table), std::move(slice), position_, options)) {}

const CellView* RowCursor::Peek() {
  if (std::exchange(is_taken_, false)) MoveTo(*std::exchange(current_, nullptr), position_);
  if (current_ == nullptr) current_ = cells_.Next();
  return current_;
}

const CellView* RowCursor::Next() {
  is_taken_ = Peek() != nullptr;
  return current_;
}

std::string RowCursor::token() const {
  Position position = position_;
  if (is_taken_) MoveTo(*current_, position);
  return SealToken(scope_, Encode(position));
}

}  // namespace colonnade
