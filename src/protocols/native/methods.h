#pragma once

#include "protocols/thrift/service.h"

// The methods of ColonnadeService, through which a remote Database works.
namespace colonnade::thrift {

// Adds the methods for the calls of Database, and for the reads and writes of Table.
void AddLibraryMethods(Service& service);
// Adds the methods for row queries and declared indexes.
void AddQueryMethods(Service& service);
// Adds the method that runs SQL.
void AddSqlMethods(Service& service);

}  // namespace colonnade::thrift
