add_executable(colonnade_program
  arguments.cc
  backup_commands.cc
  console_command.cc
  copy_command.cc
  export_command.cc
  import_command.cc
  location.cc
  main.cc
  objects/object_files.cc
  objects/objects_command.cc
  output/output.cc
  output/result_printer.cc
  serve_command.cc
  shell/interrupts.cc
  shell/line_source.cc
  shell/progress_display.cc
  shell/shell.cc
  shell_command.cc
  watch_command.cc)
set_target_properties(colonnade_program PROPERTIES OUTPUT_NAME colonnade)
if(COLONNADE_SANITIZE)  # Suppressions can name only a shared library.
  target_link_libraries(colonnade_program PRIVATE colonnade_internals)
else()
  # The program holds the layers and RocksDB, whose shared library spends a fifth of a scan looking
  # up its own functions and thread-local variables. RocksDB comes first so that its copies of
  # templates are kept, and not those of generated code that is not optimised.
  target_include_directories(colonnade_program PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(colonnade_program PRIVATE ${ROCKSDB_PROGRAM_LIBRARY} ${all_layers}
                                                  PkgConfig::jemalloc)
endif()
target_link_libraries(colonnade_program PRIVATE
  absl::flat_hash_set absl::strings CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  PkgConfig::edit)

configure_file(ht.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ht COPYONLY)
