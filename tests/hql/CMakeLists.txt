colonnade_test(hql SOURCES load_test.cc statements_test.cc LIBRARIES colonnade_test_database)
