colonnade_test(objects
  SOURCES conflict_test.cc evolution_test.cc mapping_test.cc query_test.cc store_test.cc
          update_test.cc
  LIBRARIES colonnade_test_database)
