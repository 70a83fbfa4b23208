colonnade_layer(api
  SOURCES
    combined_reader.cc
    health.cc
    index_reader.cc
    result_budget.cc
    row_cursor.cc
    table.cc
  PUBLIC colonnade_exec)
