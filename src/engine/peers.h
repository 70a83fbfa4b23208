#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace colonnade {

// A name that one holder has, among all processes, until this object is destroyed. A process that
// falls silent loses its leases, so a lease orders work but must not be what keeps data right.
class Lease {
 public:
  virtual ~Lease() = default;
};

// The processes that have one shared engine open. Thread-safe.
class Peers {
 public:
  // One process.
  struct Peer {
    int64_t id = 0;  // Positive, and never used twice.
    std::string host = {};
  };
  // Returns the answer to another process's request.
  using Answerer = std::function<std::string(std::string_view request)>;

  virtual ~Peers() = default;

  // Returns the id of this process.
  virtual int64_t own_id() const = 0;
  // Returns the processes that are alive, this one included, in the order of their ids.
  virtual std::vector<Peer> List() = 0;

  // Sets what answers the others' requests, on a thread of the engine's. On return the previous
  // answerer is no longer in use.
  virtual void Answer(Answerer answerer) = 0;
  // Sends a request to a process and waits for its answer. Throws kCancelled when it is stopped.
  virtual std::string Ask(int64_t peer, std::string_view request, const std::stop_token& stop) = 0;

  // Takes the lease of a name, or returns null if another holder has it.
  virtual std::unique_ptr<Lease> TryLease(const std::string& name) = 0;

  // Puts a stored revision of the catalog in force. On return every transaction of any process
  // whose catalog_revision() is earlier has ended. It may be repeated.
  virtual void Fence(uint64_t revision) = 0;
  // Returns the latest revision for which any process has begun a Fence().
  virtual uint64_t FencedRevision() = 0;
};

// Waits for a lease. Throws kCancelled when it is stopped.
std::unique_ptr<Lease> AwaitLease(Peers& peers, const std::string& name,
                                  const std::stop_token& stop = {});

}  // namespace colonnade
