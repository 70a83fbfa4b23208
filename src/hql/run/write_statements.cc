#include <fmt/core.h>

#include "exec/write_all.h"
#include "formats/cells/cell_writer.h"
#include "formats/cells/load_format.h"
#include "formats/parquet.h"
#include "hql/run/execution.h"
#include "hypertable/mutations.h"
#include "io/data_file.h"
#include "io/line_reader.h"
#include "model/text.h"

namespace colonnade::hql {
namespace {

// Reads the file of a LOAD DATA, and hands on its cells line by line.
class Loader {
 public:
  // `table` is null if the cells go into a file.
  Loader(const LoadData& statement, const Execution& run, const Table* table)
      : options_(statement.options), run_(run), table_(table), meter_(run.options) {
    if (options_.header_file) format_ = formats::LoadFormat::Detect(ReadHeaderFile(), options_);
    if (statement.file != "-") {
      path_ = io::ResolveFile(statement.file, run.session.files);
      formats::RefuseParquet(path_);
      meter_.progress.input_size = file_.emplace(path_).size();
    } else if (!run.session.standard_input) {
      throw Error(Code::kNotPermitted, "there is no standard input to load from here");
    }
  }

  // Empty for standard input.
  const std::filesystem::path& path() const { return path_; }
  // Known once a line has been read.
  bool has_timestamps() const { return format_ && format_->has_timestamps(); }

  Result Run(const std::function<void(std::span<const CellView>)>& write,
             const std::function<void()>& finish) {
    const std::shared_ptr<RunningQuery> query = run_.Track();
    const auto load_line = [&](const io::Line& line) {
      if (!Parse(line)) return false;
      try {
        write(cells_);
      } catch (const Error& error) {
        if (error.code() != Code::kBadKey && error.code() != Code::kLimitExceeded) throw;
        throw Error(error.code(), fmt::format("line {}: {}", line.number, error.detail()));
      }
      if (file_) meter_.progress.input_bytes = file_->offset();
      for (const CellView& cell : cells_) meter_.Add(cell);
      query->AddRows(1);
      return true;
    };
    Stream(stages::WriteAll(io::ReadLines(Input(), query->stop()), load_line, finish)).Next();
    Result result{.written = meter_.progress};
    if (skipped_ != 0) {
      result.warning = fmt::format("{} bad {} skipped; the first was {}", skipped_,
                                   skipped_ == 1 ? "line was" : "lines were", first_skipped_);
    }
    return result;
  }

 private:
  std::string ReadHeaderFile() const {
    const std::string& name = *options_.header_file;
    if (io::IsClusterFile(name)) {
      throw Error(Code::kHqlParseError, fmt::format("HEADER_FILE {} must be local", Quoted(name)));
    }
    io::InputFile file(io::ResolveFile(name, run_.session.files));
    Stream lines(io::ReadLines(io::BytesOf(file), {}));
    const io::Line* const first = lines.Next();
    return first == nullptr ? "" : std::string(first->text);
  }

  io::ByteReader Input() { return file_ ? io::BytesOf(*file_) : run_.session.standard_input; }

  // Returns whether the line is data, which is then in `cells_`.
  bool Parse(const io::Line& line) {
    if (!format_) {
      format_ = formats::LoadFormat::Detect(line.text, options_);
      if (formats::LoadFormat::IsHeader(line.text, options_)) {
        if (table_ != nullptr)
          formats::LoadFormat::CheckHeader(line.text, options_, table_->GetSchema());
        return false;
      }
    }
    cells_.clear();
    const std::optional<std::string> problem = format_->Parse(line.text, cells_);
    if (!problem) return true;
    // A spreadsheet saves an empty row as separators alone.
    const char blanks[] = {' ', options_.separator};
    if (options_.dialect == Dialect::kSql &&
        line.text.find_first_not_of(blanks, 0, std::size(blanks)) == std::string_view::npos) {
      return false;
    }
    const std::string report = fmt::format("line {}: {}", line.number, *problem);
    if (!options_.ignore_bad_lines) {
      throw Error(Code::kBadLoadFile,
                  fmt::format("{} ({}IGNORE_BAD_LINES skips such lines)", report,
                              table_ != nullptr ? "the lines before it are loaded; " : ""));
    }
    if (++skipped_ == 1) first_skipped_ = report;
    if (run_.options.on_warning) run_.options.on_warning("skipped " + report);
    return false;
  }

  const formats::LoadOptions& options_;
  const Execution& run_;
  const Table* const table_;
  ProgressMeter meter_;
  std::filesystem::path path_;
  std::optional<io::InputFile> file_;
  std::unique_ptr<formats::LoadFormat> format_;
  std::vector<CellView> cells_;
  int64_t skipped_ = 0;
  std::string first_skipped_;
};

// Returns a writer that takes mutations as the session's dialect means them.
std::unique_ptr<Writer> NewWriter(const Execution& run, const std::shared_ptr<Table>& table,
                                  const WriterOptions& options = {}) {
  if (run.session.dialect == Dialect::kHypertable) return hypertable::NewWriter(table, options);
  return table->NewWriter(options);
}

Result LoadIntoTable(const LoadData& statement, const Execution& run) {
  const std::shared_ptr<Table> table = run.OpenTable(statement.destination);
  std::unique_ptr<Writer> writer =
      NewWriter(run, table,
                {.ignore_unknown_families = statement.options.ignore_unknown_columns,
                 .sync_automatic_flushes = false});
  const auto write = [&](std::span<const CellView> cells) { writer->Write(cells); };
  const auto finish = [&] {
    if (run.options.flush) writer->Flush();
  };
  try {
    Result result = Loader(statement, run, table.get()).Run(write, finish);
    if (!run.options.flush) result.writer = std::move(writer);
    return result;
  } catch (const Error& error) {
    if (error.code() == Code::kCancelled || error.code() == Code::kReadOnly) writer->Discard();
    writer->Flush();  // The cells before a bad one are kept.
    throw;
  }
}

Result LoadIntoFile(const LoadData& statement, const Execution& run) {
  CellFormat format{.separator = statement.options.separator,
                    .nanoseconds = true,
                    .dialect = run.session.dialect};
  formats::CheckSeparator(format);
  Loader loader(statement, run, /*table=*/nullptr);
  const std::filesystem::path path = io::ResolveFile(statement.destination, run.session.files);
  if (std::error_code missing; std::filesystem::equivalent(path, loader.path(), missing)) {
    throw Error(Code::kInvalidArgument,
                fmt::format("{} cannot be converted into itself", Quoted(statement.file)));
  }
  // The header depends on the layout of the input, so the output is opened after its first line.
  std::optional<io::OutputFile> file;
  std::optional<formats::CellWriter> writer;
  const auto opened_writer = [&]() -> formats::CellWriter& {
    if (writer) return *writer;
    format.timestamps = loader.has_timestamps();
    return writer.emplace(file.emplace(path), format, "", formats::CellWriter::Content::kMutations);
  };
  const auto write = [&](std::span<const CellView> cells) {
    for (const CellView& cell : cells) opened_writer().Write(cell);
  };
  const auto finish = [&] {
    opened_writer().Flush();
    file->Close();
  };
  return loader.Run(write, finish);
}

}  // namespace

Result Run(const Mutate& statement, const Execution& run) {
  const std::shared_ptr<Table> table = run.OpenTable(statement.table);
  ProgressMeter meter(run.options);
  std::vector<CellView> cells;
  for (const Cell& cell : statement.cells) meter.Add(cells.emplace_back(cell.view()));
  Result result{.written = meter.progress};
  if (!run.options.flush) {
    result.writer = NewWriter(run, table);
    result.writer->Write(cells);
    return result;
  }
  try {
    const bool translates = run.session.dialect == Dialect::kHypertable;
    table->Write(translates ? hypertable::MutationTranslator(*table).Translate(cells) : cells);
  } catch (const Error& error) {
    if (error.code() == Code::kReadOnly && run.options.on_refusal) {
      for (const CellView& cell : cells) run.options.on_refusal(cell, error.code());
    }
    throw;
  }
  return result;
}

Result Run(const LoadData& statement, const Execution& run) {
  return statement.into_file ? LoadIntoFile(statement, run) : LoadIntoTable(statement, run);
}

}  // namespace colonnade::hql
