#pragma once

#include "protocols/hypertable/shared_mutators.h"
#include "protocols/thrift/service.h"

// The methods of Hypertable's ClientService and HqlService, in groups that each have a file.
namespace colonnade::thrift {

// Adds the methods on namespaces, tables and the server itself.
void AddCatalogMethods(Service& service);
// Adds the methods that get cells, at once or through a scanner.
void AddReadMethods(Service& service);
// Adds the methods that set cells, at once or through a mutator. `shared` must outlive the service.
void AddWriteMethods(Service& service, SharedMutators& shared);
// Adds the methods on futures, and on the scanners and mutators that report to them.
void AddAsyncMethods(Service& service);
// Adds the methods that run a statement.
void AddHqlMethods(Service& service);
// Adds the earlier names of methods. REQUIRES: the other groups have been added.
void AddOldNames(Service& service);

}  // namespace colonnade::thrift
