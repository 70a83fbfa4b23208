colonnade_layer(hypertable
  SOURCES errors.cc mutations.cc scans.cc schema_xml.cc schemas.cc
  PUBLIC colonnade_api
  PRIVATE absl::strings pugixml::pugixml)
