#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/activity.h"

// What the processes of a cluster ask each other, and what they answer. Processes of different
// releases may share a cluster, so these bytes never change. They are CBOR:
//
//   request        answer
//   "queries"      an array with an array of fields for each query
//   "load"         an array of fields
//   {"kill": id}   whether there was such a query
//   anything else  an empty array
//
// A new field goes at the end of its array. A reader ignores the fields that it does not know, and
// gives those that are missing their defaults. No bytes at all stand for a peer that was silent.
namespace colonnade {

struct PeerRequest {
  enum class Kind : uint8_t { kQueries, kLoad, kKill };

  Kind kind = Kind::kQueries;
  int64_t query_id = 0;  // Of the query to kill.
};

std::string EncodeRequest(const PeerRequest& request);
// Returns nullopt for a request that this release does not know.
std::optional<PeerRequest> DecodeRequest(std::string_view bytes);

// Returns the answer to a request that this release does not know.
std::string EncodeEmptyAnswer();

std::string EncodeQueries(const std::vector<QueryStatus>& queries);
// Returns no queries for a silent peer.
std::vector<QueryStatus> DecodeQueries(std::string_view bytes);

std::string EncodeLoad(const ServerLoad& load);
// Returns nullopt for a silent peer.
std::optional<ServerLoad> DecodeLoad(std::string_view bytes);

std::string EncodeKilled(bool was_found);
// Returns whether the peer had the query, or nullopt for a silent peer.
std::optional<bool> DecodeKilled(std::string_view bytes);

}  // namespace colonnade
