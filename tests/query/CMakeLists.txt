colonnade_test(query
  SOURCES declared_index_test.cc host_program_test.cc integrator_test.cc
  LIBRARIES colonnade_test_database)
# It has a program of its own because it replaces operator new.
colonnade_test(query_cost
  SOURCES heap_meter.cc query_cost_test.cc
  LIBRARIES colonnade_test_database)
colonnade_test(random_queries
  SOURCES query_maker.cc random_queries_test.cc
  LIBRARIES colonnade_test_database)
