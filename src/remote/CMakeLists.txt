colonnade_layer(remote
  SOURCES connections.cc remote_database.cc remote_index.cc remote_queries.cc remote_scan.cc
          remote_table.cc
  PUBLIC colonnade_api
  PRIVATE colonnade_hypertable colonnade_thrift)
