colonnade_layer(model
  SOURCES
    arena.cc
    calendar.cc
    cell.cc
    condition.cc
    decimal.cc
    error.cc
    gc_rules.cc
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
    table_shape.cc
    text.cc
    token.cc
    types.cc
    utf8.cc
    version.cc
  PRIVATE absl::civil_time absl::strings PkgConfig::re2 PkgConfig::uuid ZLIB::ZLIB)
set_source_files_properties(version.cc PROPERTIES
  COMPILE_DEFINITIONS COLONNADE_VERSION="${PROJECT_VERSION}")
