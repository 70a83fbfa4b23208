if(NOT COLONNADE_BIGTABLE)
  colonnade_layer(bigtable_protocol PROGRAM_ONLY SOURCES left_out.cc PUBLIC colonnade_server)
  return()
endif()

set(generated_dir ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_dir})
add_library(colonnade_bigtable_messages STATIC)
target_include_directories(colonnade_bigtable_messages SYSTEM PUBLIC ${generated_dir})
target_compile_options(colonnade_bigtable_messages PRIVATE -w)
target_link_libraries(colonnade_bigtable_messages PUBLIC grpc_with_protobuf)
# Only the benchmark's client needs the generated stubs.
add_library(colonnade_bigtable_stubs STATIC EXCLUDE_FROM_ALL)
target_compile_options(colonnade_bigtable_stubs PRIVATE -w)
# With assertions, a client calls a function that conda-forge's Abseil was built without.
target_compile_definitions(colonnade_bigtable_stubs PUBLIC NDEBUG)
target_link_libraries(colonnade_bigtable_stubs PUBLIC colonnade_bigtable_messages)
foreach(api bigtable_admin bigtable_data)
  set(protoc ${PROTOC} --proto_path ${CMAKE_CURRENT_SOURCE_DIR}/proto ${api}.proto)
  add_custom_command(OUTPUT ${generated_dir}/${api}.pb.cc DEPENDS proto/${api}.proto
    COMMAND ${protoc} --cpp_out ${generated_dir})
  add_custom_command(OUTPUT ${generated_dir}/${api}.grpc.pb.cc DEPENDS proto/${api}.proto
    COMMAND ${protoc} --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} --grpc_out ${generated_dir})
  target_sources(colonnade_bigtable_messages PRIVATE ${generated_dir}/${api}.pb.cc)
  target_sources(colonnade_bigtable_stubs PRIVATE ${generated_dir}/${api}.grpc.pb.cc)
endforeach()

colonnade_layer(bigtable_protocol PROGRAM_ONLY
  SOURCES
    admin_methods.cc
    byte_regex.cc
    call.cc
    call_threads.cc
    cell_block.cc
    chunk_writer.cc
    edit_methods.cc
    families.cc
    filter.cc
    filter_parser.cc
    filter_step.cc
    idempotency.cc
    mutations.cc
    names.cc
    pushdown.cc
    read_methods.cc
    request_parser.cc
    row_scan.cc
    row_set.cc
    rpc.cc
    server.cc
    service.cc
    status.cc
    write_methods.cc
  PUBLIC colonnade_server
  PRIVATE absl::cleanup absl::flat_hash_map absl::strings colonnade_bigtable_messages PkgConfig::re2)
