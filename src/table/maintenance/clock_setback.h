#pragma once

#include <memory>

#include "table/core.h"

// What has expired stays so when the clock is set back, and yet new cells get their whole TTL. To
// that end each table with a TTL knows the latest time at which it was read. Before the time for
// expiry follows the clock back, whatever had expired by then is erased. A table that nobody read
// while the clock was ahead loses nothing.
//
// Peers have clocks of their own, and none may erase by its own what is live for the others. With
// peers, the time for expiry simply follows.
namespace colonnade {

// Makes the time for expiry follow the clock, if that has been set back. It is cheap otherwise.
// Every call that a user makes starts here. It may write to any table, so the caller must hold no
// table's fence or maintenance mutex.
void FollowClock(const std::shared_ptr<Core>& core);

// Restores the times at which the tables were last read, as the last process has stored them.
void LoadReadTimes(Core& core);
// Durably stores the times at which the tables were last read, for the next process.
void StoreReadTimes(Core& core);

}  // namespace colonnade
