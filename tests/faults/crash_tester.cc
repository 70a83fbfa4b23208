// Usage: crash_tester ROUNDS [--skip-log-syncs] [--streams]
// [--pack-always|--pack-never|--pack-at-random]
//
// In each round a child opens the database, checks it against what the last one had acknowledged,
// and runs the workload until it is killed. Half of the kills are also power cuts, and some come
// while the database is still recovering. With --streams, each database is at last rebuilt from
// its change streams.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <thread>

#include "faults/disk.h"
#include "faults/workload.h"
#include "support/seed.h"
#include "support/temp_directory.h"

namespace colonnade::test {
namespace {

// A new database now and then also brings crashes while one is being made.
constexpr int kRoundsPerDatabase = 50;

// So that every writer is tested on a machine of any speed, some rounds wait for a step of each.
constexpr int kRoundsPerWaitForSteps = 10;

// What a child's time to live is counted from.
enum class Start : uint8_t { kFork, kCheck, kSteps };

struct Shared {
  Acknowledged acknowledged;
  std::atomic<bool> has_checked;
  std::atomic<bool> is_last_round;
};

struct Flags {
  bool skips_log_syncs = false;
  bool has_streams = false;
  std::function<bool()> packing = {};
};

[[noreturn]] void RunChild(const std::string& directory, const Flags& flags, Shared& shared) try {
  Options options = WorkloadOptions();
  options.packing = flags.packing;
  const std::shared_ptr<Database> database = Database::Open(directory, options);
  Acknowledged& acknowledged = shared.acknowledged;
  if (acknowledged.certain() == Steps()) CreateWorkloadTables(*database, flags.has_streams);
  const Steps found = CheckWorkload(*database, acknowledged.certain(), acknowledged.possible());
  std::ranges::copy(found, acknowledged.begin());  // What has been read must stay, too.
  if (flags.has_streams && shared.is_last_round) {
    const TempDirectory copy;
    CheckStreams(*database, *Database::Open(copy.path()));
  }
  shared.has_checked = true;
  RunWorkload(*database, acknowledged, {});
  _exit(1);
} catch (const Error& error) {
  fmt::print(stderr, "LOST: {}\n", error.what());
  _exit(1);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  _exit(1);
}

// Returns whether the child lived until it was killed.
bool RunRound(const std::string& directory, const Flags& flags, Shared& shared, Start start,
              std::chrono::microseconds life) {
  shared.has_checked = false;
  const pid_t child = fork();
  if (child == 0) RunChild(directory, flags, shared);
  int status = 0;
  const auto lives_until = [&](const auto& condition) {
    for (; !condition(); std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
      if (waitpid(child, &status, WNOHANG) == child) return false;
    }
    return true;
  };
  if (start >= Start::kCheck && !lives_until([&] { return shared.has_checked.load(); })) {
    return false;
  }
  const auto each_has_stepped = [&, before = shared.acknowledged.certain()] {
    return std::ranges::equal(before, shared.acknowledged.certain(), std::less());
  };
  if (start == Start::kSteps && !lives_until(each_has_stepped)) return false;
  std::this_thread::sleep_for(life);
  kill(child, SIGKILL);
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
}

int Main(int rounds, const Flags& flags) {
  RecordSyncs(flags.skips_log_syncs);
  void* const memory =
      mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::mt19937_64 random(TestSeed());
  int power_cuts = 0;
  Steps steps = {};
  for (int round = 0; round < rounds;) {
    const TempDirectory directory;
    Shared& shared = *new (memory) Shared();
    bool is_sound = true;
    for (const int end = std::min(round + kRoundsPerDatabase, rounds); round < end && is_sound;
         ++round) {
      Start start = random() % 5 == 0 ? Start::kFork : Start::kCheck;
      if ((round + 1) % kRoundsPerWaitForSteps == 0) start = Start::kSteps;
      const std::chrono::microseconds life(random() % (start == Start::kFork ? 40'000 : 200'000));
      is_sound = RunRound(directory.path(), flags, shared, start, life);
      if (random() % 2 == 0) continue;
      CutPower(directory.path(), random);
      ++power_cuts;
    }
    shared.is_last_round = true;
    if (!is_sound || !RunRound(directory.path(), flags, shared, Start::kCheck, {})) {
      fmt::print(stderr, "That was in round {}, with the seed {}\n", round, TestSeed());
      return 1;
    }
    std::ranges::transform(steps, shared.acknowledged.certain(), steps.begin(), std::plus());
  }
  fmt::print("{} kills, {} of them power cuts, lost nothing. The writers took {} steps\n", rounds,
             power_cuts, fmt::join(steps, ", "));
  return std::ranges::min(steps) > 0 ? 0 : 1;  // A writer that never ran has shown nothing.
}

}  // namespace
}  // namespace colonnade::test

int main(int argc, char** argv) {
  std::set<std::string_view> given(argv + std::min(argc, 2), argv + argc);
  colonnade::test::Flags flags{given.erase("--skip-log-syncs") != 0, given.erase("--streams") != 0};
  if (given.erase("--pack-always") != 0) flags.packing = [] { return true; };
  if (given.erase("--pack-never") != 0) flags.packing = [] { return false; };
  if (given.erase("--pack-at-random") != 0) flags.packing = colonnade::test::RandomChoices();
  if (argc < 2 || !given.empty()) {
    fmt::print(stderr,
               "Usage: crash_tester ROUNDS [--skip-log-syncs] [--streams] "
               "[--pack-always|--pack-never|--pack-at-random]\n");
    return 2;
  }
  return colonnade::test::Main(std::stoi(argv[1]), flags);
}
