colonnade_layer(io
  SOURCES atomic_file.cc data_file.cc file.cc line_reader.cc
  PUBLIC colonnade_exec
  PRIVATE absl::random_random ZLIB::ZLIB)
