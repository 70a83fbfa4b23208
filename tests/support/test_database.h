#pragma once

#include <memory>
#include <string>
#include <vector>

#include "colonnade/database.h"
#include "support/manual_clock.h"

namespace colonnade::test {

// Where a test's database lives. To add a place, add a line to the list in test_database.cc.
struct Location {
  // Whatever must exist for Database::Open() to find a database, and the data kept there.
  class Site;

  const char* name;
  std::unique_ptr<Site> (*new_site)();
};

// A directory, a server and, if the tests have one, a cluster.
const std::vector<Location>& EveryLocation();
// A temporary directory.
const Location& LocalLocation();

// A new, empty database that runs on a manual clock, and is removed with this object.
class TestDatabase {
 public:
  // The options are those of whoever holds the data: the library or the server. Without a budget
  // of their own they get a small one, and without a clock, clock().
  explicit TestDatabase(const Location& location = LocalLocation(), Options options = {});
  ~TestDatabase();

  const std::shared_ptr<Database>& get() const { return database_; }
  Database* operator->() const { return database_.get(); }
  ManualClock& clock() { return clock_; }

  // Closes the database, and its server if it has one, and opens the same data again.
  // REQUIRES: the test holds no table, writer, snapshot, scan or copy of get().
  void Reopen();
  void Reopen(Options options);

 private:
  ManualClock clock_;
  Options options_;
  std::unique_ptr<Location::Site> site_;
  std::shared_ptr<Database> database_;
};

}  // namespace colonnade::test
