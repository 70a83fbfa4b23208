colonnade_layer(api
  SOURCES
    index_reader.cc
    integrator.cc
    log.cc
    result_budget.cc
    row_cursor.cc
    table.cc
  PUBLIC colonnade_exec
  PRIVATE spdlog::spdlog)
