#include "formats/jsonl/jsonl_writer.h"

#include <fmt/core.h>

#include <cassert>
#include <nlohmann/json.hpp>
#include <utility>

#include "colonnade/error.h"
#include "model/text.h"
#include "model/utf8.h"

namespace colonnade::formats {
namespace {

// MIN and MAX of untyped values give any text as it was stored, and JSON has no "007".
bool IsNumberOrBoolean(std::string_view text) {
  return text == "true" || text == "false" ||
         (text.find_first_not_of("+-.0123456789eE") == std::string_view::npos &&
          nlohmann::json::accept(text));
}

// A short line is written whole or not at all. A long one is written in parts, so that a row may
// have any width.
class JsonLinesWriter final : public RowWriter {
 public:
  JsonLinesWriter(io::Sink& sink, bool ascii_only) : sink_(sink), ascii_only_(ascii_only) {}

  void Put(const OutputColumn& column, Field value) override {
    constexpr size_t kHeldBytes = 64 << 10;
    if (!IsUtf8(column.name) || !IsUtf8(value.value_or(""))) {
      throw Error(Code::kBadValue,
                  fmt::format("JSON cannot hold the column {} with the value {}, since that is not "
                              "UTF-8: use --format csv or tsv, which keep any bytes",
                              Quoted(column.name), Quoted(value.value_or(""))));
    }
    const bool is_number = value && column.is_number && IsNumberOrBoolean(*value);
    held_ += std::exchange(is_in_row_, true) ? ',' : '{';
    held_.append(String(column.name)) += ':';
    if (!value) {
      held_ += "null";
    } else if (is_number) {
      held_ += *value;
    } else {
      held_ += String(*value);
    }
    if (held_.size() >= kHeldBytes) WriteHeld();
  }

  void EndRow() override {
    assert(is_in_row_);
    held_ += "}\n";
    WriteHeld();
    is_in_row_ = false;
  }

  std::string Finish() override { return {}; }

 private:
  std::string String(std::string_view text) const {
    return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/ascii_only_);
  }

  void WriteHeld() {
    sink_.Write(held_);
    held_.clear();
  }

  io::Sink& sink_;
  const bool ascii_only_;
  std::string held_;  // What has not been written of the current line.
  bool is_in_row_ = false;
};

}  // namespace

std::unique_ptr<RowWriter> NewJsonLinesWriter(io::Sink& sink, bool ascii_only) {
  return std::make_unique<JsonLinesWriter>(sink, ascii_only);
}

}  // namespace colonnade::formats
