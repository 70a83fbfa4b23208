add_library(colonnade_bench_support INTERFACE)
target_link_libraries(colonnade_bench_support INTERFACE colonnade::colonnade colonnade_test_support)

foreach(bench cluster objects queries wide_row)
  add_executable(${bench}_bench ${bench}_bench.cc)
  target_link_libraries(${bench}_bench PRIVATE colonnade_bench_support PkgConfig::jemalloc)
endforeach()
target_link_libraries(cluster_bench PRIVATE PkgConfig::mongoc)
