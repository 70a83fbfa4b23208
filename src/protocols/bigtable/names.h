#pragma once

#include <string>
#include <string_view>

// Bigtable's names and keys. Each check throws kInvalidArgument.
namespace colonnade::bigtable {

// Returns the namespace of an instance: "projects/P/instances/I" -> "/bigtable/P/I". An empty
// project or instance, which programs give to an emulator, is "-".
std::string PathOfInstance(std::string_view name);

// Returns the path of a table: "projects/P/instances/I/tables/T" -> "/bigtable/P/I/T".
std::string PathOfTable(std::string_view name);

bool IsTableId(std::string_view id);
void CheckTableId(std::string_view id);
void CheckFamilyName(std::string_view name);
void CheckRowKey(std::string_view key);
void CheckQualifier(std::string_view qualifier);

}  // namespace colonnade::bigtable
