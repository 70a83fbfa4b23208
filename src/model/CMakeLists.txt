colonnade_layer(model
  SOURCES
    arena.cc
    cell.cc
    condition.cc
    error.cc
    guid.cc
    mutation_rules.cc
    number.cc
    ordered_bytes.cc
    packed_fields.cc
    path.cc
    pattern_matcher.cc
    query_rules.cc
    query_text.cc
    scan_spec.cc
    schema.cc
    text.cc
    token.cc
    utf8.cc
    version.cc
  PRIVATE absl::strings PkgConfig::re2 PkgConfig::uuid ZLIB::ZLIB)
set_source_files_properties(version.cc PROPERTIES
  COMPILE_DEFINITIONS COLONNADE_VERSION="${PROJECT_VERSION}")
