colonnade_layer(api
  SOURCES
    hypertable_writes.cc
    log.cc
    result_budget.cc
    table.cc
  PUBLIC colonnade_exec
  PRIVATE spdlog::spdlog)
