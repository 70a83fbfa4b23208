colonnade_test(model SOURCES encodings_test.cc open_test.cc LIBRARIES colonnade_test_support)
