#pragma once

#include "colonnade/cell.h"
#include "colonnade/schema.h"

// What the database makes of a schema that it is given: options inherited, ids and generations
// assigned, every family in a group, and every rule checked.
namespace colonnade {

Schema DefineSchema(Schema requested, Timestamp now);

// Returns `current` itself if nothing changes.
Schema AlterSchema(const Schema& current, Schema requested, Timestamp now);

}  // namespace colonnade
