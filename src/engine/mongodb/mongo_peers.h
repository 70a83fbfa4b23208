#pragma once

#include <memory>
#include <string_view>

#include "engine/mongodb/client.h"
#include "engine/mongodb/slots.h"
#include "engine/peers.h"

namespace colonnade::mongo {

// The collection with a document for each lease that is held.
inline constexpr std::string_view kLeases = "leases";
// The collection with the requests between processes, and their answers.
inline constexpr std::string_view kMail = "mail";

// Joins under an id that no process has had. A thread renews the leases and answers requests, and
// about once a minute calls `chore`. Time is MongoDB's, so the processes' clocks do not matter.
std::unique_ptr<Peers> JoinPeers(const Client& client, Slots& slots, int64_t id,
                                 std::function<void()> chore);

// Returns the processes that have the database open, in the order of their ids.
std::vector<Peers::Peer> LivePeers(const Client& client);

}  // namespace colonnade::mongo
