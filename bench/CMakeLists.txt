foreach(program bigtable_bench cluster_bench objects_bench overwrites_bench queries_bench
                scale_bench scan_rate wide_row_bench)
  add_executable(${program} ${program}.cc)
  target_link_libraries(${program} PRIVATE colonnade_test_support)
endforeach()
target_link_libraries(bigtable_bench PRIVATE ${ROCKSDB_LIBRARY})
target_link_libraries(cluster_bench PRIVATE PkgConfig::mongoc)

# They have the program's allocator, but for the one that is compared with Python.
if(NOT COLONNADE_SANITIZE)
  foreach(bench bigtable cluster objects overwrites queries scale wide_row)
    target_link_libraries(${bench}_bench PRIVATE PkgConfig::jemalloc)
  endforeach()
endif()
