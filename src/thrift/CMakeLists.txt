# Only the structs of the generated code are used. The linker drops its clients and processors.
set(generated_dir ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(generated)
foreach(idl Client Hql Colonnade)
  list(APPEND generated ${generated_dir}/${idl}_types.cpp ${generated_dir}/${idl}Service.cpp)
endforeach()
file(MAKE_DIRECTORY ${generated_dir})
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${THRIFT_COMPILER} -recurse -out ${generated_dir}
          --gen cpp:no_skeleton,moveable_types,no_default_operators
          ${CMAKE_CURRENT_SOURCE_DIR}/idl/Colonnade.thrift
  DEPENDS idl/Client.thrift idl/Hql.thrift idl/Colonnade.thrift)
add_library(colonnade_thrift_structs STATIC ${generated})
target_include_directories(colonnade_thrift_structs SYSTEM PUBLIC ${generated_dir})
target_compile_options(colonnade_thrift_structs PRIVATE -w -ffunction-sections -fvisibility=hidden)
target_link_options(colonnade_thrift_structs INTERFACE -Wl,--gc-sections)
target_link_libraries(colonnade_thrift_structs PUBLIC PkgConfig::thrift)
# Optimising these 70,000 lines takes minutes, and the time per cell is spent in *_types.cpp.
list(FILTER generated INCLUDE REGEX "Service")
set_source_files_properties(${generated} PROPERTIES COMPILE_OPTIONS -O0)

colonnade_layer(thrift_wire
  SOURCES
    wire/channel.cc
    wire/frames.cc
    wire/packed_cells.cc
    wire/pending_cells.cc
    wire/query_structs.cc
    wire/schema_structs.cc
    wire/socket.cc
    wire/structs.cc
    wire/tls.cc
  PUBLIC colonnade_api colonnade_thrift_structs
  PRIVATE OpenSSL::SSL)

colonnade_layer(thrift_client
  SOURCES
    client/connections.cc
    client/remote_database.cc
    client/remote_index.cc
    client/remote_queries.cc
    client/remote_table.cc
  PUBLIC colonnade_api
  PRIVATE colonnade_thrift_wire)

colonnade_layer(thrift_server
  SOURCES
    server/async_handles.cc
    server/async_methods.cc
    server/call.cc
    server/call_metrics.cc
    server/catalog_methods.cc
    server/cell_encodings.cc
    server/connection.cc
    server/future.cc
    server/handles.cc
    server/hql_methods.cc
    server/library_handles.cc
    server/library_methods.cc
    server/mutators.cc
    server/old_names.cc
    server/query_methods.cc
    server/read_methods.cc
    server/reaper.cc
    server/scan_specs.cc
    server/scanner.cc
    server/server.cc
    server/service.cc
    server/shared_mutators.cc
    server/throttled_log.cc
    server/write_methods.cc
  PUBLIC colonnade_api
  PRIVATE colonnade_access colonnade_hql colonnade_thrift_wire)
target_include_directories(colonnade_thrift_server PRIVATE ${PROJECT_SOURCE_DIR}/clients/cpp)
