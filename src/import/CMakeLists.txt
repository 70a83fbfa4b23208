colonnade_layer(import PROGRAM_ONLY
  SOURCES import.cc
  PUBLIC colonnade_api
  PRIVATE absl::flat_hash_map colonnade_io colonnade_row_formats)
