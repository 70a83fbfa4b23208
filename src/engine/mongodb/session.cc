#include "engine/mongodb/session.h"

#include <fmt/core.h>

namespace colonnade::mongo {

Session::Session(const Client& client, Slots& slots)
    : client_(client), slots_(slots), connection_(client.Connect()) {
  client_.Checked([this](bson_t* reply, bson_error_t* error) {
    bson_init(reply);
    session_.reset(mongoc_client_start_session(connection_.get(), nullptr, error));
    return session_ && mongoc_client_session_append(session_.get(), options_.get(), error);
  });
}

Session::~Session() {
  Abort();
  for (const auto& [range, slot] : own_slots_) slots_.Remove(slot);
}

uint64_t Session::Begin(const std::string& range) {
  Abort();
  Slot& slot = own_slots_[range];
  if (!slots_.MayBeInForce(slot)) slot = slots_.Create(range);
  const std::unique_ptr<mongoc_transaction_opt_t, void (*)(mongoc_transaction_opt_t*)> options(
      mongoc_transaction_opts_new(), mongoc_transaction_opts_destroy);
  const std::unique_ptr<mongoc_read_concern_t, void (*)(mongoc_read_concern_t*)> read(
      mongoc_read_concern_new(), mongoc_read_concern_destroy);
  const std::unique_ptr<mongoc_write_concern_t, void (*)(mongoc_write_concern_t*)> write(
      mongoc_write_concern_new(), mongoc_write_concern_destroy);
  const std::unique_ptr<mongoc_read_prefs_t, void (*)(mongoc_read_prefs_t*)> primary(
      mongoc_read_prefs_new(MONGOC_READ_PRIMARY), mongoc_read_prefs_destroy);
  mongoc_read_concern_set_level(read.get(), MONGOC_READ_CONCERN_LEVEL_SNAPSHOT);
  mongoc_write_concern_set_w(write.get(), MONGOC_WRITE_CONCERN_W_MAJORITY);
  mongoc_transaction_opts_set_read_concern(options.get(), read.get());
  mongoc_transaction_opts_set_write_concern(options.get(), write.get());
  mongoc_transaction_opts_set_read_prefs(options.get(), primary.get());
  client_.Checked([&](bson_t* reply, bson_error_t* error) {
    bson_init(reply);
    return mongoc_client_session_start_transaction(session_.get(), options.get(), error);
  });
  if (Run(slot.Touch())["n"].integer() == 1) return slot.revision;
  slot = {};
  throw MongoError(Code::kUnavailable, "changes of the schema keep interrupting the write", 0,
                   MongoError::Kind::kConflict);
}

Document Session::Run(const Document& command) {
  return client_.Checked([&](bson_t* reply, bson_error_t* error) {
    return mongoc_client_command_with_opts(connection_.get(), client_.database().c_str(),
                                           command.get(), nullptr, options_.get(), reply, error);
  });
}

// MongoDB remembers a transaction's outcome, so asking again, through any router, applies nothing
// twice.
void Session::Commit() {
  for (Backoff backoff;;) {
    try {
      client_.Checked([this](bson_t* reply, bson_error_t* error) {
        return mongoc_client_session_commit_transaction(session_.get(), reply, error);
      });
      return;
    } catch (const MongoError& error) {
      if (error.kind() == MongoError::Kind::kConflict || error.code() == Code::kLimitExceeded) {
        throw;
      }
      if (error.kind() == MongoError::Kind::kTransient && backoff.Wait()) continue;
      throw Error(Code::kCommitUnknown,
                  fmt::format("the write may or may not have been applied: {}", error.detail()));
    }
  }
}

void Session::Abort() {
  if (mongoc_client_session_in_transaction(session_.get())) {
    mongoc_client_session_abort_transaction(session_.get(), nullptr);
  }
}

SessionPool::Ticket::Ticket(SessionPool& pool) : pool_(pool) {
  std::unique_lock lock(pool_.mutex_);
  pool_.ticket_freed_.wait(lock, [this] { return pool_.free_tickets_ != 0; });
  --pool_.free_tickets_;
  if (pool_.idle_.empty()) return;
  session_ = std::move(pool_.idle_.back());
  pool_.idle_.pop_back();
}

SessionPool::Ticket::~Ticket() {
  if (!is_kept_) session_.reset();
  const std::lock_guard lock(pool_.mutex_);
  if (session_) pool_.idle_.push_back(std::move(session_));
  ++pool_.free_tickets_;
  pool_.ticket_freed_.notify_one();
}

Session& SessionPool::Ticket::session() {
  if (!session_) session_ = std::make_unique<Session>(pool_.client_, pool_.slots_);
  return *session_;
}

void SessionPool::Ticket::Keep() {
  if (session_) session_->Abort();
  is_kept_ = true;
}

}  // namespace colonnade::mongo
