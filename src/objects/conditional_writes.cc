#include "objects/conditional_writes.h"

#include <algorithm>
#include <atomic>
#include <future>

namespace colonnade::objects {
namespace {

Expectation Unchanged(const CellView& cell) {
  return {std::string(cell.family), std::string(cell.qualifier), std::string(cell.value)};
}

// Returns an expectation that holds only while the row exists, or nullopt if it does not.
std::optional<Expectation> ExpectRow(Table& table, const std::string& row) {
  Stream<CellView> cells =
      table.Scan({.row_intervals = {RowInterval::Single(row)}, .cell_limit = 1});
  const CellView* const first = cells.Next();
  return first == nullptr ? std::nullopt : std::optional(Unchanged(*first));
}

std::vector<CellView> ViewsOf(const std::vector<Cell>& cells) {
  std::vector<CellView> views(cells.size());
  std::ranges::transform(cells, views.begin(), &Cell::view);
  return views;
}

// As CheckAndMutate(). That refuses an insert which names a time and would be hidden, though a put
// may be back-dated. The expectations held when it refused, so the cells are then written plainly.
bool WriteIf(Table& table, const std::string& row, const std::vector<Expectation>& expected,
             const std::vector<Cell>& cells) {
  const std::vector<CellView> views = ViewsOf(cells);
  try {
    return table.CheckAndMutate(row, expected, views);
  } catch (const Error& error) {
    if (error.code() != Code::kFailedExpectation) throw;
  }
  table.Write(views);
  return true;
}

// If the object matches, returns expectations that hold as long as it does: that the row exists,
// and that the filter's columns stay as they are. With a range of time, any column may be the one
// that brings the object into the query.
std::optional<std::vector<Expectation>> ExpectMatch(const Source& source, const Query& query,
                                                    const BoundFilter& filter,
                                                    const std::string& row) {
  const bool is_timed = query.start_time || query.end_time;
  const auto is_tested = [&](const CellView& cell) {
    return std::ranges::count(filter.columns(), cell.family, &Column::first) != 0;
  };
  std::vector<Expectation> expected;
  std::set<Column> seen;
  ObjectDecoder decoder(source.layout, source.reload);
  bool exists = false;
  for (const CellView& cell : source.table->Scan(
           {.row_intervals = {RowInterval::Single(row)}, .versions = is_timed ? 0 : 1})) {
    exists |= IsInTime(query, cell.timestamp);
    if (is_tested(cell) && IsReadInTime(query, cell)) decoder.Add(cell);
    Column column(cell.family, cell.qualifier);
    const bool decides = is_timed || expected.empty() || filter.columns().contains(column);
    if (decides && seen.insert(std::move(column)).second) expected.push_back(Unchanged(cell));
  }
  avro::Record object(source.layout->schema());
  decoder.Finish(object);
  if (!exists || !filter.Passes(object)) return std::nullopt;
  for (const Column& column : filter.columns()) {
    if (!seen.contains(column)) expected.push_back({column.first, column.second});
  }
  return expected;
}

}  // namespace

bool ApplyUpdate(Table& table, const std::string& row, const Update& update) {
  for (;;) {
    if (const std::optional<Expectation> exists = ExpectRow(table, row)) {
      if (update.changes.empty() || WriteIf(table, row, {*exists}, update.changes)) return true;
      continue;
    }
    if (update.whole.empty()) return false;
    std::vector<Expectation> absent;
    absent.reserve(update.whole.size());
    for (const Cell& cell : update.whole) absent.push_back({cell.family, cell.qualifier});
    if (WriteIf(table, row, absent, update.whole)) return true;
  }
}

bool EraseIfMatching(const Source& source, const Query& query, const BoundFilter& filter,
                     const std::string& row, const CellBatch& erasure) {
  while (const auto expected = ExpectMatch(source, query, filter, row)) {
    if (source.table->CheckAndMutate(row, *expected, {erasure.begin(), erasure.end()})) return true;
  }
  return false;
}

void WriteConcurrently(size_t count, const std::function<void(size_t)>& write) {
  constexpr size_t kMaxThreads = 16;
  constexpr size_t kMinWritesPerThread = 8;
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    try {
      for (size_t at = next++; at < count; at = next++) write(at);
    } catch (...) {
      next = count;
      throw;
    }
  };
  // These threads mostly wait, so they are not taken from the pool, which has one for each core.
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(kMaxThreads, count / kMinWritesPerThread)) {
    helpers.push_back(std::async(std::launch::async, work));
  }
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace colonnade::objects
