#pragma once

#include <string_view>

#include "colonnade/cell.h"
#include "colonnade/schema.h"

// What the database makes of a schema that it is given: options inherited, ids and generations
// assigned, every family in a group, and every rule checked.
namespace colonnade {

// Throws kLimitExceeded if a name is too long for something new. `kind` is such as "access group".
// What already has a longer one keeps it.
void CheckNewName(std::string_view kind, std::string_view name);

Schema DefineSchema(Schema requested, Timestamp now);

// Returns `current` itself if nothing changes.
Schema AlterSchema(const Schema& current, Schema requested, Timestamp now);

}  // namespace colonnade
