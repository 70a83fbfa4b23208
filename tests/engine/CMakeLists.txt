colonnade_test(engine SOURCES format_test.cc LIBRARIES colonnade::colonnade colonnade_rocksdb_engine)
target_compile_definitions(engine_test PRIVATE COLONNADE_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
