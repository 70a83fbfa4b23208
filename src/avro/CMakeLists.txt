colonnade_layer(avro
  SOURCES
    binary.cc
    compression.cc
    container.cc
    json.cc
    logical_types.cc
    record.cc
    resolution.cc
    schema.cc
    value.cc
  PUBLIC colonnade_model
  PRIVATE BZip2::BZip2 LibLZMA::LibLZMA nlohmann_json::nlohmann_json Snappy::snappy
          PkgConfig::zstd ZLIB::ZLIB)
