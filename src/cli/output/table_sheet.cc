#include <fmt/format.h>

#include <algorithm>

#include "cli/output/sheet.h"

namespace colonnade::cli {
namespace {

constexpr size_t kMaxColumns = 1000;
constexpr size_t kLeastWidth = 8;
constexpr std::string_view kRule = " | ";

// Lays out a block of lines at a time, and repeats the header where the layout has to change.
class TableSheet final : public Sheet {
 public:
  TableSheet(const Output& output, SheetLayout layout)
      : output_(output), columns_(std::move(layout), kMaxColumns) {}

  void Put(const SheetColumn& column, Field value) override {
    const std::optional<size_t> number = columns_.NumberOf(column);
    hides_columns_ |= !number;
    if (!number) return;
    VisibleText shown = VisibleText::Of(value.value_or(""), room_);
    widest_.resize(std::max(widest_.size(), *number + 1));
    widest_[*number] = std::max(widest_[*number], shown.width);
    held_bytes_ += shown.text.size();
    block_.back().resize(widest_.size());
    block_.back()[*number] = std::move(shown.text);
  }

  void EndLine() override {
    constexpr size_t kBlockLines = 1000;
    constexpr size_t kBlockBytes = size_t{4} << 20;
    ++lines_;
    if (block_.size() == kBlockLines || held_bytes_ >= kBlockBytes) PrintBlock();
    block_.emplace_back();
  }

  std::string Finish() override {
    block_.pop_back();
    PrintBlock();
    return fmt::format(
        "({} row{}{})", fmt::group_digits(lines_), lines_ == 1 ? "" : "s",
        hides_columns_ ? "; some columns do not fit: select fewer, or say SELECT CELLS" : "");
  }

 private:
  struct Place {
    SheetColumn column;
    size_t number;
    size_t width;

    bool operator==(const Place&) const = default;
  };

  // Narrows the widest columns, and if that is not enough leaves out the last ones.
  std::vector<Place> Fit() {
    std::vector<Place> places;
    size_t widest = 0;
    for (const auto& [column, number] : columns_.Shown()) {
      places.push_back({column, number,
                        std::max(VisibleText::Of(column.name).width,
                                 number < widest_.size() ? widest_[number] : 0)});
      widest = std::max(widest, places.back().width);
    }
    const auto fits = [&](size_t cap) {
      size_t total = (places.size() - 1) * kRule.size();
      for (const Place& place : places) total += std::min(place.width, cap);
      return total <= room_;
    };
    for (; places.size() > 1 && !fits(kLeastWidth); places.pop_back()) hides_columns_ = true;
    size_t cap = std::min(widest, room_);
    while (!fits(cap)) --cap;
    for (Place& place : places) place.width = std::min(place.width, cap);
    return places;
  }

  void PrintBlock() {
    if (std::vector<Place> places = Fit(); places != places_) {
      if (!places_.empty()) output_.Print("\n");
      places_ = std::move(places);
      PrintLine([](const Place& place) -> std::string_view { return place.column.name; });
      std::string rule;
      for (const Place& place : places_) {
        rule.append(rule.empty() ? "" : "-+-").append(place.width, '-');
      }
      output_.Print(rule + "\n");
    }
    for (const std::vector<std::string>& line : block_) {
      PrintLine([&line](const Place& place) {
        return place.number < line.size() ? line[place.number] : std::string_view();
      });
    }
    block_.clear();
    held_bytes_ = 0;
  }

  template <class TextAt>
  void PrintLine(TextAt text_at) const {
    std::string line;
    for (const Place& place : places_) {
      const VisibleText shown = VisibleText::Of(text_at(place), place.width);
      const std::string padding(place.width - shown.width, ' ');
      if (&place != places_.data()) line += kRule;
      line += place.column.is_number ? padding + shown.text : shown.text + padding;
    }
    line.erase(line.find_last_not_of(' ') + 1);
    output_.Print(line + "\n");
  }

  const Output& output_;
  const size_t room_ = output_.width().value_or(SIZE_MAX);
  ColumnNumbers columns_;
  std::vector<size_t> widest_;  // By column number, as are the lines.
  std::vector<std::vector<std::string>> block_ =
      decltype(block_)(1);  // The last line is unfinished.
  size_t held_bytes_ = 0;
  std::vector<Place> places_;  // Of the last header.
  int64_t lines_ = 0;
  bool hides_columns_ = false;
};

}  // namespace

std::unique_ptr<Sheet> NewTableSheet(const Output& output, SheetLayout layout) {
  return std::make_unique<TableSheet>(output, std::move(layout));
}

}  // namespace colonnade::cli
