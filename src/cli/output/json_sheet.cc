#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/output/sheet.h"
#include "colonnade/error.h"
#include "model/text.h"
#include "model/utf8.h"

namespace colonnade::cli {
namespace {

// A short line is printed whole or not at all. A long one is printed in parts, so that a row may
// have any width.
class JsonSheet final : public Sheet {
 public:
  explicit JsonSheet(const Output& output) : output_(output) {}

  void Put(const SheetColumn& column, Field value) override {
    constexpr size_t kHeldBytes = 64 << 10;
    if (!IsUtf8(column.name) || !IsUtf8(value.value_or(""))) {
      throw Error(Code::kBadValue,
                  fmt::format("JSON cannot hold the column {} with the value {}, since that is not "
                              "UTF-8: use --format csv or tsv, which keep any bytes",
                              Quoted(column.name), Quoted(value.value_or(""))));
    }
    // MIN and MAX give a number as it was stored, and JSON has no "007".
    const bool is_number = value && column.is_number && nlohmann::json::accept(*value);
    held_ += std::exchange(is_in_line_, true) ? ',' : '{';
    held_.append(String(column.name)) += ':';
    held_ += !value ? "null" : is_number ? std::string(*value) : String(*value);
    if (held_.size() >= kHeldBytes) PrintHeld();
  }

  void EndLine() override {
    held_ += "}\n";
    PrintHeld();
    is_in_line_ = false;
  }

  std::string Finish() override { return {}; }

 private:
  std::string String(std::string_view text) const {
    return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/output_.is_terminal());
  }

  void PrintHeld() {
    output_.Print(held_);
    held_.clear();
  }

  const Output& output_;
  std::string held_;
  bool is_in_line_ = false;
};

}  // namespace

std::unique_ptr<Sheet> NewJsonSheet(const Output& output) {
  return std::make_unique<JsonSheet>(output);
}

}  // namespace colonnade::cli
