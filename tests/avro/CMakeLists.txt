colonnade_test(avro SOURCES avro_test.cc)
