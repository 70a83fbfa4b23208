colonnade_layer(spill
  SOURCES scratch_file.cc sorter.cc
  PUBLIC colonnade_exec)
