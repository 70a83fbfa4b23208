colonnade_layer(api
  SOURCES
    combined_reader.cc
    health.cc
    index_reader.cc
    listing.cc
    result_budget.cc
    row_cursor.cc
    row_store.cc
    table.cc
  PUBLIC colonnade_exec colonnade_spill absl::function_ref)
