colonnade_layer(import
  SOURCES decoded_reader.cc family_import.cc import.cc inference.cc kept_records.cc preview.cc
          source.cc typed_import.cc unique_values.cc
  PUBLIC colonnade_api
  PRIVATE absl::flat_hash_map absl::strings colonnade_formats colonnade_io colonnade_sql)
