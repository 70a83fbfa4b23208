#include "import/import.h"

#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "colonnade/arena.h"
#include "import/records.h"
#include "model/mutation_rules.h"
#include "model/text.h"

namespace colonnade::import {
namespace {

// A column of this name is the row key and no more, as in what the shell prints.
constexpr std::string_view kRowColumn = "row";

Format FormatOf(const FileOptions& options) {
  if (options.format) return *options.format;
  TextInput input(options.path, options.encoding);
  // A remark above the objects is then an error, and does not make them lines of text.
  constexpr int64_t kLinesToLookAt = 10;
  for (std::string_view line;
       input.line() < kLinesToLookAt && !(line = input.NextLine()).empty();) {
    line = Trimmed(line);
    if (line.starts_with("[{")) line.remove_prefix(1);
    if (ConsumePrefix(line, "{") && (line.empty() || Trimmed(line).starts_with('"'))) {
      return Format::kJsonLines;
    }
  }
  return Format::kDelimited;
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
        format_(FormatOf(options.file)),
        table_(database.TableExists(options.table) ? database.OpenTable(options.table) : nullptr),
        schema_(table_ ? table_->GetSchema() : Schema()) {}

  hql::Progress Run() && {
    ForEachRow(Open(options_.on_note), [this](const Records& records) { Check(records); });
    if (repeats_ != 0) Note(fmt::format("Left out {} records whose key repeats", repeats_));
    if (!table_) CreateTable();
    const std::unique_ptr<Writer> writer = table_->NewWriter({.sync_automatic_flushes = false});
    hql::Progress written;
    ForEachRow(Open({}), [&](const Records& records) {
      if (!options_.number_rows && lines_[HashOf(row_)] != records.line()) return;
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

  std::unique_ptr<Records> Open(const std::function<void(std::string_view)>& on_note) const {
    return format_ == Format::kJsonLines ? ReadJsonLines(options_.file)
                                         : ReadDelimited(options_.file, on_note);
  }

  void Note(const std::string& text) const {
    if (options_.on_note) options_.on_note(text);
  }

  // Calls `use` with each record in `row_` and `cells_`.
  template <class Use>
  void ForEachRow(const std::unique_ptr<Records>& records, Use use) {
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

  void ChooseKey(const Records& records) {
    const std::vector<std::string>& columns = records.columns();
    const auto position = [&](std::string_view name) -> size_t {
      return std::ranges::find(columns, name) - columns.begin();
    };
    for (const std::string& name : options_.key) {
      if (key_.emplace_back(position(NormalName(name))) < columns.size()) continue;
      throw Error(Code::kInvalidArgument,
                  fmt::format("--key {} is none of the columns: {}", Quoted(name),
                              Quoted(fmt::to_string(fmt::join(columns, ", ")))));
    }
    if (!key_.empty()) return;
    const size_t named = position(position(kRowColumn) < columns.size() ? kRowColumn : "id");
    key_ = {named < columns.size() ? named : 0};
    Note(fmt::format("The row key is the column {}; --key chooses another",
                     Quoted(columns[key_[0]])));
  }

  void AddTargets(const Records& records) {
    if (key_.empty() && !options_.number_rows) ChooseKey(records);
    while (targets_.size() < records.columns().size()) {
      const bool is_key = std::ranges::count(key_, targets_.size()) != 0;
      targets_.push_back(TargetOf(records.columns()[targets_.size()], is_key));
    }
  }

  Target TargetOf(const std::string& column, bool is_key) {
    if (column.empty() || (is_key && column == kRowColumn)) return {};
    const size_t colon = column.find(':');
    Target target = {options_.family, column};
    if (options_.family.empty()) {
      target = {column.substr(0, colon),
                colon == std::string::npos ? "" : column.substr(colon + 1)};
    }
    const Family* family = schema_.FindFamily(target.family);
    for (const Family& other : schema_.families) {
      if (family == nullptr && NormalName(other.name) == target.family) family = &other;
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

  void MakeRow(const Records& records, int64_t number) {
    row_ = options_.number_rows ? fmt::format("{:012}", number) : "";
    for (const size_t column : key_) {
      const auto field = std::ranges::find(records.fields(), column, &Records::Field::column);
      if (field == records.fields().end() || field->value.empty()) {
        FailAt(records.line(), fmt::format("its key {} is empty: choose another --key, or give "
                                           "--number-rows",
                                           Quoted(records.columns()[column])));
      }
      row_.append(row_.empty() ? "" : " ").append(field->value);
    }
  }

  void MakeCells(const Records& records) {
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

  void Check(const Records& records) {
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
      FailAt(records.line(),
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
  const Format format_;
  std::shared_ptr<Table> table_;  // Null until a new one is created.
  Schema schema_;
  std::vector<size_t> key_;
  std::vector<Target> targets_;                  // By column.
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
  if (std::error_code missing; std::filesystem::is_other(options.file.path, missing)) {
    throw Error(Code::kInvalidArgument,
                fmt::format("{} is read twice, so it must be a file and not a pipe",
                            Quoted(options.file.path)));
  }
  return Importer(database, options).Run();
}

}  // namespace colonnade::import
