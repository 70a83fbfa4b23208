colonnade_layer(open
  SOURCES open.cc
  PUBLIC colonnade_api colonnade_copy colonnade_hql colonnade_objects
  PRIVATE colonnade_table colonnade_mongodb_engine colonnade_rocksdb_engine
          colonnade_thrift_client)
add_library(colonnade::colonnade ALIAS colonnade_open)
