colonnade_layer(api
  SOURCES
    log.cc
    result_budget.cc
    row_cursor.cc
    table.cc
  PUBLIC colonnade_exec
  PRIVATE spdlog::spdlog)
