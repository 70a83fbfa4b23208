#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "engine/mongodb/client.h"
#include "engine/mongodb/routing.h"

// How a call that stays on one shard knows that the catalog has not changed, and how a snapshot
// knows of that call's commit.
//
// A *slot* is a small document that certifies a revision of the catalog. The slots lie in *ranges*
// of their collection, one for each shard. A transaction starts by writing a slot on the shard of
// its rows, and a read of a row reads one there. The *directory* is a document that lists the
// ranges and has the latest revision that has been fenced.
//
//   to create a slot   1. insert it, with revision r    2. check that the directory still has r
//   to fence r + 1     1. store that in the directory   2. revoke every slot of an earlier revision
//
// Whichever way these interleave, the slot either fails its check or is revoked. To revoke a slot
// waits for the transaction that has written it, and makes later ones fail. So once a fence has
// returned, nothing runs under an earlier revision. No clock plays a part.
//
// A transaction's first shard coordinates its commit, and so knows the commit's time. A write in
// every range, which is a *tick*, therefore ends later than every acknowledged commit.
//
// All of this holds wherever a range lies, as long as no border of chunks cuts through one. To keep
// each on its shard only spares the commits a second participant.
namespace colonnade::mongo {

inline constexpr std::string_view kSlots = "slots";

struct Slot {
  std::string id = {};  // Empty for no slot.
  uint64_t revision = 0;

  // Returns the filter that matches the slot unless it has been revoked.
  Document Filter() const { return {{"_id", id}, {"r", revision}}; }
  // Returns the command that writes it, and counts 0 documents if it has been revoked.
  Document Touch() const;
};

// Lets concurrent callers share one command. One runs at a time, and all who call meanwhile get the
// reply to the next. Thread-safe.
class SharedCommand {
 public:
  explicit SharedCommand(std::function<Document()> run) : run_(std::move(run)) {}

  // Returns the reply to a run that has started after this call did.
  std::shared_future<Document> Run();

 private:
  const std::function<Document()> run_;
  std::mutex mutex_;
  std::shared_future<Document> last_started_;
  std::shared_future<Document> next_;  // Valid while a caller waits to start it.
};

// One process's access to the slots. Thread-safe.
class Slots {
 public:
  Slots(const Client& client, Routing& routing);
  ~Slots();

  // Returns the name of the range for a shard. If need be it makes one, and moves it there.
  std::string RangeOn(const std::string& shard);

  // Returns a new slot of the latest revision.
  Slot Create(const std::string& range);
  // Returns false if this process knows that the slot is none, or has been revoked.
  bool MayBeInForce(const Slot& slot) const {
    return !slot.id.empty() && slot.revision >= revision_;
  }
  // Tries once to delete a slot. Otherwise the next fence does.
  void Remove(const Slot& slot) const;

  // Returns the slot in a range that all reads of this process share.
  Slot ForReads(const std::string& range);
  // Tells that a read has found its slot revoked.
  void NoteRevoked(const std::string& range, const Slot& slot);

  // Ticks, and returns the reply, which has the time as its operationTime.
  std::shared_future<Document> Tick() { return tick_.Run(); }
  // These implement the calls of Peers.
  void Fence(uint64_t revision);
  uint64_t FencedRevision();

 private:
  // Applies an update to the directory, learns what it then holds, and returns it as "value". Even
  // a read of it is a write, since a deposed primary may still answer reads.
  Document UpdateDirectory(Document update = {});
  Document RunTick();
  std::set<std::string> ranges() const;

  const Client& client_;
  Routing& routing_;
  std::atomic<uint64_t> revision_ = 0;  // The directory's, as last seen.
  mutable std::mutex mutex_;
  std::set<std::string> ranges_;  // The directory's, as last seen.
  std::map<std::string, std::chrono::steady_clock::time_point> next_move_;  // By range.
  std::map<std::string, Slot> for_reads_;                                   // By range.
  SharedCommand tick_{[this] { return RunTick(); }};
  SharedCommand look_{[this] { return UpdateDirectory(); }};
};

}  // namespace colonnade::mongo
