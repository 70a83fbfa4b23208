#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/output/output.h"
#include "formats/time_text.h"
#include "model/path.h"
#include "model/text.h"

namespace colonnade::cli {
namespace {

double Megabytes(int64_t bytes) { return static_cast<double>(bytes) / 1e6; }

std::string Describe(const BackupInfo& backup) {
  const std::string time = formats::FormatTime(backup.taken);
  return fmt::format("Backup {} of {}: {:.1f} MB, {:.1f} MB of them new", backup.id,
                     time.substr(0, time.find('.')), Megabytes(backup.bytes),
                     Megabytes(backup.own_bytes));
}

// Prints what a verification finds, and counts the faults.
class Findings {
 public:
  void Add(const FileReport& report) {
    fmt::print("Read {} files, {:.1f} MB\n", report.files, Megabytes(report.bytes));
    for (const std::string& fault : report.faults) AddFault(fault);
  }

  void AddTables(Database& database, const std::string& parent) {
    for (const NamespaceEntry& entry : database.List(parent)) {
      const std::string path = JoinPath(parent, entry.name);
      entry.is_namespace ? AddTables(database, path) : AddTable(*database.OpenTable(path), path);
    }
  }

  int Conclude() const {
    fmt::print("{}\n", faults_ == 0 ? "ok" : fmt::format("{} damaged", faults_));
    return faults_ == 0 ? 0 : kFailureStatus;
  }

 private:
  void AddTable(Table& table, const std::string& path) try {
    int64_t cells = 0;
    for (Stream<CellView> scan = table.Scan({.do_not_cache = true}); scan.Next() != nullptr;) {
      ++cells;
    }
    fmt::print("Read {}: {} cells\n", Quoted(path), fmt::group_digits(cells));
    if (const IndexReport report = table.VerifyIndexes(); report.fault_count != 0) {
      AddFault(fmt::format("{}: {} index entries are wrong: run REBUILD INDICES", Quoted(path),
                           report.fault_count));
    }
  } catch (const Error& error) {
    if (error.code() != Code::kCorruption && error.code() != Code::kIoError) throw;
    AddFault(fmt::format("{}: {}", Quoted(path), error.detail()));
  }

  void AddFault(std::string_view fault) {
    fmt::print("DAMAGED {}\n", VisibleText::Of(fault).text);
    ++faults_;
  }

  int faults_ = 0;
};

}  // namespace

int BackupCommand::Run() const {
  fmt::print("{}\n", Describe(location.OpenExisting()->Backup(directory, {.keep = keep})));
  return 0;
}

int RestoreCommand::Run() const {
  fmt::print("{}\n", Describe(RestoreBackup(directory, destination, id)));
  fmt::print("Restored to {}\n", VisibleText::Of(destination).text);
  return 0;
}

int VerifyCommand::Run() const {
  Findings findings;
  if (!backups.empty()) {
    for (const BackupInfo& backup : ListBackups(backups)) fmt::print("{}\n", Describe(backup));
    findings.Add(VerifyBackups(backups));
    return findings.Conclude();
  }
  const std::shared_ptr<Database> database = location.OpenExisting();
  try {
    findings.Add(database->VerifyFiles());
  } catch (const Error& error) {
    if (error.code() != Code::kNotImplemented) throw;
    fmt::print("Read no files: {}\n", error.detail());
  }
  findings.AddTables(*database, "/");
  return findings.Conclude();
}

}  // namespace colonnade::cli
