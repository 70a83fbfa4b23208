#include "engine/rocksdb/commit.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/write_batch.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>
#include <thread>

#include "engine/rocksdb/compat.h"
#include "engine/rocksdb/status.h"
#include "exec/task.h"

namespace colonnade::rocks {
namespace {

// Sorted writes that become one file.
struct PlannedFile {
  rocksdb::ColumnFamilyHandle* family = nullptr;
  std::string path;
  std::vector<std::span<const StagedWrite>> pieces = {};  // They ascend.
};

// Each space has files of its own, where RocksDB allows. One that has most of the commit is cut up,
// so that each core has a file to write.
std::vector<PlannedFile> PlanFiles(const Store& store, StagedWrites& staged,
                                   const std::string& prefix) {
  const size_t cores = std::clamp<size_t>(std::thread::hardware_concurrency(), 1, 4);
  size_t total = 0;
  for (const SpaceWrites& space : staged.spaces()) total += space.writes.size();
  std::vector<PlannedFile> files;
  const auto file_for = [&](rocksdb::ColumnFamilyHandle* family) -> PlannedFile& {
    const auto known = std::ranges::find(files, family, &PlannedFile::family);
    if (!kIngestsSeveralFiles && known != files.end()) return *known;
    files.push_back({family, fmt::format("{}-{}.sst", prefix, files.size())});
    return files.back();
  };
  for (const SpaceWrites& space : staged.spaces()) {
    std::span<const StagedWrite> rest = space.writes;
    for (size_t pieces = (rest.size() * cores + total - 1) / total; !rest.empty(); --pieces) {
      const size_t count = (rest.size() + pieces - 1) / pieces;
      file_for(store.FamilyOf(space.space)).pieces.push_back(rest.first(count));
      rest = rest.subspan(count);
    }
  }
  for (PlannedFile& file : files)
    std::ranges::sort(file.pieces, {}, [](const auto& piece) { return piece.front().key(); });
  return files;
}

void WriteFile(const Store& store, const PlannedFile& file) {
  // Values lie in the order in which they were given, so each is a miss of the processor's cache.
  constexpr size_t kLookahead = 8;
  rocksdb::SstFileWriter writer(rocksdb::EnvOptions(), store.db().GetOptions(file.family),
                                file.family, /*invalidate_page_cache=*/false);
  Check(writer.Open(file.path));
  std::string value;
  for (const std::span<const StagedWrite> writes : file.pieces) {
    for (size_t index = 0; index < writes.size(); ++index) {
      if (index + kLookahead < writes.size())
        __builtin_prefetch(writes[index + kLookahead].tail().data());
      const StagedWrite& write = writes[index];
      Check(write.is_erase()
                ? writer.Delete(write.key())
                : writer.Put(write.key(), value.assign(write.head()).append(write.tail())));
    }
  }
  Check(writer.Finish());
}

bool Ingest(const Store& store, const std::vector<PlannedFile>& files) {
  std::vector<rocksdb::IngestExternalFileArg> batches;
  for (const PlannedFile& file : files) {
    auto batch =
        std::ranges::find(batches, file.family, &rocksdb::IngestExternalFileArg::column_family);
    if (batch == batches.end()) batch = batches.emplace(batch);
    batch->column_family = file.family;
    batch->external_files.push_back(file.path);
    batch->options.move_files = true;
    batch->options.write_global_seqno = false;
  }
  // Otherwise a crash could keep this commit and undo a deferred one before it.
  Check(store.Sync());
  const std::shared_lock unlogged(store.unlogged_changes());
  return store.snapshots().HideUntilDone(
      store.db(), [&] { return store.recovery().Ingest(store.db(), batches); });
}

}  // namespace

void CommitAsBatch(const Store& store, StagedWrites& staged, Durability durability) {
  rocksdb::WriteBatch batch(staged.bytes());
  for (const SpaceWrites& space : staged.spaces()) {
    rocksdb::ColumnFamilyHandle* const family = store.FamilyOf(space.space);
    for (const StagedWrite& write : space.writes) {
      const rocksdb::Slice key = write.key();
      const std::array<rocksdb::Slice, 2> value = {write.head(), write.tail()};
      Check(write.is_erase() ? batch.Delete(family, key)
                             : batch.Put(family, {&key, 1}, {value.data(), value.size()}));
    }
  }
  Check(store.Write(batch, /*sync=*/durability == Durability::kDurable));
}

bool CommitAsFiles(const Store& store, StagedWrites& staged, const std::string& file_prefix) {
  if (store.recovery().has_ever_stopped()) return false;
  RunInParallel(staged.spaces().size(), [&](size_t index) { staged.spaces()[index].Sort(); });
  const std::vector<PlannedFile> files = PlanFiles(store, staged, file_prefix);
  const absl::Cleanup remove_leftovers = [&files] {
    std::error_code ignored;
    for (const PlannedFile& file : files) std::filesystem::remove(file.path, ignored);
  };
  RunInParallel(files.size(), [&](size_t index) { WriteFile(store, files[index]); });
  return Ingest(store, files);
}

}  // namespace colonnade::rocks
