colonnade_layer(index
  SOURCES
    row_candidates.cc
    term_index.cc
  PUBLIC colonnade_engine colonnade_exec)
