#include "support/database_test.h"

#include <utility>

#include "model/path.h"

namespace colonnade::test {
namespace {

constexpr std::string_view kTablePath = "/t";

void CompactTablesBeneath(Database& database, const std::string& parent, Compaction kind) {
  for (const NamespaceEntry& entry : database.List(parent)) {
    const std::string path = JoinPath(parent, entry.name);
    if (entry.is_namespace) {
      CompactTablesBeneath(database, path, kind);
    } else {
      database.OpenTable(path)->Compact(kind);
    }
  }
}

}  // namespace

TestDatabase& DatabaseTest::opened() {
  if (!database_) database_.emplace(GetParam());
  return *database_;
}

void DatabaseTest::Reopen() {
  table_.reset();
  opened().Reopen();
}

void DatabaseTest::Reopen(Options options) {
  table_.reset();
  if (database_) {
    database_->Reopen(std::move(options));
  } else {
    database_.emplace(GetParam(), std::move(options));
  }
}

void DatabaseTest::CreateTable(const Schema& schema) {
  table_ = db().CreateTable(kTablePath, schema);
}

Table& DatabaseTest::table() {
  if (!table_) table_ = db().OpenTable(kTablePath);
  return *table_;
}

void DatabaseTest::Alter(const std::function<void(Schema&)>& edit) {
  Schema schema = table().GetSchema();
  edit(schema);
  table().Alter(schema);
}

std::string DatabaseTest::Read(const ScanSpec& spec, const ReadOptions& options) {
  return Show(Collect(table().Scan(spec, options)));
}

std::string DatabaseTest::ReadTimed(const ScanSpec& spec, const ReadOptions& options) {
  return Show(Collect(table().Scan(spec, options)), Detail::kTimestamps);
}

std::string DatabaseTest::ReadRows(const ScanSpec& spec, const ReadOptions& options) {
  return ShowRows(Collect(table().Scan(spec, options)));
}

void DatabaseTest::AtEveryStage(const std::function<void()>& check) {
  const auto run = [&](const char* stage) {
    SCOPED_TRACE(stage);
    check();
  };
  run("as written");
  CompactTablesBeneath(db(), "/", Compaction::kFlush);
  run("after a flush");
  CompactTablesBeneath(db(), "/", Compaction::kReclaim);
  run("after a compaction");
  Reopen();
  run("after a restart");
}

void PrintTo(const Location& location, std::ostream* out) { *out << location.name; }

}  // namespace colonnade::test
