#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include "colonnade/columnar.h"
#include "colonnade/error.h"
#include "model/text.h"
#include "model/utf8.h"

namespace colonnade::columnar {

using enum ColumnType;

void Column::PadTo(size_t size) {
  while (size_ < size) {
    if (holds_bytes()) offsets_.push_back(offsets_.back());
    if (type_ == kBoolean) AppendBit(truths_, false);
    if (type_ == kReal) reals_.push_back(0);
    if (holds_integers()) integers_.push_back(0);
    EndValue(/*is_present=*/false);
  }
}

void Column::Append(std::string_view text) {
  if (holds_bytes()) {
    if (type_ == kText && !IsUtf8(text)) Refuse(text, "is not UTF-8: pass binary=True");
    offsets_.push_back(static_cast<int32_t>(bytes_.append(text).size()));
    EndValue(/*is_present=*/true);
  } else if (type_ == kBoolean) {
    if (text != "true" && text != "false") Refuse(text, "is no boolean");
    AppendBit(truths_, text == "true");
    EndValue(/*is_present=*/true);
  } else {
    AppendNumber(text);
  }
}

void Column::AppendInteger(int64_t number) {
  assert(holds_integers());
  integers_.push_back(number);
  EndValue(/*is_present=*/true);
}

void Column::AppendNumber(std::string_view text) {
  if (type_ != kReal) {
    if (const std::optional<int64_t> number = ParseInteger(text)) {
      AppendInteger(*number);
      return;
    }
    if (type_ == kInteger) Refuse(text, "is no integer");
    reals_.assign(integers_.begin(), integers_.end());
    type_ = kReal;
  }
  double number = 0;
  if (!absl::SimpleAtod({text.data(), text.size()}, &number)) Refuse(text, "is no number");
  reals_.push_back(number);
  EndValue(/*is_present=*/true);
}

std::vector<const void*> Column::Buffers() const {
  if (holds_bytes()) return {present_.data(), offsets_.data(), bytes_.data()};
  if (type_ == kBoolean) return {present_.data(), truths_.data()};
  if (type_ == kReal) return {present_.data(), reals_.data()};
  return {present_.data(), integers_.data()};
}

void Column::AppendBit(Bits& bits, bool bit) const {
  if (size_ % 8 == 0) bits.push_back(0);
  if (bit) bits.back() |= 1 << size_ % 8;
}

void Column::EndValue(bool is_present) {
  AppendBit(present_, is_present);
  if (!is_present) ++missing_;
  ++size_;
}

void Column::Refuse(std::string_view text, std::string_view problem) const {
  throw Error(Code::kBadValue,
              fmt::format("in the column {}, {} {}", Quoted(name_), Quoted(text), problem));
}

}  // namespace colonnade::columnar
