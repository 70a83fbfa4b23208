colonnade_layer(access
  SOURCES grants.cc guarded_database.cc guarded_table.cc
  PUBLIC colonnade_api
  PRIVATE colonnade_objects)
