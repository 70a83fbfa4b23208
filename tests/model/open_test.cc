// What Database::Open() makes of its location and of the machine.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "colonnade/database.h"
#include "open/available_memory.h"
#include "support/errors.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

// Each test runs in an empty directory.
class Locations : public testing::Test {
 protected:
  Locations() { fs::current_path(directory_.path()); }
  ~Locations() override { fs::current_path(before_); }

  const fs::path before_ = fs::current_path();
  const TempDirectory directory_;
};

TEST_F(Locations, ThatAreNoDirectoriesAreRefusedWithTheRightForm) {
  for (const auto& [location, advice] : std::vector<std::pair<std::string, std::string>>{
           {"127.0.0.1:15867", "thrift://127.0.0.1:15867"},
           {"localhost:15867", "thrift://localhost:15867"},
           {"db-1.example.com:15867/", "thrift://db-1.example.com:15867."},
           {"[::1]:15867", "thrift://[::1]:15867"},
           {"127.0.0.1", "thrift://127.0.0.1:PORT"},
           {":15867", "thrift://HOST:PORT"},
           {"thrift:/localhost:15867", "thrift://HOST:PORT"},
           {"thrift:localhost", "thrift://HOST:PORT"},
           {"thrift//localhost:15867", "thrift://HOST:PORT"},
           {"THRIFT://localhost:15867", "thrift://HOST:PORT"},
           {"mongodb:/ada:secret@localhost/shop", "mongodb://HOST:PORT/DB"},
           {"ada:secret@127.0.0.1:27017/shop", "mongodb://HOST:PORT/DB"},
           {"router-1:27017,router-2:27017/shop", "mongodb://HOST:PORT/DB"},
           {":memory:", "temporary directory"},
           {"file::memory:?cache=shared", "temporary directory"},
           {"sqlite:shop.db", "none of a directory"},
           {"sqlite:///shop.db", "none of a directory"},
           {"file:/data", "none of a directory"},
           {std::string("da\0ta", 5), "none of a directory"},
           {"~", "home directory"},
           {"~/data", "home directory"},
           {"~ada/data", "home directory"}}) {
    const Error error = ErrorOf([&place = location] { Database::Open(place); });
    EXPECT_EQ(error.code(), Code::kInvalidArgument) << location;
    EXPECT_THAT(error.what(), HasSubstr(advice));
    EXPECT_THAT(error.what(), testing::Not(HasSubstr("secret")));
  }
  EXPECT_TRUE(fs::is_empty("."));
}

TEST_F(Locations, OpenADirectoryOfAnyNameThatExistsOrIsWrittenAsAPath) {
  for (const std::string name : {"localhost:15867", ":memory:", "~"}) {
    Database::Open("./" + name)->CreateTable("t", {.families = {{"f"}}});
    EXPECT_EQ(Database::Open(name)->OpenTable("t")->Path(), "/t");
  }
  for (const char* name : {"copy-2026-01-31T10:30:00", "data~", "thrift", "ada@home"}) {
    Database::Open(name);
    EXPECT_TRUE(fs::is_directory(name));
  }
}

class Cgroups : public testing::Test {
 protected:
  void Put(const std::string& file, std::string_view contents) {
    fs::create_directories(fs::path(root_ / file).parent_path());
    WriteFile(root_ / file, contents);
  }
  size_t Available() const { return AvailableMemoryBytes(root_.path()); }

  const TempDirectory root_;
};

TEST_F(Cgroups, OfVersion2LimitMemoryAtEveryLevel) {
  const size_t machine = Available();
  Put("proc/self/mountinfo",
      "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
      "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
  Put("proc/self/cgroup", "0::/system.slice/colonnade.service\n");
  Put("sys/fs/cgroup/system.slice/other.service/memory.max", "1000\n");
  Put("sys/fs/cgroup/system.slice/colonnade.service/memory.max", "max\n");
  EXPECT_EQ(Available(), machine);
  Put("sys/fs/cgroup/system.slice/colonnade.service/memory.max", "300000000\n");
  EXPECT_EQ(Available(), 300'000'000);
  Put("sys/fs/cgroup/system.slice/memory.max", "200000000\n");
  EXPECT_EQ(Available(), 200'000'000);
  Put("sys/fs/cgroup/system.slice/colonnade.service/memory.high", "100000000\n");
  EXPECT_EQ(Available(), 100'000'000);
}

TEST_F(Cgroups, OfVersion1LimitMemoryInAContainerThatMountsOnlyItsOwn) {
  Put("proc/self/mountinfo",
      "31 22 0:27 /pods/a\\040b /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu\n"
      "32 22 0:28 /pods/a\\040b /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n");
  Put("proc/self/cgroup", "5:cpu:/pods/a b/other\n4:memory:/pods/a b/db:1\n0::/\n");
  Put("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1000\n");
  Put("sys/fs/cgroup/memory/memory.limit_in_bytes", "300000000\n");
  Put("sys/fs/cgroup/memory/db:1/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(Available(), 300'000'000);
  Put("sys/fs/cgroup/memory/db:1/memory.limit_in_bytes", "200000000\n");
  EXPECT_EQ(Available(), 200'000'000);
}

}  // namespace
}  // namespace colonnade::test
