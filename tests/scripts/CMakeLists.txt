colonnade_test(scripts
  SOURCES escapes.cc runner.cc runner_test.cc script.cc scripts_test.cc
  LIBRARIES colonnade_test_database)
set_source_files_properties(scripts_test.cc PROPERTIES
  COMPILE_DEFINITIONS COLONNADE_SCRIPTS="${CMAKE_CURRENT_SOURCE_DIR}")
