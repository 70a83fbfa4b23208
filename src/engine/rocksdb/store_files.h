#pragma once

#include <rocksdb/file_system.h>

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "engine/rocksdb/inventory.h"
#include "engine/rocksdb/marked_directory.h"
#include "engine/rocksdb/wal_file.h"

namespace colonnade::rocks {

// The files of one store. Left to itself, RocksDB takes a damaged log or MANIFEST for a shorter
// one, and then deletes the table files that the shorter MANIFEST does not list. This class checks
// those files before RocksDB reads them, and as its file system keeps the inventory that they are
// checked against. RocksDB sees a log without its room (wal_room.h). Thread-safe.
class StoreFiles final : public rocksdb::FileSystemWrapper {
 public:
  // Throws kCorruption, naming the file, unless every acknowledged commit can be recovered. With
  // `salvage` it instead gives up the commits from the first fault in the logs on.
  StoreFiles(const MarkedDirectory& database, bool salvage);

  // Returns the store's directory.
  const std::string& path() const { return path_; }
  // Returns the inventory, which this object keeps up to date.
  Inventory& inventory() { return inventory_; }

  // Must be called once RocksDB has opened the store. From then on the table files that it deletes
  // are not set aside.
  void NoteOpened() { keeps_table_files_ = false; }
  // Must be called once RocksDB has closed the store. If `is_flushed`, the WALs hold nothing that
  // the table files lack, and are removed.
  void NoteClosed(bool is_flushed);

  const char* Name() const override { return "colonnade.StoreFiles"; }
  rocksdb::IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                                    std::unique_ptr<rocksdb::FSWritableFile>* file,
                                    rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus NewSequentialFile(const std::string& path, const rocksdb::FileOptions& options,
                                      std::unique_ptr<rocksdb::FSSequentialFile>* file,
                                      rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus GetFileSize(const std::string& path, const rocksdb::IOOptions& options,
                                uint64_t* size, rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus DeleteFile(const std::string& path, const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* debug) override;
  // Locks nothing, since the lock on the directory does that work. RocksDB's own list of locks
  // would be inherited by a child of fork(), and keep it out after its parent has closed the store.
  rocksdb::IOStatus LockFile(const std::string& /*path*/, const rocksdb::IOOptions& /*options*/,
                             rocksdb::FileLock** lock,
                             rocksdb::IODebugContext* /*debug*/) override {
    *lock = &no_lock_;
    return rocksdb::IOStatus::OK();
  }
  rocksdb::IOStatus UnlockFile(rocksdb::FileLock* /*lock*/, const rocksdb::IOOptions& /*options*/,
                               rocksdb::IODebugContext* /*debug*/) override {
    return rocksdb::IOStatus::OK();
  }

 private:
  std::string PathOf(std::string_view name) const { return path_ + "/" + std::string(name); }

  // Returns the name of the MANIFEST that is in use.
  std::string ReadCurrent() const;
  // Throws kCorruption unless the MANIFEST has all that was durable. Cuts off any damage beyond
  // that.
  void CheckManifest(const std::string& name, const Inventory::Contents& expected, bool salvage);
  // Throws kCorruption at the first WAL that is damaged, cut short or missing, or with `salvage`
  // gives up the commits from there on.
  void CheckWals(const Inventory::Contents& expected, bool salvage);
  // Cuts the log `first` at `valid_bytes`, and takes away those that follow it.
  void GiveUpWals(const std::string& first, uint64_t valid_bytes);
  // Returns an unused path for a file that leaves the store but may still be wanted.
  std::string SetAsidePathFor(const std::string& name) const;
  // Syncs the logs, and lists each with its size.
  void SyncWals(Inventory::Contents& contents) const;
  // Returns where the size of a log is kept from now on, since its file may have room.
  std::shared_ptr<WalSize> TrackWal(const std::string& name);
  // Returns the size of a log that TrackWal() has been given, and nothing for any other file.
  std::optional<uint64_t> TrackedSize(const std::filesystem::path& file) const;

  const std::string path_;
  const std::string set_aside_;
  const bool is_shared_;
  Inventory inventory_;
  rocksdb::FileLock no_lock_;
  // Without an inventory, a table file that the MANIFEST lacks may be a sign that the MANIFEST has
  // lost its end. Such a file is set aside rather than deleted.
  std::atomic<bool> keeps_table_files_ = false;
  std::mutex wals_mutex_;  // Keeps a log that is being deleted from being listed again.
  mutable std::mutex sizes_mutex_;
  std::map<std::string, std::shared_ptr<WalSize>> wal_sizes_;  // By name.
};

}  // namespace colonnade::rocks
