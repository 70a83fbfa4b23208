colonnade_layer(spill
  SOURCES record_sort.cc scratch_file.cc sorter.cc
  PUBLIC colonnade_exec)
