colonnade_layer(api
  SOURCES
    changes.cc
    combined_reader.cc
    health.cc
    index_reader.cc
    listing.cc
    result_budget.cc
    row_cursor.cc
    row_store.cc
    table.cc
    transact.cc
  PUBLIC colonnade_exec colonnade_spill absl::function_ref)
