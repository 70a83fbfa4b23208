#pragma once

#include <string_view>

#include "colonnade/cell.h"
#include "colonnade/schema.h"

// What the database makes of a schema that it is given: options inherited, ids and generations
// assigned, every family in a group, and every rule checked.
namespace colonnade {

// Throws kLimitExceeded if `name` is too long to be given to something. `kind` says what it names,
// such as "access group". Stored names are not checked, so one that is longer stays.
void CheckNewName(std::string_view kind, std::string_view name);

// Returns the schema of a new table, or throws the error of the first rule that it breaks.
Schema DefineSchema(Schema requested, Timestamp now);

// Returns whether the new families of `requested` need ids that dropped families of `current` have.
bool NeedsIdsOfDropped(const Schema& current, const Schema& requested);
// Takes the families that `current` has as dropped out of both schemas, and starts a new epoch of
// ids. REQUIRES: nothing of those families is stored by the time that the result takes effect.
void FreeIdsOfDropped(Schema& current, Schema& requested);

// Returns the schema that replaces `current`, which equals it if nothing changes. Throws
// kSchemaGenerationMismatch unless `requested` was made from `current`.
Schema AlterSchema(const Schema& current, Schema requested, Timestamp now);

}  // namespace colonnade
