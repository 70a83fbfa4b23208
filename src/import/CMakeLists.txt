colonnade_layer(import PROGRAM_ONLY
  SOURCES
    delimited.cc field_splitter.cc formula_guard.cc import.cc json_lines.cc layout.cc records.cc
    text_input.cc
  PUBLIC colonnade_api
  PRIVATE absl::flat_hash_map colonnade_hql nlohmann_json::nlohmann_json)
