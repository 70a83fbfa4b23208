#pragma once

#include <chrono>
#include <string>

#include "colonnade/cell.h"

namespace colonnade {

// The rule by which an engine tells that a clock was wrong. Automatic timestamps go on rising from
// one that is a little ahead of the clock. One that is further ahead is not followed, or one wrong
// moment would date all later writes ahead. Engines differ in how far is too far.
class ClockTolerance {
 public:
  constexpr explicit ClockTolerance(std::chrono::nanoseconds lead) : lead_(lead.count()) {}

  // Whether a timestamp that was drawn is too far ahead of the clock's `now` to be followed.
  bool IsExceeded(Timestamp drawn, Timestamp now) const {
    return drawn > now && drawn - lead_ > now;
  }
  // Returns what to tell the operator if IsExceeded(), and otherwise nothing.
  std::string Warning(Timestamp drawn, Timestamp now) const;

 private:
  Timestamp lead_;
};

}  // namespace colonnade
