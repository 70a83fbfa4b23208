#include "colonnade/copy.h"

#include <atomic>
#include <deque>
#include <mutex>
#include <set>
#include <thread>

#include "api/namespaces.h"
#include "copy/table_copy.h"
#include "exec/task.h"
#include "model/path.h"
#include "objects/registry.h"

namespace colonnade {
namespace {

class Copier {
 public:
  Copier(copy::Source& source, const std::shared_ptr<Database>& destination,
         const CopyOptions& options)
      : source_(source),
        destination_(destination),
        options_(options),
        on_stop_(options.stop, [this] { stop_.request_stop(); }) {}

  std::vector<CopiedTable> Run() {
    const std::string path = CanonicalPath(options_.path);
    source_.TableExists(path) ? AddTable(path) : AddNamespace(path);
    ForEachPart([](size_t /*at*/, copy::TableCopy& table, size_t part,
                   const copy::CellWatcher& watch) { table.CopyPart(part, watch); },
                /*reports=*/true);

    std::vector<CopiedTable> copied;
    for (const copy::TableCopy& table : tables_) {
      copied.push_back({.path = table.path(), .was_there = table.was_there()});
    }
    const std::unique_ptr<copy::Source> written = copy::SourceOf(destination_);
    const auto compare = [&](size_t at, const copy::TableCopy& table, size_t part,
                             const copy::CellWatcher& watch) {
      for (const auto& [side, total] : {std::pair(&source_, &copied[at].source),
                                        std::pair(written.get(), &copied[at].destination)}) {
        const TableChecksum checksum = table.Checksum(*side, part, watch);
        const std::lock_guard lock(mutex_);
        *total = {total->cells + checksum.cells, total->sum + checksum.sum};
      }
    };
    ForEachPart(compare, /*reports=*/false);
    for (copy::TableCopy& table : tables_) table.Forget();
    if (!tables_.empty() && destination_->OpenTable(copy::kNotesTable)->CountRows() == 0) {
      destination_->DropTable(copy::kNotesTable);
    }
    return copied;
  }

 private:
  void AddTable(const std::string& path) {
    ThrowIfStopped(stop_.get_token());
    CreateNamespaces(*destination_, ParentPath(path));
    tables_.emplace_back(source_, *destination_, path);
  }

  void AddNamespace(const std::string& path) {
    const std::vector<NamespaceEntry> entries = source_.List(path);
    CreateNamespaces(*destination_, path);
    for (const NamespaceEntry& entry : entries) {
      entry.is_namespace ? AddNamespace(JoinPath(path, entry.name))
                         : AddTable(JoinPath(path, entry.name));
    }
  }

  // On threads of its own, since each waits for scans and flushes on the pool. The first failure
  // stops the rest.
  template <class Work>
  void ForEachPart(Work work, bool reports) {
    std::vector<std::pair<size_t, size_t>> parts;
    for (size_t at = 0; at < tables_.size(); ++at) {
      for (size_t part = 0; part < tables_[at].parts(); ++part) parts.emplace_back(at, part);
    }
    std::atomic<size_t> next = 0;
    std::exception_ptr failure;
    const auto run = [&] {
      Tally tally;
      const auto watch = [&](const CellView& cell) { Count(cell, tally, reports); };
      try {
        for (size_t taken = next++; taken < parts.size(); taken = next++) {
          work(parts[taken].first, tables_[parts[taken].first], parts[taken].second, watch);
        }
        if (reports) Report(tally);
      } catch (...) {
        const std::lock_guard lock(mutex_);
        if (!failure) failure = std::current_exception();
        stop_.request_stop();
      }
    };
    std::vector<std::jthread> threads(std::max(options_.threads, 1));
    for (std::jthread& thread : threads) thread = std::jthread(run);
    threads.clear();
    if (failure) std::rethrow_exception(failure);
  }

  struct Tally {
    int64_t cells = 0;
    int64_t bytes = 0;
  };

  void Count(const CellView& cell, Tally& tally, bool reports) {
    constexpr int64_t kCellsPerReport = 1024;
    tally.bytes += static_cast<int64_t>(cell.bytes());
    if (++tally.cells % kCellsPerReport != 0) return;
    ThrowIfStopped(stop_.get_token());
    if (reports) Report(std::exchange(tally, {}));
  }

  void Report(const Tally& more) {
    const std::lock_guard lock(mutex_);
    total_ = {total_.cells + more.cells, total_.bytes + more.bytes};
    if (options_.on_progress) options_.on_progress(total_.cells, total_.bytes);
  }

  copy::Source& source_;
  const std::shared_ptr<Database> destination_;
  const CopyOptions& options_;
  std::stop_source stop_;
  const std::stop_callback<std::function<void()>> on_stop_;
  std::deque<copy::TableCopy> tables_;
  std::mutex mutex_;
  Tally total_;
};

}  // namespace

std::vector<CopiedTable> Copy(const std::shared_ptr<Database>& from,
                              const std::shared_ptr<Database>& to, const CopyOptions& options) {
  std::vector<CopiedTable> copied = Copier(*copy::SourceOf(from), to, options).Run();
  std::set<std::string> tables;
  for (const CopiedTable& table : copied) {
    if (table.source == table.destination || !table.was_there) tables.insert(table.path);
  }
  objects::CopyDefinitions(*from, *to, tables);
  return copied;
}

std::vector<CopiedTable> CopyFromHypertable(const std::string& address,
                                            const std::shared_ptr<Database>& to,
                                            const CopyOptions& options) {
  return Copier(*copy::HypertableSource(address), to, options).Run();
}

}  // namespace colonnade
