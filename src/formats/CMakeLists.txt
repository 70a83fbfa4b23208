colonnade_layer(formats
  SOURCES
    arrow/c_interface.cc
    arrow/column.cc
    cells/cell_format.cc
    cells/cell_writer.cc
    cells/escapes.cc
    cells/load_format.cc
    column_text.cc
    csv/csv_reader.cc
    csv/csv_writer.cc
    csv/field_splitter.cc
    csv/formula_guard.cc
    csv/layout.cc
    jsonl/jsonl_reader.cc
    jsonl/jsonl_writer.cc
    pivot.cc
    record_reader.cc
    result_file.cc
    result_writer.cc
    row_writer.cc
    table/table_writer.cc
    table/visible_text.cc
    text_rows.cc
    time_text.cc
  PUBLIC colonnade_api
  PRIVATE absl::random_random absl::strings absl::time colonnade_io nlohmann_json::nlohmann_json
          PkgConfig::re2)
