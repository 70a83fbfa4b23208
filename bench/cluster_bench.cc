// Loads, reads, concurrent writes and deletes on a cluster, beside bare libmongoc and each other.
// Usage: cluster_bench [ROWS [ROUNDS]]

#include <fmt/format.h>
#include <mongoc/mongoc.h>

#include <array>
#include <map>
#include <thread>

#include "colonnade/database.h"
#include "colonnade/hql.h"
#include "measure.h"
#include "support/cluster.h"

namespace colonnade::bench {
namespace {

constexpr int kCellsPerRow = 10;
constexpr int kRowsPerTransaction = 256;
constexpr int kRowReads = 500;
constexpr int kWriters = 16;
constexpr int kWritesPerWriter = 100;
constexpr int kRowsPerQuery = 100;
constexpr int kQueries = 10;
// A table that has so many rows is not spread over the shards by a load.
constexpr int kFirstRows = 1000;

std::string RowKey(int64_t row) {
  return fmt::format("{:016x}", std::hash<std::string>()(std::to_string(row)));
}
std::string Value(int64_t row, int cell) {
  return fmt::format("{:v<100}", RowKey(row * kCellsPerRow + cell));
}

// Puts a new database on the shard that has three members.
void PlaceDatabase(const std::string& uri) {
  mongoc_client_t* const client = mongoc_client_new(uri.c_str());
  bson_t* const command =
      BCON_NEW("enableSharding", uri.substr(uri.rfind('/') + 1).c_str(), "primaryShard", "a");
  bson_error_t error = {};
  const bool is_placed =
      mongoc_client_command_simple(client, "admin", command, nullptr, nullptr, &error);
  bson_destroy(command);
  mongoc_client_destroy(client);
  if (!is_placed) throw std::runtime_error(error.message);
}

// A sharded, clustered collection with a document for each cell. A load is in transactions, and a
// read is on a snapshot that a majority read has made current. Colonnade does more, so that a
// deposed primary cannot answer.
class Bare {
 public:
  explicit Bare(const std::string& uri)
      : client_(mongoc_client_new(uri.c_str())), database_(uri.substr(uri.rfind('/') + 1)) {
    PlaceDatabase(uri);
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

  // Inserts the rows from `begin` up to `rows`.
  void Load(int64_t begin, int64_t rows) {
    mongoc_client_session_t* const session = mongoc_client_start_session(client_, nullptr, &error_);
    bson_t* const options = BCON_NEW("ordered", BCON_BOOL(false));
    Check(mongoc_client_session_append(session, options, &error_));
    for (int64_t first = begin; first < rows; first += kRowsPerTransaction) {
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

// The rates of one round, by name.
using Rates = std::map<std::string_view, double>;

// A table with ten columns, which is typed or of families.
class Ours {
 public:
  Ours(const std::shared_ptr<Database>& db, const std::string& name, bool is_typed)
      : session_(db), name_(name) {
    std::string columns;
    for (int cell = 0; cell < kCellsPerRow; ++cell) {
      families_.push_back(fmt::format("c{}", cell));
      columns += fmt::format(is_typed ? fmt::runtime(", {} TEXT") : fmt::runtime(", {}"),
                             families_.back());
    }
    session_.Execute(
        is_typed ? fmt::format("CREATE TABLE {} (id TEXT PRIMARY KEY{})", name, columns)
                 : fmt::format("CREATE TABLE {} ({}) MAX_VERSIONS 1", name, columns.substr(2)));
    table_ = db->OpenTable(name);
  }

  // The first column has one value in every so many rows.
  template <class To>
  void WriteRow(To& to, int64_t row, int64_t rows_per_value = 1) const {
    const std::string key = RowKey(row);
    std::array<std::string, kCellsPerRow> values;
    std::array<CellView, kCellsPerRow> cells;
    for (int cell = 0; cell < kCellsPerRow; ++cell) {
      values[cell] = Value(cell == 0 ? row / rows_per_value : row, cell);
      cells[cell] = {key, families_[cell], "", values[cell]};
    }
    to.Write(std::span<const CellView>(cells));
  }

  void Load(int64_t begin, int64_t end) {
    const std::unique_ptr<Writer> writer = table_->NewWriter();
    for (int64_t row = begin; row < end; ++row) WriteRow(*writer, row, kRowsPerQuery);
    writer->Flush();
  }

  int64_t Count(const std::string& row) {
    return std::ranges::count_if(table_->Scan({.row_intervals = {RowInterval::Single(row)}}),
                                 [](const CellView& cell) { return cell.family != "id"; });
  }

  // Returns the rows a second that so many threads write, each one row at a time.
  double WriteSingleRows(int64_t begin, int writers) {
    return writers * kWritesPerWriter / Seconds([&] {
             std::vector<std::jthread> threads;
             for (int64_t first = begin; std::ssize(threads) < writers; first += kWritesPerWriter) {
               threads.emplace_back([this, first] {
                 for (int at = 0; at < kWritesPerWriter; ++at) WriteRow(*table_, first + at);
               });
             }
           });
  }

  // Returns the rows a second that queries of an index give.
  double QueryByIndex() {
    table_->CreateIndex({"by_first", {{{"c0"}}}});
    const double seconds = Seconds([this] {
      for (int query = 0; query < kQueries; ++query) {
        hql::Result result = session_.Execute(
            fmt::format("SELECT * FROM {} WHERE c0 = '{}'", name_, Value(query, 0)));
        size_t rows = 0;
        for (const RowBatch& batch : result.rows.value().batches) rows += batch.size;
        Require(rows == kRowsPerQuery, "the rows of a value");
      }
    });
    table_->DropIndex("by_first");
    return kQueries * kRowsPerQuery / seconds;
  }

  // Returns how many rows it has deleted.
  int64_t DeleteAll() {
    return session_.Execute(fmt::format("DELETE FROM {} IN BATCHES", name_)).changed_rows.value();
  }

 private:
  hql::Session session_;
  const std::string name_;
  std::vector<std::string> families_;
  std::shared_ptr<Table> table_;
};

// Returns the rows a second of a load, a scan and reads of single rows.
template <class Store>
std::array<double, 3> LoadAndRead(Store& store, int64_t rows) {
  store.Load(0, kFirstRows);
  const int64_t all = kFirstRows + rows;
  const double load = Seconds([&] { store.Load(kFirstRows, all); });
  const double scan =
      Seconds([&] { Require(store.Count("") == all * kCellsPerRow, "every cell"); });
  const double reads = Seconds([&] {
    for (int64_t read = 0; read < kRowReads; ++read)
      Require(store.Count(RowKey(read * 7919 % all)) == kCellsPerRow, "a whole row");
  });
  return {static_cast<double>(rows) / load, static_cast<double>(all) / scan, kRowReads / reads};
}

Rates Round(int64_t rows) {
  const std::string uri = test::NewClusterDatabase().front();
  Bare bare(test::NewClusterDatabase().front());
  PlaceDatabase(uri);
  const std::shared_ptr<Database> db = Database::Open(uri);
  Ours typed(db, "typed", /*is_typed=*/true);
  Ours families(db, "families", /*is_typed=*/false);
  Rates rates;
  std::tie(rates["load"], rates["scan"], rates["get"]) = std::tuple_cat(LoadAndRead(typed, rows));
  std::tie(rates["bare load"], rates["bare scan"], rates["bare get"]) =
      std::tuple_cat(LoadAndRead(bare, rows));
  families.Load(0, kFirstRows);
  rates["load of families"] =
      static_cast<double>(rows) / Seconds([&] { families.Load(kFirstRows, kFirstRows + rows); });
  rates["by index"] = typed.QueryByIndex();
  int64_t all = kFirstRows + rows;
  rates["one writer"] = typed.WriteSingleRows(all, 1);
  all += kWritesPerWriter;
  rates["16 writers"] = typed.WriteSingleRows(all, kWriters);
  all += int64_t{kWriters} * kWritesPerWriter;
  rates["delete"] = static_cast<double>(all) /
                    Seconds([&] { Require(typed.DeleteAll() == all, "every row deleted"); });
  for (const auto& [name, rate] : rates) fmt::print("{} {:.0f}; ", name, rate);
  fmt::print("rows/s\n");
  return rates;
}

bool Run(int64_t rows, int rounds) {
  struct Target {
    std::string_view rate;
    std::string_view over;
    double least;
  };
  constexpr Target kTargets[] = {
      {"load", "bare load", 2.5},      {"load of families", "bare load", 0.6},
      {"scan", "bare scan", 0.6},      {"get", "bare get", 0.6},
      {"16 writers", "one writer", 5}, {"by index", "get", 5},
      {"delete", "load", 0.5}};
  fmt::print("{} rows of {} cells of 100 bytes\n", fmt::group_digits(rows), kCellsPerRow);
  std::vector<Rates> all;
  while (std::ssize(all) < rounds) all.push_back(Round(rows));
  bool met = true;
  for (const auto& [rate, over, least] : kTargets) {
    std::vector<double> ratios;
    ratios.reserve(all.size());
    for (const Rates& rates : all) ratios.push_back(rates.at(rate) / rates.at(over));
    met &= ReportAtLeast(fmt::format("{} / {}", rate, over), Median(ratios), least);
  }
  return met;
}

}  // namespace
}  // namespace colonnade::bench

int main(int argc, char** argv) {
  return colonnade::bench::Run(argc > 1 ? std::stoll(argv[1]) : 10'000,
                               argc > 2 ? std::stoi(argv[2]) : 5)
             ? 0
             : 1;
}
