#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "colonnade/database.h"

namespace colonnade {

// A transaction that leaves the calls of Database to another object, unless a subclass takes them.
class ForwardingTransaction : public Transaction {
 public:
  explicit ForwardingTransaction(std::shared_ptr<Database> database) : to_(std::move(database)) {}

  std::shared_ptr<Transaction> Begin() final {
    throw Error(Code::kInvalidOperation, "a transaction is open already, and they do not nest");
  }

  void CreateNamespace(std::string_view path) override { to_->CreateNamespace(path); }
  void DropNamespace(std::string_view path) override { to_->DropNamespace(path); }
  bool NamespaceExists(std::string_view path) override { return to_->NamespaceExists(path); }
  std::vector<NamespaceEntry> List(std::string_view path) override { return to_->List(path); }
  std::shared_ptr<Table> CreateTable(std::string_view path, const Schema& schema) override {
    return to_->CreateTable(path, schema);
  }
  std::shared_ptr<Table> OpenTable(std::string_view path) override { return to_->OpenTable(path); }
  void DropTable(std::string_view path) override { to_->DropTable(path); }
  void RenameTable(std::string_view path, std::string_view new_path) override {
    to_->RenameTable(path, new_path);
  }
  bool TableExists(std::string_view path) override { return to_->TableExists(path); }
  std::shared_ptr<const Snapshot> TakeSnapshot() override { return to_->TakeSnapshot(); }
  void SetReadOnly(bool read_only) override { to_->SetReadOnly(read_only); }
  BackupInfo Backup(const std::string& directory, const BackupOptions& options) override {
    return to_->Backup(directory, options);
  }
  FileReport VerifyFiles(std::stop_token stop) override { return to_->VerifyFiles(stop); }
  std::unique_ptr<TrackedQuery> TrackQuery(std::string text, std::string owner) override {
    return to_->TrackQuery(std::move(text), std::move(owner));
  }
  std::vector<QueryStatus> Queries() override { return to_->Queries(); }
  void KillQuery(int64_t id) override { to_->KillQuery(id); }
  Stream<ServerStatus> Servers() override { return to_->Servers(); }
  Health CheckHealth() override { return to_->CheckHealth(); }
  SqlServer* sql_server() override { return to_->sql_server(); }
  std::shared_ptr<const void> identity() const override { return to_->identity(); }

 private:
  const std::shared_ptr<Database> to_;
};

// Returns the error for a call on a transaction that has ended.
inline Error TransactionHasEnded() {
  return {Code::kInvalidOperation, "the transaction has ended: begin another"};
}

}  // namespace colonnade
