#include "formats/table/table_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/table/visible_text.h"

namespace colonnade::formats {
namespace {

constexpr size_t kMaxColumns = 1000;
constexpr size_t kLeastWidth = 8;
constexpr std::string_view kRule = " | ";

// Lays out a block of rows at a time, and repeats the header where the layout has to change.
class TableWriter final : public RowWriter {
 public:
  TableWriter(io::Sink& sink, const ExpectedColumns& expected, std::optional<size_t> width)
      : sink_(sink), room_(width.value_or(SIZE_MAX)), columns_(expected.columns, kMaxColumns) {}

  void Put(const OutputColumn& column, Field value) override {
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

  void EndRow() override {
    constexpr size_t kBlockRows = 1000;
    constexpr size_t kBlockBytes = size_t{4} << 20;
    ++rows_;
    if (block_.size() == kBlockRows || held_bytes_ >= kBlockBytes) WriteBlock();
    block_.emplace_back();
  }

  std::string Finish() override {
    block_.pop_back();
    WriteBlock();
    return fmt::format(
        "({} row{}{})", fmt::group_digits(rows_), rows_ == 1 ? "" : "s",
        hides_columns_ ? "; some columns do not fit: select fewer, or say SELECT CELLS" : "");
  }

 private:
  // A column as a block shows it.
  struct Place {
    OutputColumn column;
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

  void WriteBlock() {
    if (std::vector<Place> places = Fit(); places != places_) {
      if (!places_.empty()) sink_.Write("\n");
      places_ = std::move(places);
      WriteLine([](const Place& place) -> std::string_view { return place.column.name; });
      std::string rule;
      for (const Place& place : places_) {
        rule.append(rule.empty() ? "" : "-+-").append(place.width, '-');
      }
      sink_.Write(rule + "\n");
    }
    for (const std::vector<std::string>& line : block_) {
      WriteLine([&line](const Place& place) {
        return place.number < line.size() ? line[place.number] : std::string_view();
      });
    }
    block_.clear();
    held_bytes_ = 0;
  }

  template <class TextAt>
  void WriteLine(TextAt text_at) const {
    std::string line;
    for (const Place& place : places_) {
      const VisibleText shown = VisibleText::Of(text_at(place), place.width);
      const std::string padding(place.width - shown.width, ' ');
      if (&place != places_.data()) line += kRule;
      line += place.column.is_number ? padding + shown.text : shown.text + padding;
    }
    line.erase(line.find_last_not_of(' ') + 1);
    sink_.Write(line + "\n");
  }

  io::Sink& sink_;
  const size_t room_;  // The most that a line may be wide.
  ColumnNumbers columns_;
  std::vector<size_t> widest_;  // The width of the widest value so far, by column number.
  // The rows that are held back, each by column number. The last one is the current row.
  std::vector<std::vector<std::string>> block_ = decltype(block_)(1);
  size_t held_bytes_ = 0;
  std::vector<Place> places_;  // The layout of the last header.
  int64_t rows_ = 0;
  bool hides_columns_ = false;
};

}  // namespace

std::unique_ptr<RowWriter> NewTableWriter(io::Sink& sink, const ExpectedColumns& expected,
                                          std::optional<size_t> width) {
  return std::make_unique<TableWriter>(sink, expected, width);
}

}  // namespace colonnade::formats
