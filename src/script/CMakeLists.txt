colonnade_layer(script PROGRAM_ONLY
  SOURCES completion.cc script_reader.cc
  PRIVATE absl::strings colonnade_model)
