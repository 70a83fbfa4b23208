colonnade_layer(index
  SOURCES
    declared_index.cc
    family_index.cc
    order_key.cc
  PUBLIC colonnade_engine colonnade_exec)
