#pragma once

#include <memory>
#include <string>

#include "engine/mongodb/client.h"

namespace colonnade::mongo {

// A document for each session. Every transaction writes its own first, which has two effects. The
// database's primary shard, which holds them, coordinates every commit and so knows its time. And
// to delete them all is a fence: it waits for the transactions that have begun, and fails any that
// would begin on an older snapshot.
inline constexpr std::string_view kSlots = "slots";

// Runs transactions, one after another, with snapshot isolation. Not thread-safe.
class Session {
 public:
  explicit Session(const Client& client);
  ~Session();

  // Aborts any that is open. Throws a conflict if it has to be called again.
  void Begin();
  Document Run(const Document& command);
  // Throws a conflict if the transaction has not committed and never will. If that cannot be learnt
  // in time, throws kCommitUnknown.
  void Commit();
  void Abort();

 private:
  const Client& client_;
  const Client::Connection connection_;
  std::unique_ptr<mongoc_client_session_t, void (*)(mongoc_client_session_t*)> session_{
      nullptr, mongoc_client_session_destroy};
  Document options_;
  std::string slot_;  // Empty while it has none.
};

}  // namespace colonnade::mongo
