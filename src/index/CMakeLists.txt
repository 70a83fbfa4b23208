colonnade_layer(index
  SOURCES
    declared_index.cc
    order_key.cc
    row_candidates.cc
    term_index.cc
  PUBLIC colonnade_engine colonnade_exec)
