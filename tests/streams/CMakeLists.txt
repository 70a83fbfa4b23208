colonnade_test(streams
  SOURCES contract.cc rig.cc sources_test.cc stages_test.cc
  LIBRARIES colonnade_test_database)
