colonnade_layer(open
  SOURCES open.cc
  PUBLIC colonnade_api
  PRIVATE colonnade_table colonnade_rocksdb_engine)
add_library(colonnade::colonnade ALIAS colonnade_open)
