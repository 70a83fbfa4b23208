# disk.cc stands in for functions of the C library, so RocksDB must see these programs' symbols.
add_library(colonnade_test_faults OBJECT disk.cc workload.cc)
target_link_libraries(colonnade_test_faults PUBLIC colonnade_test_support)
set_source_files_properties(disk.cc PROPERTIES COMPILE_OPTIONS -fvisibility=default)

colonnade_test(faults SOURCES backup_test.cc disk_test.cc salvage_test.cc wal_room_test.cc
  LIBRARIES colonnade_test_faults)
colonnade_test(harm SOURCES harm_test.cc LIBRARIES colonnade_test_support)
add_executable(crash_tester crash_tester.cc)
target_link_libraries(crash_tester PRIVATE colonnade_test_faults)
set_target_properties(faults_test crash_tester PROPERTIES ENABLE_EXPORTS ON)

add_test(NAME crashes COMMAND crash_tester 40)
add_test(NAME crashes_with_streams COMMAND crash_tester 20 --streams --pack-at-random)
add_test(NAME crashes_always_packed COMMAND crash_tester 10 --pack-always)
add_test(NAME crashes_never_packed COMMAND crash_tester 10 --pack-never)
add_test(NAME crashes_without_syncs COMMAND crash_tester 40 --skip-log-syncs)
set_tests_properties(crashes_without_syncs PROPERTIES PASS_REGULAR_EXPRESSION "LOST: |TORN: ")
