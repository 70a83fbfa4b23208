colonnade_layer(io
  SOURCES
    atomic_file.cc
    data_file.cc
    failure.cc
    file.cc
    input_stream.cc
    line_reader.cc
    spool_file.cc
    text_reader.cc
  PUBLIC colonnade_exec
  PRIVATE absl::random_random Iconv::Iconv ZLIB::ZLIB)
