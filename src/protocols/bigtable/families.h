#pragma once

#include "bigtable_admin.pb.h"
#include "colonnade/schema.h"

// Translates between Bigtable's column families and the library's. A family's annotation keeps the
// GC rule and the type as they were given, so that they read back. What acts is the family's own
// options, and those are what is shown once HQL has changed them.
namespace colonnade::bigtable {

// Gives a family the GC rule of `definition`. Throws kInvalidArgument.
void SetGcRule(const google::bigtable::admin::v2::ColumnFamily& definition, const Schema& schema,
               Family& family);

// Gives a family the type of `definition`. Throws kInvalidArgument, as it does if that makes a
// family that is not `is_new` an aggregate or changes one, or kNotImplemented.
void SetValueType(const google::bigtable::admin::v2::ColumnFamily& definition, bool is_new,
                  Family& family);

google::bigtable::admin::v2::ColumnFamily DefinitionOf(const Family& family);

}  // namespace colonnade::bigtable
