#include "support/test_database.h"

#include <optional>
#include <utility>

#include "support/cluster.h"
#include "support/loopback_server.h"
#include "support/temp_directory.h"

namespace colonnade::test {

class Location::Site {
 public:
  virtual ~Site() = default;

  // Stops what an earlier call started, and returns a location for Database::Open().
  virtual std::string Start(const Options& options) = 0;
};

namespace {

constexpr size_t kTestMemoryBytes = size_t{64} << 20;

class Directory final : public Location::Site {
 public:
  std::string Start(const Options& /*options*/) override { return directory_ / "data"; }

 private:
  TempDirectory directory_;
};

class Server final : public Location::Site {
 public:
  std::string Start(const Options& options) override {
    server_.reset();
    server_.emplace(Database::Open(directory_.Start(options), options));
    return "thrift://" + server_->address();
  }

 private:
  Directory directory_;
  std::optional<LoopbackServer> server_;
};

class ClusterDatabase final : public Location::Site {
 public:
  std::string Start(const Options& /*options*/) override { return uri_; }

 private:
  const std::string uri_ = NewClusterDatabase().front();
};

template <class Kind>
std::unique_ptr<Location::Site> NewSite() {
  return std::make_unique<Kind>();
}

}  // namespace

const std::vector<Location>& EveryLocation() {
  static const std::vector<Location> locations = [] {
    std::vector<Location> all = {{"local", NewSite<Directory>}, {"remote", NewSite<Server>}};
    if (HasCluster()) all.push_back({"cluster", NewSite<ClusterDatabase>});
    return all;
  }();
  return locations;
}

const Location& LocalLocation() { return EveryLocation().front(); }

TestDatabase::TestDatabase(const Location& location, Options options) : site_(location.new_site()) {
  Reopen(std::move(options));
}

TestDatabase::~TestDatabase() = default;

void TestDatabase::Reopen() {
  database_.reset();
  database_ = Database::Open(site_->Start(options_), options_);
}

void TestDatabase::Reopen(Options options) {
  options_ = std::move(options);
  if (options_.memory_bytes == 0) options_.memory_bytes = kTestMemoryBytes;
  if (!options_.clock) options_.clock = clock_.reader();
  Reopen();
}

}  // namespace colonnade::test
