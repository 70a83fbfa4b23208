#include "import/typed_import.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include "api/row_store.h"
#include "import/kept_records.h"
#include "import/unique_values.h"
#include "io/failure.h"
#include "model/table_shape.h"
#include "model/text.h"
#include "sql/parse/tokens.h"

namespace colonnade::import {
namespace {

using formats::RecordReader;

// Returns the types that --type gives, by the position of their columns.
std::map<size_t, DataType> GivenTypes(const ImportOptions& options, const Survey& survey) {
  std::map<size_t, DataType> types;
  for (const std::string_view flag : options.types) {
    const size_t equals = flag.rfind('=');
    sql::Tokens words(flag.substr(equals + 1), {}, sql::Lexicon::kSql);
    const std::optional<DataType> type = words.AcceptType();
    if (equals == std::string_view::npos || !type || !words.Sees(sql::Token::Kind::kEnd)) {
      throw Error(
          Code::kInvalidArgument,
          fmt::format("--type {} is not a column, \"=\" and a type, as in zip=TEXT", Quoted(flag)));
    }
    types[ColumnOfFlag(survey.names, "--type", flag.substr(0, equals))] = *type;
  }
  return types;
}

// Returns the schema of a new table, as yet without its key.
Schema InferSchema(const ImportOptions& options, const Survey& survey) {
  const std::map<size_t, DataType> given = GivenTypes(options, survey);
  Schema schema;
  for (size_t at = 0; at < survey.names.size(); ++at) {
    if (survey.names[at].empty()) continue;
    DataType type = options.decoded ? options.decoded->columns[at].type : survey.columns[at].type();
    if (options.text && !IsString(type.kind)) type = {TypeKind::kText};
    schema.families.push_back(
        {.name = survey.names[at], .type = given.contains(at) ? given.at(at) : type});
  }
  if (schema.families.empty()) throw Error(Code::kBadLoadFile, "the file has no column to store");
  if (schema.families.size() >= kMaxFamilies) {
    throw Error(Code::kTooManyFamilies, fmt::format("a typed table has fewer than {} columns: give "
                                                    "--family to put all columns in one family",
                                                    kMaxFamilies));
  }
  return schema;
}

// Returns a key above all that have been generated for the table. Like those of INSERT it follows
// the clock, so that writers do not take the same.
int64_t FirstFreeKey(Table& table) {
  int64_t first =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  for (const CellView& cell : table.Scan({.cell_limit = 1, .reverse = true})) {
    const int64_t last = std::stoll(std::string(cell.row));
    if (last > INT64_MAX / 4 * 3)
      throw Error(Code::kLimitExceeded,
                  "the table has a key so high that no numbers are left after it");
    first = std::max(first, last + 1);
  }
  return first;
}

class TypedImporter {
 public:
  TypedImporter(Database& database, std::shared_ptr<Table> table, Source& source,
                const Survey& survey)
      : database_(database),
        source_(source),
        options_(source.options()),
        survey_(survey),
        is_new_(table == nullptr),
        table_(std::move(table)),
        schema_(is_new_ ? InferSchema(options_, survey) : table_->GetSchema()),
        kept_(std::in_place, options_.duplicates) {
    if (is_new_) ChooseKey();
    shape_.emplace(schema_);
    MatchColumns();
    if (is_new_) return;
    CheckFlags();
    unique_.emplace(database_, *table_, *shape_);
  }

  // A load is all or nothing, so it need not wait for a pass that checks the records. That pass is
  // left to name the line of a fault.
  hql::Progress Run() && {
    if (!is_new_ && options_.duplicates == Duplicates::kRefuse) {
      try {
        if (const std::optional<hql::Progress> loaded = Load()) return *loaded;
      } catch (const Error& error) {
        if (error.code() != Code::kConstraintViolation && error.code() != Code::kBadKey) throw;
      }
    }
    source_.ExpectPasses(2);
    source_.ForEach([this](const RecordReader& records) { Check(records); });
    SettleRepeats();
    if (!is_new_ && options_.duplicates != Duplicates::kRefuse) CheckUniqueValuesOfKept();
    if (is_new_) CreateTable();
    if (const std::optional<hql::Progress> loaded = Load()) return *loaded;

    const std::unique_ptr<Writer> writer = table_->NewWriter({.sync_automatic_flushes = false});
    const hql::Progress written = ForEachKept([&] { writer->Write(CellsOf(KeyText())); });
    writer->Flush();
    return written;
  }

 private:
  // Returns nullopt, having written nothing, unless the table is here and can be loaded.
  std::optional<hql::Progress> Load() {
    const std::shared_ptr<RowStore> store = table_->OpenRowStore();
    const bool is_as_known = store && store->shape().generation() == table_generation_;
    const std::unique_ptr<RowLoader> loader = is_as_known ? store->NewLoader() : nullptr;
    if (!loader) return std::nullopt;
    const hql::Progress loaded = ForEachKept([&] { loader->Add(values_); });
    return loader->Commit() ? std::optional(loaded) : std::nullopt;
  }

  // Makes the last pass, and calls `write` with `values_` set to each row that is to be written.
  hql::Progress ForEachKept(absl::FunctionRef<void()> write) {
    const bool generates_keys = shape_->has_generated_key();
    int64_t number = generates_keys ? FirstFreeKey(*table_) : 0;
    hql::Progress written;
    source_.ExpectPasses(1);
    source_.ForEach([&](const RecordReader& records) {
      Read(records);
      if (generates_keys) values_[shape_->key().front()] = Datum::OfInteger(number++);
      if (kept_ && !kept_->Keeps(records.line())) return;
      write();
      ++written.cells;
      for (const RecordReader::Field& field : records.fields())
        written.cell_bytes += std::ssize(field.value);
    });
    return written;
  }

  void ChooseKey() {
    if (options_.number_rows) return GenerateKey();
    std::vector<std::string> names;
    for (const Family& column : schema_.families) names.push_back(column.name);
    for (int32_t place = 0; const std::string& name : options_.key) {
      Family& column = schema_.families[ColumnOfFlag(names, "--key", name)];
      if (column.key_position == 0) column.key_position = ++place;
    }
    if (!options_.key.empty()) return;
    RefuseLinesOfCells(names);
    const std::optional<size_t> named = FindNamedKey(names);
    schema_.families[named.value_or(0)].key_position = 1;
    key_is_guessed_ = !named && options_.duplicates == Duplicates::kRefuse;
  }

  // Gives a new table a generated key, in place of any other.
  void GenerateKey() {
    for (Family& column : schema_.families) column.key_position = 0;
    schema_.families.push_back(
        {.name = std::string(kGeneratedKey), .type = {TypeKind::kInteger}, .key_position = 1});
    shape_.emplace(schema_);
    key_is_guessed_ = false;
    kept_.reset();
  }

  void MatchColumns() {
    std::vector<std::string> names;
    for (const Family& column : shape_->columns()) names.push_back(column.name);
    for (const std::string& name : survey_.names) {
      const std::optional<size_t> target = name.empty() ? std::nullopt : FindColumn(names, name);
      if (!target && !name.empty()) {
        throw Error(Code::kUnknownFamily,
                    fmt::format("the table {} has no column {}: add it with ALTER TABLE",
                                Quoted(options_.table), Quoted(name)));
      }
      if (target && (name == kGeneratedKey || std::ranges::count(targets_, target) != 0)) {
        throw Error(Code::kBadLoadFile,
                    fmt::format("the column {} would go where another value does: rename it",
                                Quoted(name)));
      }
      targets_.push_back(target);
    }
  }

  // Refuses the flags that contradict a table which exists.
  void CheckFlags() {
    const auto refuse = [this](std::string_view flag, std::string_view what) {
      throw Error(Code::kInvalidArgument,
                  fmt::format("{} contradicts the {} of the table {}, which exists", flag, what,
                              Quoted(options_.table)));
    };
    for (const auto& [at, type] : GivenTypes(options_, survey_)) {
      if (shape_->columns()[*targets_[at]].type != type) refuse("--type", "types");
    }
    for (const std::optional<size_t> target : targets_) {
      if (options_.text && options_.types.empty() && target &&
          !IsString(shape_->columns()[*target].type.kind))
        refuse("--text", "types");
    }
    std::vector<size_t> key;
    for (const std::string& name : options_.key)
      key.push_back(*targets_[ColumnOfFlag(survey_.names, "--key", name)]);
    if (!key.empty() && key != shape_->key()) refuse("--key", "primary key");
    const bool is_generated = shape_->has_generated_key();
    if (options_.number_rows && !is_generated) refuse("--number-rows", "primary key");
    if (options_.duplicates != Duplicates::kRefuse && is_generated)
      refuse("--duplicates", "generated key");
    key_is_guessed_ = key.empty() && !is_generated &&
                      !FindNamedKey({shape_->columns()[shape_->key().front()].name});
  }

  // Sets `values_` to a record's. They last until the reader moves on.
  void Read(const RecordReader& records) {
    values_.assign(shape_->columns().size(), Datum());
    for (const RecordReader::Field& field : records.fields()) {
      const size_t target = *targets_[field.column];
      const Family& column = shape_->columns()[target];
      if (std::ranges::count(options_.nulls, field.value) != 0 ||
          (!IsString(column.type.kind) && IsNullWord(field.value)))
        continue;
      std::string_view text = field.value;
      if (IsNumeric(column.type.kind) && survey_.columns[field.column].has_decimal_commas()) {
        std::ranges::replace(number_ = text, ',', '.');
        text = number_;
      }
      const std::optional<Datum> value = ParseDatum(column.type, text);
      if (!value) {
        io::FailAtLine(records.line(),
                       fmt::format("the column {} is {}, which cannot hold {}", Quoted(column.name),
                                   column.type.Name(), Quoted(field.value)));
      }
      values_[target] = *value;
    }
  }

  std::string KeyText() const { return shape_->TextOfKey(shape_->EncodeKey(values_)); }

  // Returns the position of a column of the key that has no value.
  std::optional<size_t> FindGapInKey() const {
    for (const size_t at : shape_->key()) {
      if (values_[at].is_null() || (shape_->is_keyed_by_string() && values_[at].bytes().empty()))
        return at;
    }
    return std::nullopt;
  }

  // Returns the mutations for `values_`. They last until the next call.
  std::vector<CellView> CellsOf(std::string_view row) {
    texts_.resize(values_.size());
    std::vector<CellView> cells;
    for (size_t at = 0; at < values_.size(); ++at) {
      const Family& column = shape_->columns()[at];
      if (!values_[at].is_null()) {
        texts_[at].clear();
        AppendText(column.type.kind, values_[at], texts_[at]);
        cells.push_back({row, column.name, "", texts_[at]});
      } else if (!is_new_ && !shape_->has_generated_key() &&
                 std::ranges::count(targets_, at) != 0) {
        cells.push_back(DeleteColumn(row, column.name, ""));
      }
    }
    return cells;
  }

  void Check(const RecordReader& records) {
    Read(records);
    if (!shape_->has_generated_key()) CheckKey(records);
    if (is_new_) return;
    for (size_t at = 0; at < values_.size(); ++at) {
      const Family& column = shape_->columns()[at];
      if (!column.not_null || !values_[at].is_null() || column.name == kGeneratedKey) continue;
      // A stored row keeps the columns that the file lacks, unless they expire.
      const bool may_keep = std::ranges::count(targets_, at) == 0 && !shape_->has_generated_key() &&
                            column.options.ttl_seconds.value_or(0) == 0;
      if (!may_keep || !table_->Get(KeyText(), column.name))
        io::FailAtLine(records.line(),
                       fmt::format("the column {} cannot be NULL", Quoted(column.name)));
    }
    if (options_.duplicates == Duplicates::kRefuse) unique_->Check(values_, records.line());
  }

  // A record that is left out claims no unique value, and which those are is known only now.
  void CheckUniqueValuesOfKept() {
    if (std::ranges::none_of(table_->Indexes(), &IndexDefinition::unique)) return;
    source_.ExpectPasses(2);
    source_.ForEach([this](const RecordReader& records) {
      Read(records);
      if (!kept_ || kept_->Keeps(records.line())) unique_->Check(values_, records.line());
    });
  }

  void CheckKey(const RecordReader& records) {
    const bool may_generate = is_new_ && key_is_guessed_;
    if (const std::optional<size_t> gap = FindGapInKey()) {
      if (may_generate) return GenerateKey();
      RefuseEmptyKey(records.line(), shape_->columns()[*gap].name);
    }
    std::string row;
    try {
      row = KeyText();
    } catch (const Error& error) {  // It is too long.
      if (may_generate) return GenerateKey();
      throw Error(error.code(), fmt::format("line {}: {}", records.line(), error.detail()));
    }
    kept_->Add(row, records.line());
    if (!is_new_ && key_is_guessed_) RefuseIfStoredRowDiffers(row, records.line());
  }

  // Ends the pass that checks. A guess at a new table's key was wrong if that repeats.
  void SettleRepeats() {
    if (!kept_) return;
    if (kept_->FindRepeats() && is_new_ && key_is_guessed_) return GenerateKey();
    kept_->Report(source_);
  }

  // The user has not said that records with one key are the same thing.
  void RefuseIfStoredRowDiffers(const std::string& row, int64_t line) {
    std::map<std::string, std::string, std::less<>> stored;
    for (const Cell& cell : table_->GetRow(row)) stored.try_emplace(cell.family, cell.value);
    if (stored.empty()) return;
    for (const CellView& cell : CellsOf(row)) {
      const auto found = stored.find(cell.family);
      if (cell.kind == CellKind::kInsert ? found != stored.end() && found->second == cell.value
                                         : found == stored.end())
        continue;
      io::FailAtLine(
          line,
          fmt::format("the table has another row with the key {}: to replace it, give --key {}",
                      Quoted(row), fmt::join(KeyNames(), " --key ")));
    }
  }

  std::vector<std::string> KeyNames() const {
    std::vector<std::string> names;
    for (const size_t at : shape_->key()) names.push_back(Quoted(shape_->columns()[at].name));
    return names;
  }

  void CreateTable() {
    table_ = database_.CreateTable(options_.table, schema_);
    table_generation_ = table_->GetSchema().generation;
    std::vector<std::string> columns;
    for (const Family& column : schema_.families) {
      if (column.name != kGeneratedKey) columns.push_back(column.name + " " + column.type.Name());
    }
    source_.Note(fmt::format("Created the table {} with {}", Quoted(options_.table),
                             fmt::join(columns, ", ")));
    source_.Note(
        shape_->has_generated_key()
            ? "Its keys are generated; --key chooses columns instead"
            : fmt::format("Its key is {}; --key chooses another", fmt::join(KeyNames(), ", ")));
  }

  Database& database_;
  Source& source_;
  const ImportOptions& options_;
  const Survey& survey_;
  const bool is_new_;
  std::shared_ptr<Table> table_;  // Null until a new one is created.
  Schema schema_;
  int64_t table_generation_ = schema_.generation;  // Of the table's schema, which is `schema_`.
  std::optional<TableShape> shape_;
  // Neither a flag nor its name says that the key is one.
  bool key_is_guessed_ = false;
  // For each column of the file, its position in the table.
  std::vector<std::optional<size_t>> targets_;
  std::optional<KeptRecords> kept_;     // Unless a new table has got a generated key.
  std::optional<UniqueValues> unique_;  // Unless the table is new.

  // The current record, by position in the table.
  std::vector<Datum> values_;
  std::vector<std::string> texts_;
  std::string number_;
};

}  // namespace

hql::Progress ImportTyped(Database& database, std::shared_ptr<Table> table, Source& source,
                          const Survey& survey) {
  return TypedImporter(database, std::move(table), source, survey).Run();
}

}  // namespace colonnade::import
