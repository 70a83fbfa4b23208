colonnade_test(copy SOURCES copy_test.cc LIBRARIES colonnade_test_database)
