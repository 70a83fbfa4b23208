#include <nlohmann/json.hpp>

#include "cli/output/sheet.h"

namespace colonnade::cli {
namespace {

// It prints each field as it comes, so a row may have any width.
class JsonSheet final : public Sheet {
 public:
  explicit JsonSheet(const Output& output) : output_(output) {}

  void Put(const SheetColumn& column, Field value) override {
    // MIN and MAX give a number as it was stored, and JSON has no "007".
    const bool is_number = value && column.is_number && nlohmann::json::accept(*value);
    output_.Print((std::exchange(is_in_line_, true) ? "," : "{") + String(column.name) + ":" +
                  (!value      ? "null"
                   : is_number ? std::string(*value)
                               : String(*value)));
  }

  void EndLine() override {
    output_.Print("}\n");
    is_in_line_ = false;
  }

  std::string Finish() override { return {}; }

 private:
  std::string String(std::string_view text) const {
    return nlohmann::json(text).dump(-1, ' ', output_.is_terminal(),
                                     nlohmann::json::error_handler_t::replace);
  }

  const Output& output_;
  bool is_in_line_ = false;
};

}  // namespace

std::unique_ptr<Sheet> NewJsonSheet(const Output& output) {
  return std::make_unique<JsonSheet>(output);
}

}  // namespace colonnade::cli
