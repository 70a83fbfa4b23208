colonnade_layer(server PROGRAM_ONLY
  SOURCES
    connection.cc
    deadlines.cc
    grants.cc
    guarded_database.cc
    guarded_table.cc
    handles.cc
    host.cc
    listener.cc
    metrics.cc
    mutator.cc
    reaper.cc
    request.cc
    scanner.cc
    security.cc
    session.cc
    throttled_log.cc
  PUBLIC colonnade_api colonnade_net absl::function_ref
  PRIVATE colonnade_io colonnade_objects prometheus-cpp::core)
