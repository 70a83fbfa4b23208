#pragma once

#include <memory>

#include "colonnade/database.h"
#include "server/grants.h"

// Where grants are enforced. A client's methods and statements reach the data only through these,
// and a new call of either interface does not compile until it has a rule here.
namespace colonnade::server {

// Returns the database as one identity may use it. What it may not do is kNotPermitted.
std::shared_ptr<Database> Guard(std::shared_ptr<Database> database,
                                std::shared_ptr<const Rights> rights);
// Each call is judged by the namespace that the table is in at the time.
std::shared_ptr<Table> Guard(std::shared_ptr<Table> table, std::shared_ptr<const Rights> rights);

// Creates what everyone shares, and only an admin of /sys could: the object stores' definitions.
void PrepareForGuards(Database& database);

}  // namespace colonnade::server
