colonnade_layer(import
  SOURCES delimited.cc field_splitter.cc import.cc json_lines.cc records.cc text_input.cc
  PUBLIC colonnade_api
  PRIVATE absl::flat_hash_map colonnade_hql nlohmann_json::nlohmann_json)
