add_executable(store_writer store_writer.cc)
target_link_libraries(store_writer PRIVATE colonnade_test_support)

colonnade_test(format SOURCES bytes_test.cc fixture_test.cc interchange_test.cc
  LIBRARIES colonnade_test_support)
target_compile_definitions(format_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(format_test store_writer)
