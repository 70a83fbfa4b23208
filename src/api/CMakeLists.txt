colonnade_layer(api
  SOURCES
    health.cc
    index_reader.cc
    integrator.cc
    result_budget.cc
    row_cursor.cc
    table.cc
  PUBLIC colonnade_exec)
