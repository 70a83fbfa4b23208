# What statements and the library's columnar results use.
colonnade_layer(formats
  SOURCES
    arrow/c_interface.cc
    arrow/column.cc
    cells/cell_format.cc
    cells/cell_writer.cc
    cells/escapes.cc
    cells/load_format.cc
    column_text.cc
    pivot.cc
    time_text.cc
  PUBLIC colonnade_api
  PRIVATE absl::random_random absl::strings absl::time colonnade_io PkgConfig::re2)

# The formats with a record for each row, which only the program reads and writes.
colonnade_layer(row_formats PROGRAM_ONLY
  SOURCES
    csv/csv_reader.cc
    csv/csv_writer.cc
    csv/field_splitter.cc
    csv/formula_guard.cc
    csv/layout.cc
    jsonl/jsonl_reader.cc
    jsonl/jsonl_writer.cc
    record_reader.cc
    result_writer.cc
    row_writer.cc
    table/table_writer.cc
    table/visible_text.cc
  PUBLIC colonnade_api
  PRIVATE colonnade_formats colonnade_io nlohmann_json::nlohmann_json)
