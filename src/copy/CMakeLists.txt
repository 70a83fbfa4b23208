colonnade_layer(copy
  SOURCES copy.cc database_source.cc hypertable_source.cc table_copy.cc
  PUBLIC colonnade_api
  PRIVATE absl::hash colonnade_objects colonnade_remote colonnade_thrift)
