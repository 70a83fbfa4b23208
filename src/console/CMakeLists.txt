file(GLOB page_files CONFIGURE_DEPENDS page/*)
set(embedded_page ${CMAKE_CURRENT_BINARY_DIR}/page_files.cc)
add_custom_command(
  OUTPUT ${embedded_page}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${page_files}" -DOUTPUT=${embedded_page}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_page.cmake
  DEPENDS ${page_files} embed_page.cmake
  VERBATIM)

colonnade_layer(console PROGRAM_ONLY
  SOURCES
    activity_calls.cc
    console.cc
    gate.cc
    import_calls.cc
    job.cc
    json.cc
    query_calls.cc
    result_events.cc
    table_calls.cc
    ${embedded_page}
  PUBLIC colonnade_api
  PRIVATE absl::cleanup absl::strings colonnade_formats colonnade_hql colonnade_import colonnade_io
          colonnade_script colonnade_server nlohmann_json::nlohmann_json OpenSSL::Crypto
          httplib::httplib)
