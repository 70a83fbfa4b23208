#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "colonnade/activity.h"
#include "colonnade/backup.h"
#include "colonnade/error.h"
#include "colonnade/options.h"
#include "colonnade/schema.h"
#include "colonnade/stream.h"
#include "colonnade/table.h"

#pragma GCC visibility push(default)

namespace colonnade {

// Returns the library's version, such as "1.2.3".
std::string_view Version();

struct NamespaceEntry {
  std::string name = {};
  bool is_namespace = false;

  bool operator==(const NamespaceEntry&) const = default;
};

class SqlServer;
class Transaction;

// A tree of namespaces that hold tables. Paths start at the root, with or without a leading "/".
// A new database has the empty namespaces /sys and /tmp, which cannot be dropped.
//
//   auto db = Database::Open("data");
//   auto pages = db->CreateTable("pages", {.families = {{"title"}, {"views", {.counter = true}}}});
//   pages->Write({{"/home", "title", "", "Welcome"}, {"/home", "views", "", "+1"}});
//   for (const CellView& cell : pages->Scan()) std::cout << cell.value << '\n';
//
// Thread-safe. Every failure is an Error. The database closes when the last reference to it, or
// to one of its tables, writers, snapshots or scans, is gone. All of these belong to the process
// that opened it: in a child of fork() they throw kInvalidOperation, and do no harm when destroyed.
class Database {
 public:
  // `location` is a directory, which is created if need be, "thrift://HOST:PORT", or
  // "mongodb://HOST:PORT/DATABASE". A directory that is open elsewhere (kInUse), or a place that
  // holds something else (kNotADatabase), is left as it was.
  static std::shared_ptr<Database> Open(const std::string& location, const Options& options = {});

  virtual ~Database() = default;

  // The parent must exist (kNamespaceNotFound), and the name must be free (kNamespaceExists, or
  // kNameInUse if a table has it).
  virtual void CreateNamespace(std::string_view path) = 0;
  // Throws kNamespaceNotFound, kNamespaceNotEmpty, or kBadNamespace for a table.
  virtual void DropNamespace(std::string_view path) = 0;
  // Returns false for a table too.
  virtual bool NamespaceExists(std::string_view path) = 0;
  // Returns a namespace's children in byte order.
  virtual std::vector<NamespaceEntry> List(std::string_view path = "/") = 0;

  // The name must be free (kTableExists, or kNameInUse if a namespace has it).
  virtual std::shared_ptr<Table> CreateTable(std::string_view path, const Schema& schema) = 0;
  // Throws kTableNotFound.
  virtual std::shared_ptr<Table> OpenTable(std::string_view path) = 0;
  // Drops a table with its cells and indexes. Throws kTableNotFound, or kInvalidOperation while it
  // has `deletion_protection`.
  virtual void DropTable(std::string_view path) = 0;
  // Renames a table, or moves it to another namespace. Throws kTableNotFound, or kNameInUse unless
  // the new name is free.
  virtual void RenameTable(std::string_view path, std::string_view new_path) = 0;
  // Returns false for a namespace too.
  virtual bool TableExists(std::string_view path) = 0;

  // Returns the whole database as it is now, for reads that must agree with each other.
  virtual std::shared_ptr<const Snapshot> TakeSnapshot() = 0;

  // Starts a transaction, on a snapshot of this moment. Within one it is kInvalidOperation.
  virtual std::shared_ptr<Transaction> Begin() = 0;
  // Calls `body` with a new transaction, commits that, and returns what `body` has returned. After
  // a conflict it does all that again, for up to a minute, so `body` should have no other effect.
  template <class Body>
  auto Transact(Body body) {
    using Result = std::invoke_result_t<Body&, const std::shared_ptr<Transaction>&>;
    if constexpr (std::is_void_v<Result>) {
      RetryConflicts(std::ref(body));
    } else {
      std::optional<Result> result;
      RetryConflicts([&](const std::shared_ptr<Transaction>& it) { result.emplace(body(it)); });
      return *std::move(result);
    }
  }

  // While set, writes of cells throw kReadOnly. It outlasts a restart.
  virtual void SetReadOnly(bool read_only) = 0;

  // Adds the database, as it is at one moment, to a directory of backups while reads and writes go
  // on. A server's directory is beneath its --file-root. On a cluster it is kNotImplemented,
  // since MongoDB's own tools do that.
  virtual BackupInfo Backup(const std::string& directory, const BackupOptions& options = {}) = 0;
  // Reads every table file against its checksums. On a cluster it is kNotImplemented.
  virtual FileReport VerifyFiles(std::stop_token stop = {}) = 0;

  // Lists a piece of work under `text`. HQL statements and a server's scanners list themselves. A
  // server ignores the `owner` that a client gives, and with grants puts the client's identity
  // there.
  virtual std::unique_ptr<TrackedQuery> TrackQuery(std::string text, std::string owner = {}) = 0;
  // Returns the tracked queries, server by server, oldest first.
  virtual std::vector<QueryStatus> Queries() = 0;
  // Requests a query's stop, and does not wait for it. Throws kQueryNotFound.
  virtual void KillQuery(int64_t id) = 0;

  // Yields one row for each server, this one first. An embedded database counts as one.
  virtual Stream<ServerStatus> Servers() = 0;
  // Returns the health of the server that has the database open, which any grant allows. Storage
  // that fails is critical, and only a server that cannot be asked throws.
  virtual Health CheckHealth();

  // For the library's own SQL: the server that runs statements, or null if this process does.
  virtual SqlServer* sql_server() { return nullptr; }
  // For the library's own use: an object that stands for this database and for its transactions.
  virtual std::shared_ptr<const void> identity() const = 0;

 private:
  void RetryConflicts(const std::function<void(const std::shared_ptr<Transaction>&)>& body);
};

// The database as one serializable transaction sees it (docs/transactions.md). The tables that it
// opens, and any hql::Session or object store on it, read one snapshot with the transaction's own
// writes on top. Nobody else sees those before Commit(). It locks nothing until then, and is rolled
// back if it is destroyed. Changes of schema are no part of it, and commit by themselves.
//
//   db->Transact([](const std::shared_ptr<Transaction>& transaction) {
//     const auto accounts = transaction->OpenTable("accounts");
//     const std::string balance = accounts->Get("ada", "balance").value();
//     accounts->Write({{"ada", "balance", "", "0"}, {"bo", "gifts", "ada", balance}});
//   });
//
// A call that fails has written nothing, and the transaction goes on. Only past its limits of size
// and age (kLimitExceeded) does it lose its writes, and then every later call fails too.
class Transaction : public Database {
 public:
  // Makes all of its writes durable and visible at one moment, or throws and makes none. It is
  // kConflict if anyone has meanwhile written what the transaction has read, unless that has only
  // read. After kCommitUnknown either may have happened. In each case the transaction has ended.
  virtual void Commit() = 0;
  // Ends it and drops its writes, unless it has ended already.
  virtual void Rollback() = 0;
  // Whether Commit() or Rollback() has been called. Reads and writes are then kInvalidOperation,
  // though those that are under way go on.
  virtual bool has_ended() const = 0;
};

}  // namespace colonnade

#pragma GCC visibility pop
