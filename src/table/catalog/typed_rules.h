#pragma once

#include "colonnade/schema.h"

// What the schema of a typed table must keep to, beside the rules for every table.
namespace colonnade {

// Gives the schema of a new typed table its defaults: one version of each cell, and a generated key
// if it has no other. Any other schema stays as it is.
void AddTypedDefaults(Schema& schema);

// Completes an edited copy of `current`. A family that it gives no type keeps the one that it has,
// and a table of families stays one.
void KeepKindAndTypes(const Schema& current, Schema& schema);

// Throws unless a typed table's columns and key are sound, and its kind, types, key and NOT NULL
// are those of `current`, which is empty for a new table. REQUIRES: the families have their ids and
// options.
void CheckTypedRules(const Schema& current, const Schema& schema);

}  // namespace colonnade
