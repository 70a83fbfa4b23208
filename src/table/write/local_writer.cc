#include "table/write/local_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "colonnade/internal/arena.h"
#include "exec/log.h"
#include "exec/task.h"
#include "table/maintenance/clock_setback.h"
#include "table/maintenance/spreading.h"
#include "table/write/commit.h"

namespace colonnade {
namespace {

// Mutations with their bytes, counted in the memory of all writers.
class Buffer {
 public:
  explicit Buffer(Core& core) : core_(core) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { core_.buffered_bytes -= counted_bytes_; }

  void Add(const Mutation& mutation) {
    assert(!is_committing_);
    commit_.reset();
    AppendCopy(mutation, arena_, mutations_);
  }

  // Brings the count of all writers' memory up to date, and returns this buffer's part.
  size_t CountBytes() {
    const size_t bytes = arena_.bytes() + mutations_.size() * sizeof(Mutation);
    core_.buffered_bytes += bytes - std::exchange(counted_bytes_, bytes);
    return bytes;
  }

  void Sort() {
    if (!commit_) commit_.emplace(mutations_);
    commit_->Sort();
  }

  // Divides the table's groups among the servers by these rows, if those say something of the rest.
  // The first rows of an ascending load do not.
  void SpreadGroups(const Layout& layout) const {
    if (std::ranges::is_sorted(mutations_, {}, &Mutation::row)) return;
    for (const auto& [name, space] : layout.record().groups) {
      KeySample sample;
      for (const Mutation& mutation : mutations_) {
        const FamilyLayout* const family = layout.FindFamily(mutation.family);
        if (family != nullptr && family->space == space) sample.Add(EncodePart(mutation.row));
      }
      sample.Spread(*core_.engine, space);
    }
  }

  // Commits the mutations, or after a failure those that are left. Nothing may be added afterwards.
  void CommitTo(TableState& table, Durability durability) {
    is_committing_ = true;
    Sort();
    commit_->Run(core_, table, durability);
  }

  // Whether an unknown family that is being ignored has already had the catalog refreshed.
  bool has_refreshed = false;

 private:
  Core& core_;
  Arena arena_;
  std::vector<Mutation> mutations_;
  size_t counted_bytes_ = 0;
  std::optional<Commit> commit_;
  bool is_committing_ = false;
};

class LocalWriter final : public Writer {
 public:
  LocalWriter(std::shared_ptr<Core> core, std::shared_ptr<TableState> table,
              const WriterOptions& options)
      : core_(std::move(core)), table_(std::move(table)), options_(options) {}

  ~LocalWriter() override {
    if (core_->owner.is_inherited()) return;  // The cells are the parent's to write.
    try {
      LocalWriter::Flush();
    } catch (const std::exception& error) {
      LogWarning(fmt::format("a writer of {} lost its cells: {}", table_->path(), error.what()));
    }
  }

  void Write(std::span<const CellView> cells) override {
    core_->owner.Check();
    if (flush_.done()) flush_.Wait();
    std::shared_ptr<const Layout> layout = table_->layout();
    if (IsFull()) StartFlush();
    if (!filling_) filling_.reset(new Buffer(*core_));
    const FamilyLayout* family = nullptr;
    for (const CellView& cell : cells) {
      if (family == nullptr || family->name != cell.family) family = FindFamily(cell, layout);
      if (family == nullptr && options_.ignore_unknown_families &&
          cell.kind != CellKind::kDeleteRow) {
        continue;
      }
      filling_->Add(ToMutation(cell, family, core_->limits));
    }
    filling_->CountBytes();
  }

  void Flush() override {
    core_->owner.Check();
    FinishSealed();
    sealed_ = std::move(filling_);
    CommitSealed(Durability::kDurable);
    if (owes_sync_) core_->engine->Sync();
    owes_sync_ = false;
  }

  void Discard() override {
    core_->owner.Check();
    filling_.reset();
    flush_.Settle();
    sealed_.reset();
  }

 private:
  // Returns the cell's family, or null. A peer may have added an unknown one, so the catalog is
  // refreshed and `layout` replaced: for a writer that ignores unknown families, once for each
  // buffer.
  const FamilyLayout* FindFamily(const CellView& cell, std::shared_ptr<const Layout>& layout) {
    const FamilyLayout* const family = layout->FindFamily(cell.family);
    if (family != nullptr || cell.kind == CellKind::kDeleteRow ||
        std::exchange(filling_->has_refreshed, options_.ignore_unknown_families)) {
      return family;
    }
    core_->catalog.Refresh();
    layout = table_->layout();
    return layout->FindFamily(cell.family);
  }

  bool IsFull() const {
    // However many writers there are, each may gather enough to be worth a commit.
    constexpr size_t kMinFlushBytes = 64 << 10;
    const size_t bytes = filling_ ? filling_->CountBytes() : 0;
    return bytes >= run_bytes_ ||
           (bytes >= kMinFlushBytes && core_->buffered_bytes > core_->budget.writers());
  }

  void StartFlush() {
    FinishSealed();
    if (std::exchange(may_spread_, false)) filling_->SpreadGroups(*table_->layout());
    sealed_ = std::move(filling_);
    run_bytes_ = std::min(2 * run_bytes_, core_->flush_bytes());
    const bool sync = options_.sync_automatic_flushes;
    owes_sync_ |= !sync;
    flush_.Start(
        [this, sync] { CommitSealed(sync ? Durability::kDurable : Durability::kDeferred); });
  }

  // Waits for the flush under way, and throws its failure. If that has been thrown before, it tries
  // the sealed buffer again.
  void FinishSealed() {
    if (filling_ && !flush_.done()) filling_->Sort();  // This uses the time of the wait.
    flush_.Wait();
    CommitSealed(Durability::kDurable);
  }

  void CommitSealed(Durability durability) {
    if (!sealed_) return;
    FollowClock(core_);
    sealed_->CommitTo(*table_, durability);
    sealed_.reset();
  }

  const std::shared_ptr<Core> core_;
  const std::shared_ptr<TableState> table_;
  const WriterOptions options_;
  std::unique_ptr<Buffer, DeleteUnlessInherited> filling_;
  std::unique_ptr<Buffer, DeleteUnlessInherited> sealed_;  // A running flush owns it.
  // Runs start short, so that flushing soon works beside filling, and grow, so that a long load
  // leaves few files to merge.
  size_t run_bytes_ = std::min(size_t{16} << 20, core_->flush_bytes());
  bool may_spread_ = core_->engine->peers() != nullptr;  // Until the first buffer is full.
  bool owes_sync_ = false;
  Task flush_;
};

}  // namespace

std::unique_ptr<Writer> NewLocalWriter(std::shared_ptr<Core> core,
                                       std::shared_ptr<TableState> table,
                                       const WriterOptions& options) {
  return std::make_unique<LocalWriter>(std::move(core), std::move(table), options);
}

}  // namespace colonnade
