colonnade_layer(api
  SOURCES
    result_budget.cc
    table.cc
  PUBLIC colonnade_exec)
