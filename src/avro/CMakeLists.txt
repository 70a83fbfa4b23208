colonnade_layer(avro
  SOURCES
    binary.cc
    compression.cc
    container.cc
    json.cc
    record.cc
    resolution.cc
    schema.cc
    value.cc
  PUBLIC colonnade_model
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::snappy PkgConfig::zstd ZLIB::ZLIB)
