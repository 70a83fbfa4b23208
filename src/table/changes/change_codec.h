// How a change stream is stored (docs/format.md).
//
// Records in one sequence would let only one commit run at a time. So a stream has *lanes*. A
// commit claims a lane that is free, as it claims a row, and appends its records there. Any
// snapshot therefore has a prefix of each lane, and a position in each is an exact place in the
// stream. The sequence number of a commit is above those of all earlier ones that shared its lane
// or any of its rows, so merging the lanes by it keeps the records of each row in order.
//
//   record:  part(lane) i64(sequence number) u32(place in the commit)  ->  the change
//   floor:   part(lane)  ->  the position of the last record that has been swept away

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "colonnade/changes.h"

namespace colonnade {

inline constexpr size_t kLanes = 32;
// A *position* is what follows the lane in a record's key. The empty one is before all records.
inline constexpr size_t kPositionBytes = 12;

// Returns the rows that stand for the lanes in a claim, ascending. If the table has such a row too,
// its writers merely wait for each other.
std::span<const std::string_view> LaneRows();
// Returns what the keys of a lane start with.
std::string LanePart(size_t lane);
// Returns the lane of a key. Throws kCorruption.
size_t LaneOf(std::string_view key);

std::string ChangeKey(size_t lane, int64_t sequence, uint32_t place);

// The token is not stored.
std::string EncodeChange(const Change& change);
// Throws kCorruption.
Change DecodeChange(std::string_view bytes);
// Reads only the time of an encoded change. Throws kCorruption.
Timestamp TimeOfChange(std::string_view bytes);

}  // namespace colonnade
