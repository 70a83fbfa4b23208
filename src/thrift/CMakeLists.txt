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
target_compile_options(colonnade_thrift_structs PRIVATE -w -ffunction-sections)
target_link_options(colonnade_thrift_structs INTERFACE -Wl,--gc-sections)
target_link_libraries(colonnade_thrift_structs PUBLIC PkgConfig::thrift)
# Optimising these 70,000 lines takes minutes, and the time per cell is spent in *_types.cpp.
list(FILTER generated INCLUDE REGEX "Service")
set_source_files_properties(${generated} PROPERTIES COMPILE_OPTIONS -O0)

colonnade_layer(thrift
  SOURCES
    change_structs.cc
    channel.cc
    frames.cc
    packed_cells.cc
    packed_rows.cc
    pending_cells.cc
    query_structs.cc
    schema_structs.cc
    structs.cc
  PUBLIC colonnade_api colonnade_net colonnade_thrift_structs)
