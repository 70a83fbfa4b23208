#pragma once

// A database and all that came from it belong to the process that opened it. Code that wraps them
// in state of its own, as the binding of another language does with its locks and buffers, follows
// the same rule with a colonnade::ProcessOwner, which this header makes public.
#include "colonnade/internal/process_owner.h"  // IWYU pragma: export
