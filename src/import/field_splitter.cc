#include "import/field_splitter.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/text.h"

namespace colonnade::import {
namespace {

constexpr std::string_view kAdvice = "if quotes are plain text in this file, give --no-quotes";

bool EndsLine(char byte) { return byte == '\n' || byte == '\r'; }

}  // namespace

bool FieldSplitter::Next() {
  while (!(rest_ = input_.NextLine()).empty()) {
    line_ = input_.line();
    record_bytes_ = rest_.size();
    Split();
    const auto has_text = [](const std::string& field) { return !Trimmed(field).empty(); };
    if (std::ranges::any_of(fields_, has_text)) return true;
  }
  return false;
}

void FieldSplitter::Split() {
  for (fields_.clear();; rest_.remove_prefix(1)) {
    if (fields_.size() == kMaxFields) {
      throw Error(Code::kLimitExceeded,
                  fmt::format("line {} has over {} fields", line_, kMaxFields));
    }
    const bool is_quoted = options_.quotes && WithoutPadding(rest_).starts_with('"');
    fields_.push_back(is_quoted ? TakeQuoted() : TakePlain());
    if (rest_.empty() || EndsLine(rest_.front())) return;
    if (rest_.front() != delimiter_) {
      FailAt(line_, fmt::format("text follows the closing quote of field {}: {}", fields_.size(),
                                kAdvice));
    }
  }
}

std::string FieldSplitter::TakeQuoted() {
  std::string field;
  rest_.remove_prefix(rest_.find('"') + 1);
  for (;;) {
    const size_t quote = rest_.find('"');
    field += rest_.substr(0, quote);
    if (quote != std::string_view::npos) {
      rest_.remove_prefix(quote + 1);
      if (!ConsumePrefix(rest_, "\"")) break;
      field += '"';
      continue;
    }
    rest_ = input_.NextLine();
    record_bytes_ += rest_.size();
    if (rest_.empty() || record_bytes_ > kMaxRecordBytes) {
      FailAt(line_,
             fmt::format("the quote that opens field {} is not closed{}: {}", fields_.size() + 1,
                         rest_.empty() ? "" : fmt::format(" within {} MiB", kMaxRecordBytes >> 20),
                         kAdvice));
    }
  }
  rest_ = WithoutPadding(rest_);
  return field;
}

std::string FieldSplitter::TakePlain() {
  const std::string_view field(rest_.begin(), std::ranges::find_if(rest_, [this](char byte) {
                                 return byte == delimiter_ || EndsLine(byte);
                               }));
  rest_.remove_prefix(field.size());
  return std::string(options_.keep_spaces ? field : Trimmed(field));
}

std::string_view FieldSplitter::WithoutPadding(std::string_view text) const {
  while (delimiter_ != ' ' && text.starts_with(' ')) text.remove_prefix(1);
  return text;
}

}  // namespace colonnade::import
