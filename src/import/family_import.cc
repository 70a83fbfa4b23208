#include "import/family_import.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "colonnade/internal/arena.h"
#include "formats/pivot.h"
#include "import/kept_records.h"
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

class FamilyImporter {
 public:
  FamilyImporter(Database& database, std::shared_ptr<Table> table, Source& source)
      : database_(database),
        source_(source),
        options_(source.options()),
        table_(std::move(table)),
        schema_(table_ ? table_->GetSchema() : Schema()),
        last_row_number_(table_ && options_.number_rows ? LastRowNumber(*table_) : 0),
        kept_(options_.duplicates) {}

  hql::Progress Run() && {
    ForEachRow([this](const RecordReader& records) { Check(records); });
    kept_.FindRepeats();
    kept_.Report(source_);
    if (!table_) CreateTable();
    const std::unique_ptr<Writer> writer = table_->NewWriter({.sync_automatic_flushes = false});
    hql::Progress written;
    ForEachRow([&](const RecordReader& records) {
      if (cells_.empty() || !kept_.Keeps(records.line())) return;
      writer->Write(cells_);
      ++written.cells;
      for (const CellView& cell : cells_) written.cell_bytes += static_cast<int64_t>(cell.bytes());
    });
    writer->Flush();
    return written;
  }

 private:
  // Calls `use` with each record in `row_` and `cells_`.
  template <class Use>
  void ForEachRow(Use use) {
    int64_t number = 0;
    const std::vector<std::string> columns = source_.ForEach([&](const RecordReader& records) {
      AddTargets(records.columns());
      MakeRow(records, ++number);
      MakeCells(records);
      use(records);
    });
    if (!columns.empty()) AddTargets(columns);
  }

  void ChooseKey(const std::vector<std::string>& columns) {
    for (const std::string& name : options_.key)
      key_.push_back(ColumnOfFlag(columns, "--key", name));
    if (!key_.empty()) return;
    if (schema_.FindFamily("column") == nullptr) RefuseLinesOfCells(columns);
    key_ = {FindNamedKey(columns).value_or(0)};
    source_.Note(fmt::format("The row key is the column {}; --key chooses another",
                             Quoted(columns[key_[0]])));
  }

  void AddTargets(const std::vector<std::string>& columns) {
    if (key_.empty() && !options_.number_rows) ChooseKey(columns);
    while (targets_.size() < columns.size()) {
      const bool is_key = std::ranges::count(key_, targets_.size()) != 0;
      const std::string& column = columns[targets_.size()];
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
        RefuseEmptyKey(records.line(), records.columns()[column]);
      }
      row_.append(row_.empty() ? "" : " ").append(field->value);
    }
  }

  void MakeCells(const RecordReader& records) {
    cells_.clear();
    totals_.Clear();
    for (const auto& [column, value, is_string] : records.fields()) {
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
      source_.Note(fmt::format("Line {}, and any like it, has only a key and so makes no row",
                               records.line()));
    }
    if (!options_.number_rows) kept_.Add(row_, records.line());
  }

  void CreateTable() {
    if (schema_.families.empty()) {
      throw Error(Code::kBadLoadFile, "the file has no column to store");
    }
    table_ = database_.CreateTable(options_.table, schema_);
    std::vector<std::string> names;
    for (const Family& family : schema_.families) names.push_back(Quoted(family.name));
    source_.Note(fmt::format("Created the table {} with {}", Quoted(options_.table),
                             fmt::join(names, ", ")));
  }

  Database& database_;
  Source& source_;
  const ImportOptions& options_;
  std::shared_ptr<Table> table_;  // Null until a new one is created.
  Schema schema_;
  const int64_t last_row_number_;  // Before this import.
  std::vector<size_t> key_;
  std::vector<Target> targets_;  // By column.
  // The column that goes to each family and qualifier.
  std::map<std::pair<std::string, std::string>, std::string> sources_;
  KeptRecords kept_;
  int64_t bare_keys_ = 0;

  std::string row_;
  std::vector<CellView> cells_;
  Arena totals_;
};

}  // namespace

hql::Progress ImportFamilies(Database& database, std::shared_ptr<Table> table, Source& source) {
  const ImportOptions& options = source.options();
  if (!options.types.empty() || !options.nulls.empty())
    throw Error(Code::kInvalidArgument,
                "--type and --null are for typed tables, and this is a table of families");
  return FamilyImporter(database, std::move(table), source).Run();
}

}  // namespace colonnade::import
