#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <filesystem>

#include "console/api.h"
#include "console/registry.h"
#include "exec/task.h"
#include "import/preview.h"
#include "io/file.h"
#include "model/path.h"
#include "model/text.h"

namespace colonnade::console {
namespace {

// A file that the page has sent. It has no name, so nothing is left of it however the process ends.
class Upload {
 public:
  explicit Upload(Api::BodyReader read_body) {
    uint64_t size = 0;
    read_body([&](std::string_view piece) {
      file_.Write(size, piece);
      size += piece.size();
    });
  }

  // Returns where this process can open it.
  std::string Path() const { return fmt::format("/proc/self/fd/{}", file_.descriptor()); }

 private:
  const io::File file_{std::filesystem::temp_directory_path(), O_TMPFILE | O_RDWR | O_EXCL};
};

// Reads a request whose members are named as the flags of `colonnade import`, since errors name
// those.
import::ImportOptions OptionsOf(const Json& request) {
  const auto text = [&](const char* flag) { return request.value(flag, ""); };
  const auto list = [&](const char* flag) {
    return request.value(flag, std::vector<std::string>());
  };
  const auto is_set = [&](const char* flag) { return request.value(flag, false); };
  const auto refuse = [&](const char* flag, std::string_view rule) {
    throw Error(Code::kInvalidArgument, fmt::format("--{} must be {}", flag, rule));
  };
  const auto character = [&](const char* flag) -> std::optional<char> {
    const std::string given = text(flag);
    if (given.empty()) return std::nullopt;
    if (given.size() != 1 || given.find_first_of("\"\r\n") == 0)
      refuse(flag, "one character but a quote");
    return given.front();
  };

  import::ImportOptions options{.file = {.encoding = request.value("encoding", "UTF-8"),
                                         .delimiter = character("delimiter"),
                                         .columns = list("columns"),
                                         .escape = character("escape"),
                                         .quotes = !is_set("no-quotes"),
                                         .raw = is_set("raw"),
                                         .keep_spaces = is_set("keep-spaces"),
                                         .short_rows = is_set("short-rows")},
                                .table = request.at("table"),
                                .key = list("key"),
                                .number_rows = is_set("number-rows"),
                                .family = text("family"),
                                .types = list("type"),
                                .nulls = list("null")};
  if (request.contains("header-line")) {
    options.file.header_line = ParseInteger(text("header-line"));
    if (options.file.header_line < 1) refuse("header-line", "the number of a line, from 1");
  }
  if (const std::string format = text("format"); !format.empty()) {
    if (format != "csv" && format != "jsonl") refuse("format", "csv or jsonl");
    options.file.format =
        format == "csv" ? formats::RecordFormat::kCsv : formats::RecordFormat::kJsonLines;
  }
  if (const std::string kept = text("duplicates"); !kept.empty()) {
    if (kept != "first" && kept != "last") refuse("duplicates", "first or last");
    options.duplicates = kept == "first" ? import::Duplicates::kFirst : import::Duplicates::kLast;
  }
  return options;
}

Json PreviewEvent(const import::Preview& preview) {
  constexpr size_t kWidth = 100;
  Json columns = Json::array();
  for (const auto& [name, type, values] : preview.columns) {
    Json shown = Json::array();
    for (const auto& value : values) shown.push_back(value ? Json(Shown(*value, kWidth)) : Json());
    columns.push_back(
        {{"name", name}, {"label", Shown(name)}, {"type", TypeName(type)}, {"values", shown}});
  }
  return {{"kind", "preview"},
          {"columns", std::move(columns)},
          {"records", preview.records},
          {"table_exists", preview.table_exists},
          {"is_of_families", preview.is_of_families}};
}

// Reads a file with the options, and returns the event that tells of the outcome.
using FileWork = std::function<Json(const import::ImportOptions&)>;

// Starts a job that does the work on an upload, and passes on its notes and its progress.
Json StartOn(Api& api, std::shared_ptr<const Upload> upload, const Json& request, FileWork work) {
  return api.Start([upload = std::move(upload), options = OptionsOf(request),
                    name = request.value("name", "the file"),
                    work = std::move(work)](Job& job) mutable {
    options.file.path = upload->Path();
    options.on_note = [&job](std::string_view note) {
      job.Send({{"kind", "note"}, {"text", Shown(note)}});
    };
    options.on_progress = [&job](const hql::Progress& progress) {
      ThrowIfStopped(job.stop());
      job.Report({{"done", progress.input_bytes}, {"total", progress.input_size}});
    };
    try {
      job.Send(work(options));
    } catch (const Error& error) {
      throw Error(error.code(), absl::StrReplaceAll(std::string(error.detail()),
                                                    {{Quoted(options.file.path), Quoted(name)}}));
    }
  });
}

}  // namespace

void AddImportCalls(Api& api) {
  constexpr size_t kMaxUploads = 8;
  constexpr size_t kSampleRecords = 5;
  const auto uploads = std::make_shared<Registry<const Upload>>(
      kMaxUploads, "the console no longer has the file: choose it again");
  const auto imports = std::make_shared<server::Metrics::Method>(api.metrics(), "import");
  Database& database = *api.database();

  api.AddUpload("upload", [uploads](Api::BodyReader read_body) {
    return Json{{"upload", uploads->Add(std::make_shared<Upload>(read_body))}};
  });
  api.Add("upload/close", [uploads](const Json& request) {
    uploads->Remove(request.at("upload"));
    return Json::object();
  });
  api.Add("upload/preview", [&api, &database, uploads](const Json& request) {
    return StartOn(api, uploads->Get(request.at("upload")), request,
                   [&database](const import::ImportOptions& options) {
                     return PreviewEvent(import::PreviewImport(database, options, kSampleRecords));
                   });
  });
  api.Add("upload/import", [&api, &database, uploads, imports](const Json& request) {
    return StartOn(api, uploads->Get(request.at("upload")), request,
                   [&database, imports](const import::ImportOptions& options) {
                     const hql::Progress written =
                         Counted(*imports, [&] { return import::Import(database, options); });
                     return Json{{"kind", "imported"},
                                 {"rows", written.cells},
                                 {"path", Shown(CanonicalPath(options.table))}};
                   });
  });
}

}  // namespace colonnade::console
