colonnade_test(hql SOURCES export_test.cc statements_test.cc LIBRARIES colonnade_test_database)
