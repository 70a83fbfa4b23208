// Bigtable's port beside Google's emulator, through one gRPC client. Colonnade syncs every write,
// and the emulator keeps its tables in memory.
//
//   emulator_bench COLONNADE EMULATOR
#include <absl/synchronization/mutex.h>
#include <fmt/core.h>
#include <grpcpp/create_channel.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <functional>
#include <future>
#include <random>
#include <string>
#include <vector>

#include "bigtable_admin.grpc.pb.h"
#include "bigtable_data.grpc.pb.h"
#include "measure.h"
#include "net/socket.h"
#include "support/temp_directory.h"

namespace colonnade::bench {
namespace {

namespace v2 = google::bigtable::v2;
namespace admin = google::bigtable::admin::v2;

constexpr int kRounds = 5;
constexpr int kRows = 100'000;
constexpr int kColumns = 4;
constexpr size_t kValueBytes = 100;
constexpr int kRowsOfSmallBatch = 1000;
constexpr int kRowsOfFullBatch = 100'000 / kColumns;  // A request takes no more mutations.
constexpr int kLoaders = 4;
constexpr int kCallers = 16;
constexpr int kSmallCalls = 16'000;

void Check(const grpc::Status& status) { Require(status.ok(), status.error_message()); }

std::string FreeAddress() { return net::Socket::Listen("127.0.0.1:0").LocalAddress(); }

// Rows are written in no order of their keys.
std::string KeyOf(int row) { return fmt::format("user{:010}", row * 2'654'435'761U); }

// Calls `work(0)` to `work(count - 1)` from some threads, and returns the calls per second.
double Rate(int threads, int count, const std::function<void(int)>& work) {
  std::atomic<int> next = 0;
  return count / Seconds([&] {
           std::vector<std::future<void>> callers;
           for (int thread = 0; thread < threads; ++thread) {
             callers.push_back(std::async(std::launch::async, [&] {
               for (int at = next++; at < count; at = next++) work(at);
             }));
           }
           for (std::future<void>& caller : callers) caller.get();
         });
}

// A program that runs for as long as this object lives.
class Process {
 public:
  explicit Process(std::vector<std::string> command) {
    std::vector<char*> words;
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    Require(posix_spawn(&id_, words[0], nullptr, nullptr, words.data(), environ) == 0,
            command[0] + " does not start");
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    kill(id_, SIGTERM);
    waitpid(id_, nullptr, 0);
  }

 private:
  pid_t id_ = 0;
};

// The client of one server. Each of its workloads returns rows per second.
class Client {
 public:
  explicit Client(const std::string& address)
      : channel_(grpc::CreateChannel(address, grpc::InsecureChannelCredentials())),
        data_(v2::Bigtable::NewStub(channel_)),
        admin_(admin::BigtableTableAdmin::NewStub(channel_)) {
    Require(channel_->WaitForConnected(std::chrono::system_clock::now() + std::chrono::minutes(1)),
            "nothing answers at " + address);
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run has the same data.
    while (letters_.size() < size_t{1} << 20) letters_ += static_cast<char>('a' + random() % 26);
  }

  // Fills a new table, in place of the last.
  double WriteInBulk(int batch_rows) {
    ReplaceTable();
    // To make up the rows is no work of either server, so it is not timed. To serialize them is.
    std::vector<v2::MutateRowsRequest> requests(kRows / batch_rows);
    for (int row = 0; row < kRows; ++row) Fill(row, *requests[row / batch_rows].add_entries());
    for (v2::MutateRowsRequest& request : requests) request.set_table_name(table_);
    return batch_rows * Rate(kLoaders, kRows / batch_rows, [&](int batch) {
             grpc::ClientContext context;
             const auto stream = data_->MutateRows(&context, requests[batch]);
             int written = 0;
             for (v2::MutateRowsResponse response; stream->Read(&response);) {
               for (const auto& entry : response.entries()) written += entry.status().code() == 0;
             }
             Check(stream->Finish());
             Require(written == batch_rows, "the entries of a batch");
           });
  }

  double Scan() {
    constexpr int kScans = 3;
    return kRows * Rate(1, kScans, [this](int /*scan*/) { Read({}, kRows); });
  }

  double ReadPoints() {
    return Rate(kCallers, kSmallCalls, [this](int call) {
      v2::ReadRowsRequest request;
      request.mutable_rows()->add_row_keys(KeyOf(call * 7919 % kRows));
      request.set_rows_limit(1);
      Read(std::move(request), 1);
    });
  }

  double WriteSingly() {
    return Rate(kCallers, kSmallCalls, [this](int call) {
      v2::MutateRowRequest request;
      request.set_table_name(table_);
      Fill(kRows + call, request);
      grpc::ClientContext context;
      v2::MutateRowResponse response;
      Check(data_->MutateRow(&context, request, &response));
    });
  }

 private:
  void ReplaceTable() {
    if (!table_.empty()) {
      admin::DeleteTableRequest request;
      request.set_name(table_);
      grpc::ClientContext context;
      google::protobuf::Empty nothing;
      Check(admin_->DeleteTable(&context, request, &nothing));
    }
    admin::CreateTableRequest request;
    request.set_parent("projects/bench/instances/bench");
    request.set_table_id("users");
    (*request.mutable_table()->mutable_column_families())["f"] = {};
    grpc::ClientContext context;
    admin::Table table;
    Check(admin_->CreateTable(&context, request, &table));
    table_ = table.name();
  }

  template <class Message>
  void Fill(int row, Message& message) const {
    message.set_row_key(KeyOf(row));
    for (int column = 0; column < kColumns; ++column) {
      v2::Mutation::SetCell& cell = *message.add_mutations()->mutable_set_cell();
      cell.set_family_name("f");
      cell.set_column_qualifier(fmt::format("field{}", column));
      cell.set_timestamp_micros(-1);
      const size_t start =
          (row * kColumns + column) * size_t{104'729} % (letters_.size() - kValueBytes);
      cell.set_value(letters_.substr(start, kValueBytes));
    }
  }

  void Read(v2::ReadRowsRequest request, int expected_rows) {
    request.set_table_name(table_);
    grpc::ClientContext context;
    const auto stream = data_->ReadRows(&context, request);
    int rows = 0;
    size_t bytes = 0;
    for (v2::ReadRowsResponse response; stream->Read(&response);) {
      for (const v2::CellChunk& chunk : response.chunks()) {
        rows += chunk.commit_row();
        bytes += chunk.value().size();
      }
    }
    Check(stream->Finish());
    Require(rows == expected_rows && bytes == rows * kColumns * kValueBytes, "the rows of a read");
  }

  const std::shared_ptr<grpc::Channel> channel_;
  const std::unique_ptr<v2::Bigtable::Stub> data_;
  const std::unique_ptr<admin::BigtableTableAdmin::Stub> admin_;
  std::string letters_;
  std::string table_;
};

struct Workload {
  std::string_view name;
  std::function<double(Client&)> run;
  double target;
  std::vector<double> ours = {};
  std::vector<double> theirs = {};
  std::vector<double> ratios = {};
};

bool Run(const std::string& colonnade, const std::string& emulator) {
  // The less of the cores the client takes, the more the figures say of the servers.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  const test::TempDirectory directory;
  const std::string our_address = FreeAddress();
  const std::string their_address = FreeAddress();
  const Process our_server({colonnade, "serve", "--data", directory / "data", "--listen",
                            "127.0.0.1:0", "--bigtable", our_address});
  const Process their_server(
      {emulator, "-host", "127.0.0.1", "-port", their_address.substr(their_address.find(':') + 1)});
  Client ours(our_address);
  Client theirs(their_address);

  Workload workloads[] = {
      {"small batches", [](Client& client) { return client.WriteInBulk(kRowsOfSmallBatch); }, 1.5},
      {"full batches", [](Client& client) { return client.WriteInBulk(kRowsOfFullBatch); }, 1.5},
      {"scans", &Client::Scan, 1.5},
      {"point reads", &Client::ReadPoints, 0.8},
      {"single writes", &Client::WriteSingly, 0.5}};
  for (int round = 0; round < kRounds; ++round) {
    for (Workload& work : workloads) {
      work.theirs.push_back(work.run(theirs));
      work.ours.push_back(work.run(ours));
      work.ratios.push_back(work.ours.back() / work.theirs.back());
    }
  }
  for (const Workload& work : workloads) {
    fmt::print("{:<15}{:>9.0f} rows/s, the emulator {:>7.0f}: {}\n", work.name, Median(work.ours),
               Median(work.theirs), WithSpread(work.ratios));
  }
  bool is_met = true;
  for (const Workload& work : workloads)
    is_met &= ReportAtLeast(work.name, Median(work.ratios), work.target);
  return is_met;
}

}  // namespace
}  // namespace colonnade::bench

int main(int count, char** arguments) {
  if (count != 3) {
    fmt::print(stderr, "Usage: emulator_bench COLONNADE EMULATOR\n");
    return 2;
  }
  return colonnade::bench::Run(arguments[1], arguments[2]) ? 0 : 1;
}
