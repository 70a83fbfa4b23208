colonnade_test(engine
  SOURCES contract_test.cc format_test.cc
  LIBRARIES colonnade::colonnade colonnade_mongodb_engine colonnade_rocksdb_engine)
