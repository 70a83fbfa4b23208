colonnade_layer(cli
  SOURCES
    objects/filter_text.cc
    objects/object_files.cc
    objects/objects_command.cc
    output/csv_sheet.cc
    output/json_sheet.cc
    output/output.cc
    output/result_printer.cc
    output/sheet.cc
    output/table_sheet.cc
    shell/completion.cc
    shell/interrupts.cc
    shell/line_source.cc
    shell/progress_display.cc
    shell/script_reader.cc
    shell/shell.cc
  PUBLIC colonnade::colonnade
  PRIVATE absl::flat_hash_set absl::strings nlohmann_json::nlohmann_json PkgConfig::edit)

add_executable(colonnade_program copy_command.cc main.cc serve_command.cc shell_command.cc)
set_target_properties(colonnade_program PROPERTIES OUTPUT_NAME colonnade)
target_include_directories(colonnade_program PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(colonnade_program PRIVATE colonnade_cli colonnade_thrift_server CLI11::CLI11
                                                fmt::fmt)
if(NOT COLONNADE_SANITIZE)
  target_link_libraries(colonnade_program PRIVATE PkgConfig::jemalloc)
endif()
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O0)

configure_file(ht.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ht COPYONLY)
