#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/mongodb/client.h"
#include "engine/mongodb/routing.h"

// Making a MongoDB database one of Colonnade's, and bringing it to the current format.
namespace colonnade::mongo {

// The collections that no table has any more, and since when.
inline constexpr std::string_view kDropped = "dropped";

// Throws kInvalidArgument unless Colonnade can run on the deployment. Returns its one replica set,
// or nothing if it is sharded.
std::optional<Routing::Owner> CheckDeployment(const Client& client);

// Creates a clustered collection, unless it exists.
void CreateClustered(const Client& client, std::string_view name);

// Sets the database up if need be, and returns an id for this process. A database of the first
// format is marked as being of the current one, which keeps the first release out. Throws
// kNotADatabase, kNewerFormat, or kUnavailable while a process of the first release has it open.
int64_t Enter(const Client& client);

// These implement the calls of Engine.
bool LacksGuards(const Client& client);
void NoteGuardsAreWhole(const Client& client);

}  // namespace colonnade::mongo
