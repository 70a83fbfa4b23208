#pragma once

#include "colonnade/error.h"

namespace colonnade {

// Runs `action`, and if `ignore` holds, drops an Error with the code. This is IF EXISTS, without
// the race of asking first.
template <class Action>
void IgnoringIf(bool ignore, Code code, Action action) {
  try {
    action();
  } catch (const Error& error) {
    if (!ignore || error.code() != code) throw;
  }
}

// Runs `action`, and drops an Error with the code.
template <class Action>
void Ignoring(Code code, Action action) {
  IgnoringIf(/*ignore=*/true, code, action);
}

}  // namespace colonnade
