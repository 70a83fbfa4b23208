#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "api/listing.h"
#include "api/running_query.h"
#include "hql/syntax.h"

namespace colonnade::hql {

// What one statement runs with.
struct Execution {
  Database& database;
  SessionOptions& session;
  const ExecuteOptions& options;
  std::string_view text;
  // The session's. Unless it is null, it is also `database`.
  std::shared_ptr<Transaction>& transaction;

  std::string TablePath(std::string_view name) const;
  std::shared_ptr<Table> OpenTable(std::string_view name) const;
  std::shared_ptr<RunningQuery> Track() const;
};

// Adds up what a statement writes, and reports it now and then.
class ProgressMeter {
 public:
  explicit ProgressMeter(const ExecuteOptions& options) : report_(options.on_progress) {}

  void Add(const CellView& cell);

  Progress progress;

 private:
  const std::function<void(const Progress&)>& report_;
};

// Returns a result that is only text.
Result Lines(std::vector<std::string> lines);

// Gathers the result of SHOW or its like, which has each of its rows also as a line of text.
class Report {
 public:
  explicit Report(std::vector<ResultColumn> columns) : rows_(std::move(columns)) {}

  // REQUIRES: the row has a value of the right type for each column.
  void Add(std::string line, std::initializer_list<Datum> row);
  Result Finish() &&;

 private:
  Listing rows_;
  std::vector<std::string> lines_;
};

Result Run(const CreateNamespace& statement, const Execution& run);
Result Run(const DropNamespace& statement, const Execution& run);
Result Run(const Use& statement, const Execution& run);
Result Run(const ShowListing& statement, const Execution& run);
Result Run(const ExistsTable& statement, const Execution& run);

Result Run(const CreateTable& statement, const Execution& run);
Result Run(const AlterTable& statement, const Execution& run);
Result Run(const RenameTable& statement, const Execution& run);
Result Run(const DropTable& statement, const Execution& run);
Result Run(const DescribeTable& statement, const Execution& run);
Result Run(const ShowCreateTable& statement, const Execution& run);
Result Run(const Compact& statement, const Execution& run);

Result Run(const CreateIndex& statement, const Execution& run);
Result Run(const DropIndex& statement, const Execution& run);
Result Run(const ShowIndices& statement, const Execution& run);
Result Run(const VerifyIndices& statement, const Execution& run);
Result Run(const RebuildIndices& statement, const Execution& run);

Result Run(const Mutate& statement, const Execution& run);
Result Run(const LoadData& statement, const Execution& run);
Result Run(const Select& statement, const Execution& run);

Result Run(const Begin& statement, const Execution& run);
Result Run(const Commit& statement, const Execution& run);
Result Run(const Rollback& statement, const Execution& run);

Result Run(const Help& statement, const Execution& run);
Result Run(const Status& statement, const Execution& run);
Result Run(const SetReadOnly& statement, const Execution& run);
Result Run(const ShowQueries& statement, const Execution& run);
Result Run(const KillQuery& statement, const Execution& run);
Result Run(const ShowServers& statement, const Execution& run);
Result Run(const StopServer& statement, const Execution& run);
Result Run(const DoNothing& statement, const Execution& run);

}  // namespace colonnade::hql
