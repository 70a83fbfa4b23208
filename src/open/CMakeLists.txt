colonnade_layer(open
  SOURCES available_memory.cc location.cc open.cc
  PUBLIC colonnade_api
  PRIVATE absl::strings PkgConfig::re2 colonnade_table colonnade_mongodb_engine colonnade_rocksdb_engine
          colonnade_remote)
