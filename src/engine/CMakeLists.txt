colonnade_layer(engine
  SOURCES clock_tolerance.cc key_range.cc peers.cc row_locks.cc
  PUBLIC colonnade_model absl::flat_hash_map absl::function_ref
  PRIVATE colonnade_exec)

if(COLONNADE_MONGODB)
  colonnade_layer(mongodb_engine
    SOURCES
      mongodb/bson.cc
      mongodb/chunks.cc
      mongodb/claimed_snapshot.cc
      mongodb/client.cc
      mongodb/commit_groups.cc
      mongodb/committer.cc
      mongodb/fetcher.cc
      mongodb/find.cc
      mongodb/guard.cc
      mongodb/keys.cc
      mongodb/mongo_peers.cc
      mongodb/mongodb_engine.cc
      mongodb/reader.cc
      mongodb/routing.cc
      mongodb/row_read.cc
      mongodb/session.cc
      mongodb/setup.cc
      mongodb/slots.cc
      mongodb/transaction.cc
      mongodb/write_set.cc
    PUBLIC colonnade_engine
    PRIVATE colonnade_exec PkgConfig::mongoc)
  # bson_t is declared with an alignment, which GCC warns of wherever a template names it.
  target_compile_options(colonnade_mongodb_engine PRIVATE -Wno-ignored-attributes)
else()
  colonnade_layer(mongodb_engine SOURCES mongodb/left_out.cc PUBLIC colonnade_engine)
endif()

colonnade_layer(rocksdb_engine
  SOURCES
    rocksdb/backup_checksums.cc
    rocksdb/backup_directory.cc
    rocksdb/backup_env.cc
    rocksdb/backups.cc
    rocksdb/change_clock.cc
    rocksdb/commit.cc
    rocksdb/directory_lock.cc
    rocksdb/disk_reserve.cc
    rocksdb/entry_tree.cc
    rocksdb/file_spaces.cc
    rocksdb/group_commit.cc
    rocksdb/info_log.cc
    rocksdb/inventory.cc
    rocksdb/marked_directory.cc
    rocksdb/memtable.cc
    rocksdb/pinning.cc
    rocksdb/range_tombstones.cc
    rocksdb/record_file.cc
    rocksdb/recovery.cc
    rocksdb/rocksdb_engine.cc
    rocksdb/row_cache.cc
    rocksdb/row_lru.cc
    rocksdb/scan_compactor.cc
    rocksdb/snapshots.cc
    rocksdb/staged_writes.cc
    rocksdb/store.cc
    rocksdb/store_env.cc
    rocksdb/store_files.cc
    rocksdb/store_reader.cc
    rocksdb/stored_keys.cc
    rocksdb/timestamps.cc
    rocksdb/tombstone_compactor.cc
    rocksdb/verify_files.cc
    rocksdb/wal_file.cc
    rocksdb/wal_room.cc
  PUBLIC colonnade_engine
  # The library and the program each link their own RocksDB.
  PRIVATE absl::cleanup Boost::headers colonnade_exec colonnade_io rocksdb_headers)
