colonnade_layer(open
  SOURCES open.cc
  PUBLIC colonnade_api
  PRIVATE colonnade_table colonnade_mongodb_engine colonnade_rocksdb_engine
          colonnade_thrift_client)
