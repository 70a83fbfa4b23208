#include "engine/mongodb/client.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <random>
#include <thread>

namespace colonnade::mongo {
namespace {

using Kind = MongoError::Kind;

// Lost connections, elections, shutdowns, and chunks on the move.
constexpr int64_t kTransientCodes[] = {6,    7,     24,    46,    63,    64,    89,   91,  117,
                                       133,  134,   150,   175,   189,   202,   246,  249, 262,
                                       9001, 10107, 11600, 11602, 13388, 13435, 13436};
constexpr int64_t kUnauthorized = 13;
constexpr int64_t kSnapshotTooOld = 239;
constexpr int64_t kStaleChunkHistory = 250;
constexpr int64_t kTooLargeForCache = 388;

// Once it is loaded, the driver keeps counters in a file of shared memory. A process that is killed
// would leave that behind, whether or not it had used a cluster.
[[gnu::constructor]] void UnlinkCounters() {
  shm_unlink(fmt::format("/mongoc-{}", getpid()).c_str());
}

void StartDriver() {
  [[maybe_unused]] static const bool started = [] {
    mongoc_log_set_handler(nullptr, nullptr);  // Its warnings may quote the URI.
    mongoc_init();
    return true;
  }();
}

}  // namespace

bool Backoff::Wait(std::chrono::seconds patience) {
  constexpr int64_t kLongestMicroseconds = 50'000;
  thread_local std::minstd_rand random(std::random_device{}());
  const auto now = std::chrono::steady_clock::now();
  if (!first_failure_) first_failure_ = now;
  if (now - *first_failure_ > patience) return false;
  std::this_thread::sleep_for(std::chrono::microseconds(random() % most_microseconds_));
  most_microseconds_ = std::min(2 * most_microseconds_, kLongestMicroseconds);
  return true;
}

Client::Client(const std::string& uri) {
  StartDriver();
  const std::unique_ptr<mongoc_uri_t, void (*)(mongoc_uri_t*)> parsed(mongoc_uri_new(uri.c_str()),
                                                                      mongoc_uri_destroy);
  if (!parsed || mongoc_uri_get_database(parsed.get()) == nullptr) {
    throw Error(Code::kInvalidArgument,
                "the location is not mongodb://[USER:PASSWORD@]HOST:PORT[,...]/DATABASE, with "
                "signs such as @ and / in a password percent-encoded");
  }
  database_ = mongoc_uri_get_database(parsed.get());
  for (const mongoc_host_list_t* host = mongoc_uri_get_hosts(parsed.get()); host != nullptr;
       host = host->next) {
    hosts_.append(hosts_.empty() ? "" : ",").append(host->host_and_port);
  }
  // A command that a router leaves unanswered is sent again after the socket's timeout. By then the
  // heartbeats have shown the driver that the router hangs, so it chooses another.
  for (const auto& [option, value] : {std::pair(MONGOC_URI_SERVERSELECTIONTIMEOUTMS, 3000),
                                      std::pair(MONGOC_URI_CONNECTTIMEOUTMS, 3000),
                                      std::pair(MONGOC_URI_HEARTBEATFREQUENCYMS, 2000),
                                      std::pair(MONGOC_URI_SOCKETTIMEOUTMS, 15'000)}) {
    if (!mongoc_uri_has_option(parsed.get(), option)) {
      mongoc_uri_set_option_as_int32(parsed.get(), option, value);
    }
  }
  // The driver reads maxPoolSize=0, which stands for no limit, as if the option were missing.
  const int32_t pool_size =
      mongoc_uri_get_option_as_int32(parsed.get(), MONGOC_URI_MAXPOOLSIZE, 10'000);
  if (pool_size < 2) {
    throw Error(Code::kInvalidArgument,
                "maxPoolSize must be at least 2: one connection for writes, and one for reads");
  }
  max_connections_ = pool_size;
  mongoc_uri_set_option_as_int32(parsed.get(), MONGOC_URI_MAXPOOLSIZE, pool_size);
  pool_.reset(mongoc_client_pool_new(parsed.get()));
  if (!pool_) {
    throw Error(Code::kInvalidArgument,
                fmt::format("the options for MongoDB at {} cannot be used", hosts_));
  }
  mongoc_client_pool_set_error_api(pool_.get(), MONGOC_ERROR_API_VERSION_2);
}

Client::Connection Client::Connect() const {
  owner_.Check();  // A child of fork() would share its parent's sockets.
  mongoc_client_t* const popped = mongoc_client_pool_pop(pool_.get());
  if (popped == nullptr) {
    throw MongoError(Code::kUnavailable,
                     fmt::format("MongoDB at {}: none of the {} connections of maxPoolSize came "
                                 "free within waitQueueTimeoutMS",
                                 hosts_, max_connections_),
                     0, Kind::kTransient);
  }
  return {popped,
          [pool = pool_.get()](mongoc_client_t* client) { mongoc_client_pool_push(pool, client); }};
}

Document Client::Checked(absl::FunctionRef<bool(bson_t*, bson_error_t*)> send) const {
  bson_t received;
  bson_error_t error = {};
  const bool succeeded = send(&received, &error);
  Document reply;
  bson_concat(reply.get(), &received);
  bson_destroy(&received);
  const Element failed_write =
      reply["writeErrors.0"].exists() ? reply["writeErrors.0"] : reply["writeConcernError"];
  if (succeeded && !failed_write.exists()) return reply;

  const int64_t server_code = succeeded ? failed_write["code"].integer() : reply["code"].integer();
  const bool is_lost =
      error.domain == MONGOC_ERROR_STREAM || error.domain == MONGOC_ERROR_SERVER_SELECTION;
  const bool is_transient = is_lost || std::ranges::count(kTransientCodes, server_code) != 0 ||
                            mongoc_error_has_label(reply.get(), "UnknownTransactionCommitResult");
  const Kind kind = mongoc_error_has_label(reply.get(), "TransientTransactionError")
                        ? Kind::kConflict
                    : is_transient ? Kind::kTransient
                                   : Kind::kPermanent;
  Code code = is_transient || kind == Kind::kConflict ? Code::kUnavailable : Code::kIoError;
  if (error.domain == MONGOC_ERROR_CLIENT && error.code == MONGOC_ERROR_CLIENT_AUTHENTICATE) {
    code = Code::kNotPermitted;
  }
  if (server_code == kUnauthorized) code = Code::kNotPermitted;
  if (server_code == kSnapshotTooOld || server_code == kStaleChunkHistory)
    code = Code::kBadSnapshot;
  if (server_code == kTooLargeForCache) code = Code::kLimitExceeded;
  throw MongoError(code,
                   fmt::format("MongoDB at {}: {}", hosts_,
                               succeeded ? failed_write["errmsg"].text() : error.message),
                   server_code, kind);
}

Document Client::RunOnce(const Document& command, const char* database) const {
  const Connection connection = Connect();
  return Checked([&](bson_t* reply, bson_error_t* error) {
    return mongoc_client_command_simple(connection.get(),
                                        database != nullptr ? database : database_.c_str(),
                                        command.get(), nullptr, reply, error);
  });
}

Document Client::Run(const Document& command, const char* database,
                     std::chrono::seconds patience) const {
  for (Backoff backoff;;) {
    try {
      return RunOnce(command, database);
    } catch (const MongoError& error) {
      if (error.kind() == Kind::kPermanent || !backoff.Wait(patience)) throw;
    }
  }
}

Document Client::Write(Document command) const { return Run(ToMajority(std::move(command))); }

void Client::TryToWrite(Document command) const {
  try {
    RunOnce(ToMajority(std::move(command)));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
}

void Client::FindAll(const char* database, std::string_view collection, const Document& filter,
                     absl::FunctionRef<void(const Element&)> visit,
                     std::chrono::seconds patience) const {
  constexpr int kBatch = 1000;
  Document rest;
  for (int count = kBatch; count == kBatch;) {
    const Document reply =
        Run(FromMajority({{"find", collection},
                          {"filter", Document{{"$and", Document::Array(filter, rest)}}},
                          {"sort", Document{{"_id", 1}}},
                          {"limit", kBatch},
                          {"batchSize", kBatch},
                          {"singleBatch", true}}),
            database, patience);
    count = 0;
    reply["cursor.firstBatch"].ForEach([&](const Element& found) {
      visit(found);
      if (++count == kBatch) rest = Document{{"_id", Document{{"$gt", found["_id"]}}}};
    });
  }
}

Document ToMajority(Document write) {
  write.Add("writeConcern", Document{{"w", "majority"}});
  return write;
}

Document FromMajority(Document read) {
  read.Add("readConcern", Document{{"level", "majority"}});
  return read;
}

}  // namespace colonnade::mongo
