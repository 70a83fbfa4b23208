#include "import/import.h"

#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "colonnade/internal/arena.h"
#include "formats/pivot.h"
#include "formats/record_reader.h"
#include "io/failure.h"
#include "model/mutation_rules.h"
#include "model/text.h"

namespace colonnade::import {
namespace {

using formats::kRowColumn;
using formats::NormalName;
using formats::RecordReader;

constexpr size_t kRowNumberDigits = 12;

// Returns the highest number that --number-rows has given a row of the table, or 0.
int64_t LastRowNumber(Table& table) {
  const RowInterval numbers{std::string(kRowNumberDigits, '0'), std::string(kRowNumberDigits, '9')};
  for (const CellView& cell :
       table.Scan({.row_intervals = {numbers}, .keys_only = true, .reverse = true})) {
    if (cell.row.size() == kRowNumberDigits &&
        cell.row.find_first_not_of("0123456789") == std::string_view::npos) {
      return std::stoll(std::string(cell.row));
    }
  }
  return 0;
}

// Where a column of the file goes.
struct Target {
  std::string family = {};  // Empty if it is not stored.
  std::string qualifier = {};
  bool is_counter = false;
};

class Importer {
 public:
  Importer(Database& database, const ImportOptions& options)
      : database_(database),
        options_(options),
        format_(formats::DetectFormat(options.file)),
        table_(database.TableExists(options.table) ? database.OpenTable(options.table) : nullptr),
        schema_(table_ ? table_->GetSchema() : Schema()),
        last_row_number_(table_ && options.number_rows ? LastRowNumber(*table_) : 0) {}

  hql::Progress Run() && {
    ForEachRow(Open(options_.on_note), [this](const RecordReader& records) { Check(records); });
    if (repeats_ != 0) Note(fmt::format("Left out {} records whose key repeats", repeats_));
    if (!table_) CreateTable();
    const std::unique_ptr<Writer> writer = table_->NewWriter({.sync_automatic_flushes = false});
    hql::Progress written;
    ForEachRow(Open({}), [&](const RecordReader& records) {
      if (!options_.number_rows && lines_[HashOf(row_)] != records.line()) return;
      if (cells_.empty()) return;
      writer->Write(cells_);
      ++written.cells;
      for (const CellView& cell : cells_) written.cell_bytes += static_cast<int64_t>(cell.bytes());
    });
    writer->Flush();
    return written;
  }

 private:
  // Two hashes stand for a key, which takes less memory, and is as good as certain.
  using KeyHash = std::pair<size_t, size_t>;
  static KeyHash HashOf(const std::string& key) {
    return {absl::Hash<std::string>()(key), std::hash<std::string>()(key)};
  }

  std::unique_ptr<RecordReader> Open(const formats::NoteHandler& on_note) const {
    formats::RecordOptions file = options_.file;
    file.normalizes_all_names = !options_.family.empty();
    return formats::NewRecordReader(format_, file, on_note);
  }

  void Note(const std::string& text) const {
    if (options_.on_note) options_.on_note(text);
  }

  // Calls `use` with each record in `row_` and `cells_`.
  template <class Use>
  void ForEachRow(const std::unique_ptr<RecordReader>& records, Use use) {
    constexpr int64_t kRecordsPerReport = 1024;
    const int64_t read_before = std::exchange(passes_, passes_ + 1) * records->file().size();
    for (int64_t number = 1; records->Next(); ++number) {
      AddTargets(*records);
      MakeRow(*records, number);
      MakeCells(*records);
      use(*records);
      if (number % kRecordsPerReport != 0 || !options_.on_progress) continue;
      const int64_t offset = records->file().offset();
      options_.on_progress({number, offset, read_before + offset, 2 * records->file().size()});
    }
    if (!records->columns().empty()) AddTargets(*records);
  }

  // SELECT CELLS and DUMP TABLE print a cell a line, which would not come back as the same cells.
  void RefuseLinesOfCells(const std::vector<std::string>& columns) const {
    constexpr std::string_view kCellFields[] = {kRowColumn, "column", "value"};
    const auto is_cell_field = [&](const std::string& name) {
      return std::ranges::count(kCellFields, name) != 0 || name == "timestamp" ||
             name == "revision" || name == "deletes";
    };
    if (std::ranges::search(columns, kCellFields).empty() ||
        !std::ranges::all_of(columns, is_cell_field) || schema_.FindFamily("column") != nullptr) {
      return;
    }
    throw Error(Code::kBadLoadFile,
                "the file has a cell a line, and not a row: move cells with DUMP TABLE and LOAD "
                "DATA, or give --key row if \"column\" and \"value\" are families");
  }

  void ChooseKey(const RecordReader& records) {
    const std::vector<std::string>& columns = records.columns();
    const auto position = [&](const std::string& name) -> size_t {
      const auto exact = std::ranges::find(columns, name);
      if (exact != columns.end()) return exact - columns.begin();
      return std::ranges::find(columns, NormalName(name), NormalName) - columns.begin();
    };
    for (const std::string& name : options_.key) {
      if (key_.emplace_back(position(name)) < columns.size()) continue;
      throw Error(Code::kInvalidArgument,
                  fmt::format("--key {} is none of the columns: {}", Quoted(name),
                              Quoted(fmt::to_string(fmt::join(columns, ", ")))));
    }
    if (!key_.empty()) return;
    RefuseLinesOfCells(columns);
    size_t named = position(std::string(kRowColumn));
    if (named == columns.size()) named = position("id");
    key_ = {named < columns.size() ? named : 0};
    Note(fmt::format("The row key is the column {}; --key chooses another",
                     Quoted(columns[key_[0]])));
  }

  void AddTargets(const RecordReader& records) {
    if (key_.empty() && !options_.number_rows) ChooseKey(records);
    while (targets_.size() < records.columns().size()) {
      const bool is_key = std::ranges::count(key_, targets_.size()) != 0;
      const std::string& column = records.columns()[targets_.size()];
      const Target& target = targets_.emplace_back(TargetOf(column, is_key));
      if (target.family.empty()) continue;
      const auto [earlier, is_new] =
          sources_.try_emplace({target.family, target.qualifier}, column);
      if (!is_new) {
        throw Error(Code::kBadLoadFile,
                    fmt::format("the columns {} and {} would go to the same cell: rename one",
                                Quoted(earlier->second), Quoted(column)));
      }
    }
  }

  Target TargetOf(const std::string& column, bool is_key) {
    // A key column named "row" is the row key and no more, as in what the shell prints.
    if (column.empty() || (is_key && column == kRowColumn)) return {};
    const size_t colon = column.find(':');
    Target target = {options_.family, column};
    if (options_.family.empty()) {
      target = {column.substr(0, colon),
                colon == std::string::npos ? "" : column.substr(colon + 1)};
    }
    const Family* family = schema_.FindFamily(target.family);
    for (const Family& other : schema_.families) {
      if (family == nullptr && table_ && NormalName(other.name) == NormalName(target.family)) {
        family = &other;
      }
    }
    if (family != nullptr) {
      return {family->name, target.qualifier, family->options.counter.value_or(false)};
    }
    if (table_ && is_key) return {};
    if (table_) {
      throw Error(Code::kUnknownFamily,
                  fmt::format("the table {} has no family {}: add it with ALTER TABLE, or give "
                              "--family to put all columns in one",
                              Quoted(options_.table), Quoted(target.family)));
    }
    if (schema_.families.size() == kMaxFamilies) {
      throw Error(Code::kTooManyFamilies,
                  fmt::format("a table has at most {} families: give --family to put all columns "
                              "in one",
                              kMaxFamilies));
    }
    schema_.families.push_back({target.family, {.max_versions = 1}});
    return target;
  }

  void MakeRow(const RecordReader& records, int64_t number) {
    row_.clear();
    if (options_.number_rows) {
      row_ = fmt::format("{:0{}}", last_row_number_ + number, kRowNumberDigits);
      if (row_.size() > kRowNumberDigits) {
        throw Error(Code::kLimitExceeded,
                    "the table has a key so high that --number-rows has no numbers left after it");
      }
    }
    for (const size_t column : key_) {
      const auto field = std::ranges::find(records.fields(), column, &RecordReader::Field::column);
      if (field == records.fields().end() || field->value.empty()) {
        io::FailAtLine(records.line(),
                       fmt::format("its key {} is empty: choose another --key, or give "
                                   "--number-rows",
                                   Quoted(records.columns()[column])));
      }
      row_.append(row_.empty() ? "" : " ").append(field->value);
    }
  }

  void MakeCells(const RecordReader& records) {
    cells_.clear();
    totals_.Clear();
    for (const auto& [column, value] : records.fields()) {
      const Target& target = targets_[column];
      if (target.family.empty()) continue;
      // A counter is set, so that importing twice counts nothing twice.
      cells_.push_back({row_, target.family, target.qualifier,
                        target.is_counter ? totals_.Copy("=" + value) : std::string_view(value)});
    }
  }

  void Check(const RecordReader& records) {
    try {
      for (const CellView& cell : cells_) {
        CheckMutation(cell, schema_.FindFamily(cell.family));
      }
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("line {}: {}", records.line(), error.detail()));
    }
    if (cells_.empty() && bare_keys_++ == 0) {
      Note(fmt::format("Line {}, and any like it, has only a key and so makes no row",
                       records.line()));
    }
    if (options_.number_rows) return;
    const auto [earlier, is_new] = lines_.try_emplace(HashOf(row_), records.line());
    if (is_new) return;
    if (options_.duplicates == Duplicates::kRefuse) {
      io::FailAtLine(
          records.line(),
          fmt::format("the key {} is also on line {}: give --duplicates first or last, a --key "
                      "that tells them apart, or --number-rows",
                      Quoted(row_), earlier->second));
    }
    if (options_.duplicates == Duplicates::kLast) earlier->second = records.line();
    ++repeats_;
  }

  void CreateTable() {
    if (schema_.families.empty()) {
      throw Error(Code::kBadLoadFile, "the file has no column to store");
    }
    table_ = database_.CreateTable(options_.table, schema_);
    std::vector<std::string> names;
    for (const Family& family : schema_.families) names.push_back(Quoted(family.name));
    Note(fmt::format("Created the table {} with {}", Quoted(options_.table),
                     fmt::join(names, ", ")));
  }

  Database& database_;
  const ImportOptions& options_;
  const formats::RecordFormat format_;
  std::shared_ptr<Table> table_;  // Null until a new one is created.
  Schema schema_;
  const int64_t last_row_number_;  // Before this import.
  std::vector<size_t> key_;
  std::vector<Target> targets_;  // By column.
  // The column that goes to each family and qualifier.
  std::map<std::pair<std::string, std::string>, std::string> sources_;
  absl::flat_hash_map<KeyHash, int64_t> lines_;  // Of the record that each key keeps.
  int64_t passes_ = 0;
  int64_t repeats_ = 0;
  int64_t bare_keys_ = 0;

  std::string row_;
  std::vector<CellView> cells_;
  Arena totals_;
};

}  // namespace

hql::Progress Import(Database& database, const ImportOptions& options) {
  if (io::IsPipeOrDevice(options.file.path)) {
    throw Error(Code::kInvalidArgument,
                fmt::format("{} is read twice, so it must be a file and not a pipe",
                            Quoted(options.file.path)));
  }
  return Importer(database, options).Run();
}

}  // namespace colonnade::import
