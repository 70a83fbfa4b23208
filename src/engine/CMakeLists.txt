colonnade_layer(engine SOURCES key_range.cc PUBLIC colonnade_model absl::function_ref)

colonnade_layer(rocksdb_engine
  SOURCES
    rocksdb/commit.cc
    rocksdb/data_directory.cc
    rocksdb/rocksdb_engine.cc
    rocksdb/row_locks.cc
    rocksdb/staged_writes.cc
    rocksdb/store.cc
    rocksdb/store_reader.cc
    rocksdb/timestamps.cc
  PUBLIC colonnade_engine
  PRIVATE colonnade_exec ${ROCKSDB_LIBRARY})
