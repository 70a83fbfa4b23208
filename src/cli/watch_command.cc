#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <chrono>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "cli/output/output.h"
#include "cli/shell/interrupts.h"
#include "formats/time_text.h"
#include "io/data_file.h"
#include "model/ignoring.h"
#include "model/text.h"
#include "model/utf8.h"

namespace colonnade::cli {
namespace {

using Json = nlohmann::ordered_json;

// JSON has no place for other bytes than UTF-8.
Json JsonOf(const std::string& bytes) {
  return IsUtf8(bytes) ? Json(bytes) : Json{{"base64", absl::Base64Escape(bytes)}};
}

Json JsonOf(const std::vector<Cell>& cells) {
  // The object's own insertion would search all earlier names, and these are distinct.
  Json::object_t columns;
  for (const Cell& cell : cells) {
    const std::string name =
        cell.qualifier.empty() ? cell.family : cell.family + ":" + cell.qualifier;
    columns.emplace_back(IsUtf8(name) ? name : ":" + absl::Base64Escape(name), JsonOf(cell.value));
  }
  return columns;
}

std::string LineOf(const Change& change) {
  const bool is_of_row = change.kind == Change::Kind::kRow;
  Json line{{"kind", is_of_row ? "row" : "truncate"},
            {"row", is_of_row ? JsonOf(change.row) : Json()},
            {"before", is_of_row && change.has_values ? JsonOf(change.before) : Json()},
            {"after", is_of_row && change.has_values ? JsonOf(change.after) : Json()},
            {"time", formats::FormatTimeWithOffset(change.time)},
            {"transaction", std::to_string(change.transaction)},
            {"token", change.token}};
  return line.dump(/*indent=*/-1, ' ', /*ensure_ascii=*/true) + "\n";
}

std::string ReadToken(const std::string& file) {
  constexpr size_t kMaxBytes = size_t{64} << 10;
  const std::string text = io::InputFile(file).ReadAll(kMaxBytes);
  std::string_view token = text;
  ConsumePrefix(token, kByteOrderMark);
  return std::string(Trimmed(token));
}

void WriteToken(const std::string& file, const std::string& token) {
  io::OutputFile out(file);
  out.Write(token + "\n");
  out.Close();
}

}  // namespace

int WatchCommand::Run() const {
  const std::shared_ptr<Database> database = location.OpenExisting();
  const std::shared_ptr<Table> watched = database->OpenTable(table);
  ChangeOptions options{.after = after, .wait = std::nullopt};
  if (wait_seconds) {
    options.wait =
        std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(*wait_seconds));
  } else if (location.is_directory()) {
    options.wait = std::chrono::milliseconds(0);  // Nobody else can write to an open directory.
  }
  if (!token_file.empty() && std::filesystem::exists(token_file))
    options.after = ReadToken(token_file);

  const Output output(/*raw=*/true);
  Interrupts().During([&](const std::stop_token& stop) {
    options.stop = stop;
    // The place is stored after the lines are out, so a kill can repeat changes but not lose any.
    Ignoring(Code::kCancelled, [&] {
      for (bool has_ended = false; !has_ended;) {
        const ChangePage page = watched->ReadChanges(options);
        for (const Change& change : page.changes) output.Print(LineOf(change));
        FlushStandardOutput();
        if (!token_file.empty()) WriteToken(token_file, page.token);
        options.after = page.token;
        has_ended = page.changes.empty();
      }
    });
  });
  return 0;
}

}  // namespace colonnade::cli
