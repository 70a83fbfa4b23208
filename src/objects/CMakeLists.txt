colonnade_layer(objects
  SOURCES
    cell_text.cc
    change_buffer.cc
    conditional_writes.cc
    field_types.cc
    filter.cc
    filter_text.cc
    history.cc
    key_field.cc
    layout.cc
    mapping.cc
    object_decoder.cc
    object_encoder.cc
    query.cc
    registry.cc
    result.cc
    store.cc
  PUBLIC colonnade_api colonnade_avro
  PRIVATE absl::strings colonnade_query colonnade_sql nlohmann_json::nlohmann_json pugixml::pugixml)
# GCC 12 takes the members of a variant that are not in use for uninitialised reads.
target_compile_options(colonnade_objects PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
