#include "import/kept_records.h"

#include <fmt/core.h>

#include <cassert>
#include <cstring>
#include <filesystem>
#include <utility>

#include "io/failure.h"
#include "model/text.h"

namespace colonnade::import {
namespace {

Workspace TemporaryWorkspace() {
  constexpr size_t kMemoryBytes = size_t{32} << 20;
  std::error_code ignored;  // It matters only if the keys outgrow the memory, which then fails.
  return {kMemoryBytes, std::filesystem::temp_directory_path(ignored).string()};
}

}  // namespace

KeptRecords::KeptRecords(Duplicates duplicates)
    : duplicates_(duplicates),
      lines_(std::in_place, TemporaryWorkspace(), SortOptions(), std::stop_token()) {}

void KeptRecords::Add(std::string_view key, int64_t line) {
  lines_.value().Add({key, {reinterpret_cast<const char*>(&line), sizeof line}});
}

// The lines of one key come together, in any order. Each meets the best so far, and the worse of
// the two is left out.
bool KeptRecords::FindRepeats() {
  Sorter& lines = lines_.value();
  std::optional<std::string> key;
  int64_t kept = 0;
  lines.Start();
  while (const Record* const record = lines.Next()) {
    int64_t line = 0;
    std::memcpy(&line, record->fields.data(), sizeof line);
    if (key != record->key) {
      key = record->key;
      kept = line;
      continue;
    }
    if (duplicates_ == Duplicates::kLast ? line > kept : line < kept) std::swap(line, kept);
    LeaveOut(record->key, line, kept);
  }
  lines_.reset();
  return repeats_ != 0;
}

void KeptRecords::LeaveOut(std::string_view key, int64_t line, int64_t other_line) {
  if (line >= std::ssize(is_left_out_)) is_left_out_.resize(line + 1);
  is_left_out_[line] = true;
  ++repeats_;
  if (!first_repeat_ || line < first_repeat_->line)
    first_repeat_ = {std::string(key), line, other_line};
}

void KeptRecords::Report(const Source& source) const {
  assert(!lines_);
  if (!first_repeat_) return;
  if (duplicates_ == Duplicates::kRefuse) {
    io::FailAtLine(
        first_repeat_->line,
        fmt::format("the key {} is also on line {}: give --duplicates first or last, a --key "
                    "that tells them apart, or --number-rows",
                    Quoted(first_repeat_->key), first_repeat_->other_line));
  }
  source.Note(fmt::format("Left out {} records whose key repeats", repeats_));
}

}  // namespace colonnade::import
