colonnade_test(format SOURCES bytes_test.cc fixture_test.cc LIBRARIES colonnade_test_support)
target_compile_definitions(format_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
