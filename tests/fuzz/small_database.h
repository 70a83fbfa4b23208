#pragma once

#include "colonnade/hql.h"
#include "support/temp_directory.h"

namespace colonnade::test {

// Something for fuzzed queries to read.
struct SmallDatabase {
  SmallDatabase() {
    session.Execute("CREATE TABLE t (a, b MAX_VERSIONS 1, n COUNTER, INDEX a, QUALIFIER INDEX a)");
    session.Execute("CREATE INDEX i ON t (b) ORDER BY n DESC INCLUDE (a)");
    session.Execute("CREATE SUFFIX INDEX s ON t (a)");
    session.Execute(
        "INSERT INTO t VALUES ('1', 'a', 'x'), ('1', 'a:q', '2.5'), ('1', 'b', 'y'), ('1', 'n', "
        "'3'), ('2', 'a', '-1e3'), ('2', 'b', 'y'), ('3', 'b', '1')");
  }

  const TempDirectory directory;
  const std::shared_ptr<Database> database =
      Database::Open(directory.path(), {.memory_bytes = kMinMemoryBytes, .sweep_interval = {}});
  hql::Session session{database, {.files = FileAccess::None()}};
};

}  // namespace colonnade::test
