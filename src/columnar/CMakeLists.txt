colonnade_layer(columnar
  SOURCES column_types.cc reader.cc
  PUBLIC colonnade_api
  PRIVATE colonnade_formats colonnade_objects)
# GCC 12 takes the members of a variant that are not in use for uninitialised reads.
target_compile_options(colonnade_columnar PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
