colonnade_test(engine
  SOURCES contract_test.cc directory_test.cc pinning_test.cc row_cache_test.cc
          scan_compactor_test.cc tombstone_compactor_test.cc
  LIBRARIES colonnade_test_support)
