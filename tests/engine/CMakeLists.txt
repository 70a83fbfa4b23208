# Only the tests that include RocksDB's headers are compiled again for another RocksDB.
add_library(colonnade_test_store OBJECT scan_compactor_test.cc)
target_link_libraries(colonnade_test_store PRIVATE colonnade_test_support rocksdb_headers)

colonnade_test(engine
  SOURCES contract_test.cc directory_test.cc entry_tree_test.cc pinning_test.cc row_cache_test.cc
          row_locks_test.cc row_lru_test.cc tombstone_compactor_test.cc
  LIBRARIES colonnade_test_store colonnade_test_support ${ROCKSDB_LIBRARY})
