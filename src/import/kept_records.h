#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "import/source.h"
#include "spill/sorter.h"

namespace colonnade::import {

// Decides which record each key keeps. It sorts the keys, in the temporary directory if they are
// many, so beyond a fixed amount its memory is a bit for each line.
class KeptRecords {
 public:
  explicit KeptRecords(Duplicates duplicates);

  // Notes the key of a record. REQUIRES: FindRepeats() has not been called.
  void Add(std::string_view key, int64_t line);
  // Ends the adding, and returns whether any key repeats. REQUIRES: it is called once.
  bool FindRepeats();
  // Tells the user of the records that are left out, if there are any. Throws kBadLoadFile for the
  // first of them, unless repeats are allowed. REQUIRES: FindRepeats() has been called.
  void Report(const Source& source) const;
  // Returns whether the record on that line is to be written.
  bool Keeps(int64_t line) const { return line >= std::ssize(is_left_out_) || !is_left_out_[line]; }

 private:
  // A record that is left out for another with its key.
  struct Repeat {
    std::string key;
    int64_t line = 0;
    int64_t other_line = 0;
  };

  void LeaveOut(std::string_view key, int64_t line, int64_t other_line);

  const Duplicates duplicates_;
  std::optional<Sorter> lines_;    // By key. Empty once the repeats are found.
  std::vector<bool> is_left_out_;  // By line.
  int64_t repeats_ = 0;
  std::optional<Repeat> first_repeat_;
};

}  // namespace colonnade::import
