# These need a cluster, so `./dev test cluster` runs them, and ctest does not.
add_executable(peers_test peers_test.cc)
target_link_libraries(peers_test PRIVATE colonnade_test_support GTest::gtest_main)
