add_library(colonnade_test_contract STATIC contract.cc rig.cc)
target_include_directories(colonnade_test_contract PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(colonnade_test_contract PUBLIC colonnade_test_basics GTest::gtest)

colonnade_test(sources
  SOURCES sources_test.cc
  LIBRARIES colonnade_test_contract colonnade_test_database)

# It links only the two lowest layers, so that each sanitizer builds it in a minute or two.
colonnade_test(stages
  SOURCES stages_test.cc
  LIBRARIES colonnade_test_contract colonnade_exec colonnade_model fmt::fmt)
target_include_directories(stages_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
