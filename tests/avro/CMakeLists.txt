colonnade_test(avro SOURCES avro_test.cc LIBRARIES colonnade_test_support)
