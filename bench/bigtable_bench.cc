// The six tests of the Bigtable paper, on bare RocksDB, embedded, and through a server.
// Usage: bigtable_bench [ROUNDS]

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>

#include <array>
#include <atomic>
#include <thread>

#include "colonnade/database.h"
#include "engine/memory_budget.h"
#include "engine/rocksdb/compat.h"
#include "measure.h"
#include "rows.h"
#include "support/loopback_server.h"
#include "support/temp_directory.h"

namespace colonnade::bench {
namespace {

constexpr size_t kAmpleMemory = size_t{2} << 30;
constexpr int kReaders = 4;
constexpr std::chrono::milliseconds kReadingTime(400);

// An open store of values by key. Reads are thread-safe.
class Subject {
 public:
  virtual ~Subject() = default;

  virtual void Put(const std::string& key, const std::string& value) = 0;
  // Makes the puts durable.
  virtual void Flush() = 0;
  virtual void Compact() = 0;
  // These return the size of what they have read.
  virtual size_t Get(const std::string& key) = 0;
  virtual size_t Scan() = 0;
};

// With Colonnade's blocks, compression and cache, and a durable batch for each megabyte.
class BareRocksDb final : public Subject {
 public:
  BareRocksDb(const std::string& path, size_t memory) {
    rocksdb::BlockBasedTableOptions blocks;
    blocks.block_size = 16 << 10;
    blocks.block_cache = rocksdb::NewLRUCache(MemoryBudget{memory}.cache());
    blocks.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
    rocksdb::Options options;
    options.create_if_missing = true;
    options.compression = rocksdb::kLZ4Compression;
    options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(blocks));
    std::vector<rocksdb::ColumnFamilyHandle*> handles;
    const rocksdb::Status opened =
        rocks::OpenDb(options, path, {{rocksdb::kDefaultColumnFamilyName, options}},
                      /*read_only=*/false, handles, db_);
    Require(opened.ok() && db_->DestroyColumnFamilyHandle(handles.front()).ok(), "opening RocksDB");
  }

  void Put(const std::string& key, const std::string& value) override {
    batch_.Put(key, value);
    if (batch_.GetDataSize() >= 1 << 20) Flush();
  }
  void Flush() override {
    rocksdb::WriteOptions durable;
    durable.sync = true;
    Require(db_->Write(durable, &batch_).ok(), "writing RocksDB");
    batch_.Clear();
  }
  void Compact() override { db_->CompactRange({}, nullptr, nullptr); }
  size_t Get(const std::string& key) override {
    std::string value;
    db_->Get({}, key, &value);
    return value.size();
  }
  size_t Scan() override {
    size_t bytes = 0;
    const std::unique_ptr<rocksdb::Iterator> entry(db_->NewIterator({}));
    for (entry->SeekToFirst(); entry->Valid(); entry->Next()) bytes += entry->value().size();
    return bytes;
  }

 private:
  std::unique_ptr<rocksdb::DB> db_;
  rocksdb::WriteBatch batch_;
};

class Ours final : public Subject {
 public:
  Ours(const std::string& path, size_t memory, bool is_served) {
    std::shared_ptr<Database> db = Database::Open(path, {.memory_bytes = memory});
    if (is_served) {
      server_.emplace(db);
      db = Database::Open("thrift://" + server_->address());
    }
    table_ = db->TableExists("t")
                 ? db->OpenTable("t")
                 : db->CreateTable("t", {.families = {{"f", {.max_versions = 1}}}});
    writer_ = table_->NewWriter();
  }

  void Put(const std::string& key, const std::string& value) override {
    writer_->Write({{key, "f", "", value}});
  }
  void Flush() override { writer_->Flush(); }
  void Compact() override { table_->Compact(); }
  size_t Get(const std::string& key) override { return table_->Get(key, "f").value().size(); }
  size_t Scan() override {
    size_t bytes = 0;
    for (const CellView& cell : table_->Scan()) bytes += cell.value.size();
    return bytes;
  }

 private:
  std::optional<test::LoopbackServer> server_;
  std::shared_ptr<Table> table_;
  std::unique_ptr<Writer> writer_;
};

enum Kind : uint8_t { kBare, kEmbedded, kServed, kKinds };

std::unique_ptr<Subject> Open(int kind, const std::string& path, size_t memory) {
  if (kind == kBare) return std::make_unique<BareRocksDb>(path, memory);
  return std::make_unique<Ours>(path, memory, kind == kServed);
}

constexpr std::array kTests = {"Sequential writes",        "Random writes",
                               "Sequential reads",         "Random reads",
                               "Random reads from memory", "Scans"};
using Rates = std::array<double, kTests.size()>;

struct Data {
  size_t value_bytes;
  uint64_t rows = std::min<uint64_t>(1'000'000, 200'000'000 / value_bytes);

  double Write(Subject& subject, bool in_order) const {
    std::string value;
    return static_cast<double>(rows) / Seconds([&] {
             for (uint64_t row = 0; row < rows; ++row) {
               MakeValue(row, value_bytes, value);
               subject.Put(KeyOf(in_order ? row : Scrambled(row)), value);
             }
             subject.Flush();
           });
  }

  double Read(Subject& subject, bool in_order) const {
    std::atomic<uint64_t> reads = 0;
    const double seconds = Seconds([&] {
      std::vector<std::jthread> readers;
      for (int reader = 0; reader < kReaders; ++reader) {
        readers.emplace_back([&, first = rows / kReaders * reader](const std::stop_token& stop) {
          uint64_t row = first;
          for (; !stop.stop_requested(); ++row) {
            Require(subject.Get(KeyOf((in_order ? row : Scrambled(row)) % rows)) == value_bytes,
                    "a value");
          }
          reads += row - first;
        });
      }
      std::this_thread::sleep_for(kReadingTime);
    });
    return static_cast<double>(reads) / seconds;
  }

  double Scan(Subject& subject) const {
    return static_cast<double>(rows) /
           Seconds([&] { Require(subject.Scan() == rows * value_bytes, "a scan"); });
  }

  // All reads but those from memory have the least cache, and find their files in the kernel's.
  Rates Run(int kind) const {
    const test::TempDirectory directory;
    const std::string path = directory / "ordered";
    const double random_writes = Write(*Open(kind, directory / "random", kAmpleMemory), false);
    std::unique_ptr<Subject> subject = Open(kind, path, kAmpleMemory);
    const double sequential_writes = Write(*subject, true);
    subject->Compact();
    subject->Scan();
    const double reads_from_memory = Read(*subject, false);
    subject.reset();
    subject = Open(kind, path, kMinMemoryBytes);
    return {sequential_writes,     random_writes,     Read(*subject, true),
            Read(*subject, false), reads_from_memory, Scan(*subject)};
  }
};

int Main(int rounds) {
  fmt::print(
      "| Test | Value, bytes | RocksDB, values/s | Embedded / RocksDB | Server / RocksDB "
      "|\n|---|---|---|---|---|\n");
  double least = 1e9;
  for (const size_t value_bytes : {10, 100, 1000, 10'000}) {
    std::array<std::array<std::vector<double>, kKinds>, kTests.size()> figures;
    for (int round = 0; round < rounds; ++round) {
      std::array<Rates, kKinds> rates;
      for (int kind = 0; kind < kKinds; ++kind) {
        rates[kind] = Data{value_bytes}.Run(kind);
        for (size_t test = 0; test < kTests.size(); ++test) {
          figures[test][kind].push_back(rates[kind][test] /
                                        (kind == kBare ? 1 : rates[kBare][test]));
        }
      }
    }
    for (size_t test = 0; test < kTests.size(); ++test) {
      const auto& [bare, embedded, served] = figures[test];
      fmt::print("| {} | {} | {} | {} | {} |\n", kTests[test], value_bytes,
                 fmt::group_digits(static_cast<int64_t>(Median(bare))), WithSpread(embedded),
                 WithSpread(served));
      least = std::min(least, Median(embedded));
    }
    std::fflush(stdout);
  }
  return ReportAtLeast("least embedded / RocksDB", least, 0.7) ? 0 : 1;
}

}  // namespace
}  // namespace colonnade::bench

int main(int argc, char** argv) {
  return colonnade::bench::Main(argc > 1 ? std::stoi(argv[1]) : 3);
}
