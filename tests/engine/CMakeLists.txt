colonnade_test(engine SOURCES contract_test.cc directory_test.cc)
