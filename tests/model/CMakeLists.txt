colonnade_test(model SOURCES encodings_test.cc)
