// Usage: store_writer DATABASE ROUND close|kill [BACKUPS]
//
// Adds the rows of a round (interchange.h) to a database in every way that leaves files: ingested,
// flushed, compacted and only logged. It then adds a backup if asked, and closes the database or
// kills itself. Round 0 creates the table.

#include <csignal>
#include <string_view>
#include <vector>

#include "colonnade/cell_batch.h"
#include "colonnade/database.h"
#include "format/interchange.h"

namespace colonnade::test {
namespace {

Schema SchemaWithEveryOption() {
  Schema schema;
  for (const char* family : kFamilies) schema.families.push_back({family, {}, family});
  // The compressors have the names that schemas give them.
  schema.groups = {{"lz4"},
                   {"none", {.compressor = "none", .bloom_filter = "none"}},
                   {"snappy", {.compressor = "snappy", .bloom_filter = "rows+cols"}},
                   {"zlib", {.block_size = 1024, .compressor = "zlib"}},
                   {"zstd", {.compressor = "bmz"}}};
  return schema;
}

void WriteRows(Table& table, int begin, int end) {
  CellBatch cells;
  for (int number = begin; number < end; ++number) {
    for (const char* family : kFamilies) {
      cells.push_back({RowOf(number), family, "", ValueOf(number)});
    }
  }
  table.Write(cells);
}

void WriteRound(Database& database, int round) {
  const auto table =
      round == 0 ? database.CreateTable("t", SchemaWithEveryOption()) : database.OpenTable("t");
  const int first = round * kRowsPerRound;
  const int end = first + kRowsPerRound;
  WriteRows(*table, first, first + 1000);
  table->Compact();  // This rewrites the files of earlier rounds too.
  WriteRows(*table, first + 1000, first + 1010);
  table->Compact(Compaction::kFlush);
  WriteRows(*table, first + 1010, end - 10);  // So many are ingested.
  // A dropped table leaves a range tombstone.
  database.CreateTable("dropped", {.families = {{"f"}}})->Write({{"r", "f", "", "v"}});
  database.DropTable("dropped");
  WriteRows(*table, end - 10, end);
  if (round != 0) table->Write({DeleteRow(RowOf(first - kRowsPerRound))});
}

}  // namespace
}  // namespace colonnade::test

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() != 3 && arguments.size() != 4) {
    fmt::print(stderr, "Usage: store_writer DATABASE ROUND close|kill [BACKUPS]\n");
    return 2;
  }
  const auto database = colonnade::Database::Open(arguments[0], {.bulk_commit_bytes = 64 << 10});
  colonnade::test::WriteRound(*database, std::stoi(arguments[1]));
  if (arguments.size() == 4) database->Backup(arguments[3]);
  if (arguments[2] == "kill") std::raise(SIGKILL);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
