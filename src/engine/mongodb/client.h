#pragma once

#include <absl/functional/function_ref.h>
#include <mongoc/mongoc.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "colonnade/error.h"
#include "colonnade/internal/process_owner.h"
#include "engine/mongodb/bson.h"

namespace colonnade::mongo {

// MongoDB's error number for a collection that exists already.
inline constexpr int64_t kNamespaceExists = 48;
// MongoDB's error number for an insert whose _id is taken.
inline constexpr int64_t kDuplicateKey = 11000;

// A failure of MongoDB or of its driver.
class MongoError : public Error {
 public:
  // Whether another attempt may help.
  enum class Kind : uint8_t {
    kPermanent,
    kTransient,  // Such as an election: the same command may well succeed.
    kConflict,   // The transaction is aborted, and may be run again.
  };

  MongoError(Code code, std::string_view detail, int64_t server_code, Kind kind)
      : Error(code, detail), server_code_(server_code), kind_(kind) {}

  // Returns MongoDB's error number, or 0 if no server replied.
  int64_t server_code() const { return server_code_; }
  // Returns whether another attempt may help.
  Kind kind() const { return kind_; }

 private:
  int64_t server_code_;
  Kind kind_;
};

// Spaces out the attempts at something, with jitter, and tells when to give up.
class Backoff {
 public:
  // Long enough for an election with MongoDB's default settings.
  static constexpr std::chrono::seconds kForFailover{30};
  // Long enough for MongoDB to abort a dead client's transaction, which may take over a minute.
  static constexpr std::chrono::seconds kForConflicts{100};

  // Sleeps, unless `patience` has passed since the first call, in which case it returns false. So
  // there is a second attempt, however long the first took to fail.
  bool Wait(std::chrono::seconds patience = kForFailover);

 private:
  std::optional<std::chrono::steady_clock::time_point> first_failure_;
  int64_t most_microseconds_ = 1000;
};

// The connections to one database of a deployment. No message has the password. Thread-safe.
class Client {
 public:
  // A connection, which returns to the pool when it is destroyed.
  using Connection = std::unique_ptr<mongoc_client_t, std::function<void(mongoc_client_t*)>>;

  // Parses the URI, and throws kInvalidArgument if it is wrong. It does not connect yet.
  explicit Client(const std::string& uri);

  // Returns the name of the database in the URI.
  const std::string& database() const { return database_; }
  // Returns the hosts in the URI, for messages.
  const std::string& hosts() const { return hosts_; }
  // Returns the URI's maxPoolSize, which is at least 2.
  size_t max_connections() const { return max_connections_; }

  // Runs a command on the database, or on the one named, and returns the reply. Throws the failure
  // of the command or of any of its writes.
  Document RunOnce(const Document& command, const char* database = nullptr) const;
  // Runs a command as RunOnce() does, and repeats it after a transient failure, so that it outlasts
  // a failover. REQUIRES: the command may be repeated.
  Document Run(const Document& command, const char* database = nullptr,
               std::chrono::seconds patience = Backoff::kForFailover) const;
  // Runs a write as Run() does, and waits until a majority has it.
  Document Write(Document command) const;
  // Visits the matching documents, in the order of their ids.
  void FindAll(const char* database, std::string_view collection, const Document& filter,
               absl::FunctionRef<void(const Element&)> visit,
               std::chrono::seconds patience = Backoff::kForFailover) const;
  // Sends a write once, and drops its failure. It is for clearing away what does no harm.
  void TryToWrite(Document command) const;

  // Returns a connection, and waits while all are in use. Throws a transient error after
  // waitQueueTimeoutMS.
  Connection Connect() const;
  // Calls `send(reply, error)`, which is one of libmongoc's functions, and throws its failure.
  Document Checked(absl::FunctionRef<bool(bson_t*, bson_error_t*)> send) const;

 private:
  const ProcessOwner owner_;
  std::string database_;
  std::string hosts_;
  size_t max_connections_ = 0;
  std::unique_ptr<mongoc_client_pool_t, void (*)(mongoc_client_pool_t*)> pool_{
      nullptr, mongoc_client_pool_destroy};
};

// Returns the command with the write concern that waits for a majority.
Document ToMajority(Document write);
// Returns the command with the read concern that sees only what a majority has.
Document FromMajority(Document read);

// Runs `action`, and returns false if MongoDB refuses it with the code.
template <class Action>
bool Unless(int64_t server_code, Action action) {
  try {
    action();
    return true;
  } catch (const MongoError& error) {
    if (error.server_code() != server_code) throw;
    return false;
  }
}

// Returns the command that deletes all that the filter matches.
inline Document Delete(std::string_view collection, const Document& filter) {
  return {{"delete", collection},
          {"deletes", Document::Array(Document{{"q", filter}, {"limit", 0}})}};
}

}  // namespace colonnade::mongo
