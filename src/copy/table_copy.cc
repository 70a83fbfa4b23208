#include "copy/table_copy.h"

#include <absl/hash/hash.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "model/ignoring.h"
#include "model/packed_fields.h"

namespace colonnade::copy {
namespace {

const std::string kPartFamily = "part";

// Reads the rows above `after` in stretches of a few seconds, each on a snapshot of its own, so
// that none grows old. `between` is told of the last row of each stretch but the final one.
void ScanInStretches(Source& source, const std::string& table, std::string after,
                     const std::string& last, const CellWatcher& take,
                     const std::function<void(const std::string&)>& between) {
  constexpr std::chrono::seconds kStretch(5);
  for (bool has_more = true; has_more && (last.empty() || after != last);) {
    has_more = false;
    const auto deadline = std::chrono::steady_clock::now() + kStretch;
    const std::string start = after;
    source.Scan(table, {start, last, /*start_inclusive=*/false}, [&](const CellView& cell) {
      if (cell.row != after) {
        has_more = after != start && std::chrono::steady_clock::now() > deadline;
        if (has_more) return false;
        after = cell.row;
      }
      take(cell);
      return true;
    });
    if (has_more) between(after);
  }
}

}  // namespace

TableCopy::TableCopy(Source& source, Database& destination, std::string path)
    : source_(source), path_(std::move(path)) {
  Ignoring(Code::kTableExists, [&] {
    destination.CreateTable(kNotesTable, {.families = {{kPartFamily, {.max_versions = 1}}}});
  });
  notes_ = destination.OpenTable(kNotesTable);
  if (destination.TableExists(path_)) {
    table_ = destination.OpenTable(path_);
    Fields fields;
    for (const CellView& note : notes_->Scan({.row_intervals = {RowInterval::Single(path_)}})) {
      UnpackFields(note.value, fields);
      parts_.push_back({std::string(fields.at(0).value()), std::string(fields.at(1).value()),
                        std::optional<std::string>(fields.at(2))});
    }
    was_there_ = parts_.empty() && table_->Scan({.cell_limit = 1}).Next() != nullptr;
  }
  if (parts_.empty()) {
    for (const Split& split : source.Splits(path_)) {
      parts_.push_back({split.start_row, split.end_row, split.start_row});
    }
    if (was_there_) return;
    // All at once, and before the table, so that no part and no table is left out of the notes.
    std::vector<Cell> notes = {Cell::CopyOf(DeleteRow(path_))};
    for (size_t part = 0; part < parts_.size(); ++part) notes.push_back(NoteOf(part));
    std::vector<CellView> views(notes.size());
    std::ranges::transform(notes, views.begin(), &Cell::view);
    notes_->Write(views);
  }
  if (!table_) table_ = destination.CreateTable(path_, source.GetSchema(path_));
  for (const IndexDefinition& index : source.Indexes(path_)) {
    Ignoring(Code::kNameInUse, [&] { table_->CreateIndex(index); });
  }
}

Cell TableCopy::NoteOf(size_t part) const {
  Cell note{path_, kPartFamily, fmt::format("{:010}", part)};
  PackFields(Fields{parts_[part].after, parts_[part].last, parts_[part].copied}, note.value);
  return note;
}

// A cell that is written again with its timestamp changes nothing, so a stretch may be repeated.
void TableCopy::CopyPart(size_t part, const CellWatcher& watch) {
  if (was_there_ || !parts_[part].copied) return;
  const Schema schema = table_->GetSchema();
  const bool has_counters = std::ranges::any_of(
      schema.families, [](const Family& family) { return family.options.counter == true; });
  const std::unique_ptr<Writer> writer = table_->NewWriter();
  // A typed table checks what one call writes to a row as a whole, so its rows are gathered.
  constexpr size_t kMostGatheredBytes = size_t{1} << 20;
  CellBatch row;
  const auto write_row = [&] {
    if (!row.empty()) writer->Write(row);
    row.clear();
  };
  const auto write = [&, is_typed = schema.is_typed()](CellView cell) {
    watch(cell);
    if (is_typed) {
      if (!row.empty() && (row.back().row != cell.row || row.bytes() >= kMostGatheredBytes))
        write_row();
      return row.push_back(cell);
    }
    const Family* const family = has_counters ? schema.FindFamily(cell.family) : nullptr;
    const std::string total =
        family != nullptr && family->options.counter == true ? fmt::format("={}", cell.value) : "";
    if (!total.empty()) cell.value = total;
    writer->Write({cell});
  };
  const auto note = [&](std::optional<std::string> copied) {
    write_row();
    writer->Flush();
    parts_[part].copied = std::move(copied);
    notes_->Write({NoteOf(part).view()});
  };
  try {
    ScanInStretches(source_, path_, *parts_[part].copied, parts_[part].last, write, note);
    note(std::nullopt);
  } catch (...) {
    writer->Discard();
    throw;
  }
}

TableChecksum TableCopy::Checksum(Source& side, size_t part, const CellWatcher& watch) const {
  TableChecksum checksum;
  const auto add = [&](const CellView& cell) {
    watch(cell);
    ++checksum.cells;
    checksum.sum += absl::HashOf(cell.row, cell.family, cell.qualifier, cell.timestamp, cell.value);
  };
  ScanInStretches(side, path_, parts_[part].after, parts_[part].last, add,
                  [](const std::string& /*row*/) {});
  return checksum;
}

void TableCopy::Forget() { notes_->Write({DeleteRow(path_)}); }

}  // namespace colonnade::copy
