#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "engine/mongodb/client.h"
#include "engine/mongodb/slots.h"

namespace colonnade::mongo {

// Runs transactions, one after another, with snapshot isolation. Not thread-safe.
class Session {
 public:
  Session(const Client& client, Slots& slots);
  ~Session();

  // Aborts any open transaction, and starts one by writing this session's slot in a range. Returns
  // the slot's revision. Throws a conflict if it has to be called again.
  uint64_t Begin(const std::string& range);
  // Runs a command in the open transaction, and returns the reply.
  Document Run(const Document& command);
  // Commits the open transaction. Throws a conflict if it has not committed and never will. If that
  // cannot be learnt in time, throws kCommitUnknown.
  void Commit();
  // Aborts the transaction, if one is open.
  void Abort();

 private:
  const Client& client_;
  Slots& slots_;
  const Client::Connection connection_;
  std::unique_ptr<mongoc_client_session_t, void (*)(mongoc_client_session_t*)> session_{
      nullptr, mongoc_client_session_destroy};
  Document options_;
  std::map<std::string, Slot> own_slots_;  // By range.
};

// Keeps sessions for reuse. Each holds a connection for life, so they get at most half of the
// client's, and the rest serve reads, which a transaction may be waiting for. Thread-safe.
class SessionPool {
 public:
  // The right to one session. Its constructor waits while all are taken.
  class Ticket {
   public:
    explicit Ticket(SessionPool& pool);
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;
    // Ends the session, unless it is kept.
    ~Ticket();

    // Returns the session, and starts one if there was none to reuse.
    Session& session();
    // Has the session, which must be sound, reused. Aborts its transaction, if one is open.
    void Keep();

   private:
    SessionPool& pool_;
    std::unique_ptr<Session> session_;
    bool is_kept_ = false;
  };

  SessionPool(const Client& client, Slots& slots)
      : client_(client), slots_(slots), free_tickets_(client.max_connections() / 2) {}

 private:
  const Client& client_;
  Slots& slots_;
  std::mutex mutex_;
  std::condition_variable ticket_freed_;
  size_t free_tickets_;
  std::vector<std::unique_ptr<Session>> idle_;
};

}  // namespace colonnade::mongo
