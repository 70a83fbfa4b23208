colonnade_test(query
  SOURCES declared_index_test.cc integrator_test.cc language_test.cc
  LIBRARIES colonnade_test_database)
colonnade_test(random_queries
  SOURCES query_maker.cc random_queries_test.cc
  LIBRARIES colonnade_test_database)
