colonnade_test(server
  SOURCES connections_test.cc fork_test.cc health_test.cc idle_test.cc request_test.cc
          suspension_test.cc
  LIBRARIES colonnade_test_database)
