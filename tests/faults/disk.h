#pragma once

#include <random>
#include <string>

// The disk beneath a test's databases. The program's own write(), pwrite(), pread(), fsync(),
// fdatasync() and unlink() take the place of the C library's, so the engine under test is the one
// that ships.
namespace colonnade::test {

// While it lives, those calls fail with `error` on the files beneath a directory, or on those of
// them that have `extension`. A failing write first stores half of its bytes, as on a disk that
// fills up.
class DiskFault {
 public:
  enum Calls { kWrites = 1, kSyncs = 2, kReads = 4, kRemovals = 8 };

  DiskFault(const std::string& directory, int calls, int error, const std::string& extension = {});
  DiskFault(const DiskFault&) = delete;
  DiskFault& operator=(const DiskFault&) = delete;
  ~DiskFault();
};

// From now on, notes how much of each file this process or a child that it forks has synced. With
// `skip_logs`, syncing one of RocksDB's logs does nothing.
void RecordSyncs(bool skip_logs);

// Takes from each file beneath the directory some or all of the bytes that were not synced. A
// sector of a log that has been overwritten since may go back to any of its states. Names are not
// lost. REQUIRES: RecordSyncs(), and no process that has the files open.
void CutPower(const std::string& directory, std::mt19937_64& random);

}  // namespace colonnade::test
