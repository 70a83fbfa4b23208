#pragma once

#include <rocksdb/file_system.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "engine/rocksdb/inventory.h"
#include "engine/rocksdb/marked_directory.h"

namespace colonnade::rocks {

// The files of one store. Left to itself, RocksDB takes a damaged log or MANIFEST for a shorter
// one, and then deletes the table files that the shorter MANIFEST does not list. This class checks
// those files before RocksDB reads them, and as its file system keeps the inventory that they are
// checked against. Thread-safe.
class StoreFiles final : public rocksdb::FileSystemWrapper {
 public:
  // Throws kCorruption, naming the file, unless every acknowledged commit can be recovered. With
  // `salvage` it instead gives up the commits from the first fault in the logs on.
  StoreFiles(const MarkedDirectory& database, bool salvage);

  const std::string& path() const { return path_; }
  Inventory& inventory() { return inventory_; }

  // To be called once RocksDB has opened the store.
  void NoteOpened() { keeps_table_files_ = false; }
  // To be called once RocksDB has closed it. If `is_flushed`, the logs hold nothing that the table
  // files lack, and are removed.
  void NoteClosed(bool is_flushed);

  const char* Name() const override { return "colonnade.StoreFiles"; }
  rocksdb::IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                                    std::unique_ptr<rocksdb::FSWritableFile>* file,
                                    rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus DeleteFile(const std::string& path, const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* debug) override;
  // The lock on the directory does the work of these. RocksDB's own list of locks would be
  // inherited by a child of fork(), and keep it out after its parent has closed the store.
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
  void CheckManifest(const std::string& name, const Inventory::Contents& expected, bool salvage);
  void CheckLogs(const Inventory::Contents& expected, bool salvage);
  // Cuts the log `first` at `sound_bytes`, and takes away those that follow it.
  void GiveUpLogs(const std::string& first, uint64_t sound_bytes);
  // Returns an unused path for a file that leaves the store but may still be wanted.
  std::string SetAsidePathFor(const std::string& name) const;
  // Syncs the logs, and lists each with its size.
  void SyncLogs(Inventory::Contents& contents) const;

  const std::string path_;
  const std::string set_aside_;
  Inventory inventory_;
  rocksdb::FileLock no_lock_;
  // Without an inventory, a table file that the MANIFEST lacks may be a sign that the MANIFEST has
  // lost its end. Such a file is set aside rather than deleted.
  std::atomic<bool> keeps_table_files_ = false;
  std::mutex logs_mutex_;  // Keeps a log that is being deleted from being listed again.
};

}  // namespace colonnade::rocks
