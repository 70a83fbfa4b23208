colonnade_layer(thrift_protocols PROGRAM_ONLY
  SOURCES
    hypertable/async_handles.cc
    hypertable/async_methods.cc
    hypertable/catalog_methods.cc
    hypertable/cell_encodings.cc
    hypertable/future.cc
    hypertable/hql_methods.cc
    hypertable/old_names.cc
    hypertable/read_methods.cc
    hypertable/scan_specs.cc
    hypertable/shared_mutators.cc
    hypertable/write_methods.cc
    native/library_handles.cc
    native/library_methods.cc
    native/query_methods.cc
    native/sql_methods.cc
    thrift/service.cc
    thrift_server.cc
  PUBLIC colonnade_server
  PRIVATE colonnade_hql colonnade_hypertable colonnade_thrift)
target_include_directories(colonnade_thrift_protocols PRIVATE ${PROJECT_SOURCE_DIR}/clients/cpp)

colonnade_layer(http_protocol PROGRAM_ONLY
  SOURCES http/listener.cc http/monitor.cc
  PUBLIC colonnade_server
  PRIVATE httplib::httplib)

add_subdirectory(bigtable)
