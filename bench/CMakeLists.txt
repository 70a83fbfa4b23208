set(benchmarks bigtable objects overwrites queries scale transactions wide_row)
if(COLONNADE_MONGODB)
  list(APPEND benchmarks cluster)
endif()
foreach(name IN LISTS benchmarks)
  add_executable(${name}_bench ${name}_bench.cc)
  target_link_libraries(${name}_bench PRIVATE colonnade_test_support)
  if(NOT COLONNADE_SANITIZE)  # They have the program's allocator.
    target_link_libraries(${name}_bench PRIVATE PkgConfig::jemalloc)
  endif()
endforeach()
target_link_libraries(bigtable_bench PRIVATE ${ROCKSDB_LIBRARY} rocksdb_headers)
if(COLONNADE_MONGODB)
  target_link_libraries(cluster_bench PRIVATE PkgConfig::mongoc)
endif()

# This one is compared with Python, so it has the same library and allocator.
add_executable(scan_rate scan_rate.cc)
target_link_libraries(scan_rate PRIVATE colonnade_test_support)
