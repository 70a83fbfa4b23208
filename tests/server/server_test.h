#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <memory>
#include <optional>
#include <string>

#include "support/errors.h"
#include "support/eventually.h"
#include "support/loopback_server.h"
#include "support/test_database.h"

namespace colonnade::test {

// A server with the table "t", which the test can also reach without it.
class ServerTest : public testing::Test {
 protected:
  static constexpr int kRows = 6000;

  void Serve(server::HostOptions options = {}, server::Security security = {}) {
    server_.emplace(local_.get(), std::move(options), std::move(security));
  }
  std::shared_ptr<Database> Connect() const {
    return Database::Open("thrift://" + server_->address(), client_options_);
  }

  static std::string RowOf(int number) { return fmt::format("{:05}", number); }
  // Writes rows that take a dozen replies to read. Each value starts with its row's key.
  void Fill() const {
    const std::unique_ptr<Writer> writer = table_->NewWriter();
    for (int number = 0; number < kRows; ++number) {
      writer->Write({{RowOf(number), "f", "", RowOf(number) + std::string(1000, 'v')}});
    }
    writer->Flush();
  }

  ServerLoad Load() const { return *local_->Servers().Next()->load; }

  Options client_options_;
  TestDatabase local_;
  const std::shared_ptr<Table> table_ = local_->CreateTable("t", {.families = {{"f"}}});
  std::optional<LoopbackServer> server_;
};

// Reads to the end, and returns the number of items.
template <class Items>
int Drain(Items& items) {
  int count = 0;
  while (items.Next() != nullptr) ++count;
  return count;
}

// Matches an Error by its code and some of its words.
inline auto IsError(Code code, const char* words) {
  return testing::AllOf(testing::Property(&Error::code, code),
                        testing::Property(&Error::detail, testing::HasSubstr(words)));
}

}  // namespace colonnade::test
