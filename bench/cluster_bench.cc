// Loads, scans and row reads on a cluster, beside bare libmongoc with the same documents.
// Usage: cluster_bench [ROWS]

#include <fmt/format.h>
#include <mongoc/mongoc.h>

#include <array>

#include "colonnade/database.h"
#include "measure.h"
#include "support/cluster.h"

namespace colonnade::bench {
namespace {

constexpr int kCellsPerRow = 10;
constexpr int kRowsPerTransaction = 256;
constexpr int kRowReads = 1000;

std::string RowKey(int64_t row) {
  return fmt::format("{:016x}", std::hash<std::string>()(std::to_string(row)));
}
std::string Value(int64_t row, int cell) {
  return fmt::format("{:v<100}", RowKey(row * kCellsPerRow + cell));
}

// A sharded, clustered collection with a document for each cell. A load is in transactions, and a
// read is on a snapshot that a majority read has made current. Colonnade does more, so that a
// deposed primary cannot answer.
class Bare {
 public:
  explicit Bare(const std::string& uri)
      : client_(mongoc_client_new(uri.c_str())), database_(uri.substr(uri.rfind('/') + 1)) {
    Run(BCON_NEW("create", "cells", "clusteredIndex", "{", "key", "{", "_id", BCON_INT32(1), "}",
                 "unique", BCON_BOOL(true), "}"));
    Run(BCON_NEW("shardCollection", (database_ + ".cells").c_str(), "key", "{", "_id",
                 BCON_INT32(1), "}"),
        "admin");
    cells_ = mongoc_client_get_collection(client_, database_.c_str(), "cells");
  }
  Bare(const Bare&) = delete;
  Bare& operator=(const Bare&) = delete;
  ~Bare() {
    mongoc_collection_destroy(cells_);
    mongoc_client_destroy(client_);
  }

  void Load(int64_t rows) {
    mongoc_client_session_t* const session = mongoc_client_start_session(client_, nullptr, &error_);
    bson_t* const options = BCON_NEW("ordered", BCON_BOOL(false));
    Check(mongoc_client_session_append(session, options, &error_));
    for (int64_t first = 0; first < rows; first += kRowsPerTransaction) {
      Check(mongoc_client_session_start_transaction(session, nullptr, &error_));
      mongoc_bulk_operation_t* const bulk =
          mongoc_collection_create_bulk_operation_with_opts(cells_, options);
      for (int64_t at = first * kCellsPerRow;
           at < std::min(rows, first + kRowsPerTransaction) * kCellsPerRow; ++at) {
        const std::string id = fmt::format("{}/f/{}", RowKey(at / kCellsPerRow), at % kCellsPerRow);
        const std::string value = Value(at / kCellsPerRow, static_cast<int>(at % kCellsPerRow));
        bson_t* const cell =
            BCON_NEW("_id", id.c_str(), "v",
                     BCON_BIN(BSON_SUBTYPE_BINARY, reinterpret_cast<const uint8_t*>(value.data()),
                              value.size()));
        mongoc_bulk_operation_insert(bulk, cell);
        bson_destroy(cell);
      }
      Check(mongoc_bulk_operation_execute(bulk, nullptr, &error_) != 0 &&
            mongoc_client_session_commit_transaction(session, nullptr, &error_));
      mongoc_bulk_operation_destroy(bulk);
    }
    bson_destroy(options);
    mongoc_client_session_destroy(session);
  }

  int64_t Count(const std::string& prefix) {
    const auto [seconds, increment] = Run(BCON_NEW("find", "clock", "limit", BCON_INT32(1),
                                                   "readConcern", "{", "level", "majority", "}"));
    bson_t* const command = BCON_NEW(
        "find", "cells", "filter", "{", "_id", "{", "$gte", prefix.c_str(), "$lt",
        (prefix + "~").c_str(), "}", "}", "sort", "{", "_id", BCON_INT32(1), "}", "readConcern",
        "{", "level", "snapshot", "atClusterTime", BCON_TIMESTAMP(seconds, increment), "}");
    mongoc_client_session_t* const session = mongoc_client_start_session(client_, nullptr, &error_);
    bson_t* const options = BCON_NEW("serverId", BCON_INT32(1));
    bson_t reply;
    Check(mongoc_client_session_append(session, options, &error_) &&
          mongoc_client_command_with_opts(client_, database_.c_str(), command, nullptr, options,
                                          &reply, &error_));
    mongoc_cursor_t* const cursor =
        mongoc_cursor_new_from_command_reply_with_opts(client_, &reply, options);
    int64_t count = 0;
    for (const bson_t* cell = nullptr; mongoc_cursor_next(cursor, &cell);) ++count;
    Check(!mongoc_cursor_error(cursor, &error_));
    mongoc_cursor_destroy(cursor);
    mongoc_client_session_destroy(session);
    for (bson_t* const document : {command, options}) bson_destroy(document);
    return count;
  }

 private:
  void Check(bool succeeded) const {
    if (!succeeded) throw std::runtime_error(error_.message);
  }

  // Destroys the command, and returns its operation time.
  std::array<uint32_t, 2> Run(bson_t* command, const char* database = nullptr) {
    bson_t reply;
    Check(mongoc_client_command_simple(client_, database != nullptr ? database : database_.c_str(),
                                       command, nullptr, &reply, &error_));
    std::array<uint32_t, 2> time = {};
    if (bson_iter_t field; bson_iter_init_find(&field, &reply, "operationTime")) {
      bson_iter_timestamp(&field, time.data(), &time[1]);
    }
    bson_destroy(&reply);
    bson_destroy(command);
    return time;
  }

  mongoc_client_t* const client_;
  const std::string database_;
  mongoc_collection_t* cells_ = nullptr;
  bson_error_t error_ = {};
};

// Returns the rates of a load, a scan and row reads.
template <class Load, class Count>
std::array<double, 3> Rates(int64_t rows, Load load, Count count) {
  const auto cells = static_cast<double>(rows * kCellsPerRow);
  const auto read_rows = [&] {
    for (int64_t read = 0; read < kRowReads; ++read) {
      Require(count(RowKey(read * 7919 % rows)) == kCellsPerRow, "a whole row");
    }
  };
  return {cells / Seconds(load),
          cells / Seconds([&] { Require(count("") == rows * kCellsPerRow, "every cell"); }),
          kRowReads / Seconds(read_rows)};
}

std::array<double, 3> Round(int64_t rows) {
  // Both are in one database, so that they are on one shard.
  const std::string uri = test::NewClusterDatabase().front();
  const auto table =
      Database::Open(uri)->CreateTable("t", {.families = {{"f", {.max_versions = 1}}}});
  const auto load = [&] {
    const std::unique_ptr<Writer> writer = table->NewWriter();
    for (int64_t row = 0; row < rows; ++row) {
      for (int cell = 0; cell < kCellsPerRow; ++cell) {
        writer->Write({{RowKey(row), "f", std::to_string(cell), Value(row, cell)}});
      }
    }
    writer->Flush();
  };
  const auto ours = Rates(rows, load, [&](const std::string& row) {
    return std::ranges::distance(table->Scan({.row_intervals = {RowInterval::Single(row)}}));
  });
  Bare bare(uri);
  const auto floor = Rates(rows, [&] { bare.Load(rows); }, std::bind_front(&Bare::Count, &bare));
  fmt::print(
      "cells/s loaded {:.0f} (bare {:.0f}), scanned {:.0f} ({:.0f}); rows/s read {:.0f} ({:.0f})\n",
      ours[0], floor[0], ours[1], floor[1], ours[2], floor[2]);
  return {ours[0] / floor[0], ours[1] / floor[1], ours[2] / floor[2]};
}

bool Run(int64_t rows) {
  fmt::print("{} rows of {} cells of 100 bytes\n", fmt::group_digits(rows), kCellsPerRow);
  std::array<std::vector<double>, 3> ratios;
  for (int round = 0; round < 5; ++round) {
    const std::array<double, 3> more = Round(rows);
    for (size_t at = 0; at < more.size(); ++at) ratios[at].push_back(more[at]);
  }
  bool met = ReportAtLeast("load / bare, median", Median(ratios[0]), 0.6);
  met &= ReportAtLeast("scan / bare, median", Median(ratios[1]), 0.6);
  return ReportAtLeast("row reads / bare, median", Median(ratios[2]), 0.6) && met;
}

}  // namespace
}  // namespace colonnade::bench

int main(int argc, char** argv) {
  return colonnade::bench::Run(argc > 1 ? std::stoll(argv[1]) : 20'000) ? 0 : 1;
}
