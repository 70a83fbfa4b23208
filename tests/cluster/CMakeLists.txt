colonnade_test(mongodb_find SOURCES find_test.cc LIBRARIES colonnade_test_support PkgConfig::mongoc)
target_compile_options(mongodb_find_test PRIVATE -Wno-ignored-attributes)

# These need a cluster, so `./dev test cluster` runs them, and ctest does not.
add_executable(peers_test peers_test.cc)
target_link_libraries(peers_test PRIVATE colonnade_test_support GTest::gtest_main)
