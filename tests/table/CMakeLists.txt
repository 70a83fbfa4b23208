colonnade_test(table
  SOURCES catalog_test.cc clock_test.cc family_ids_test.cc family_index_test.cc packs_test.cc peer_messages_test.cc
          read_ahead_test.cc row_cursor_test.cc scan_test.cc versions_test.cc write_test.cc
  LIBRARIES colonnade_test_database)
colonnade_test(large SOURCES large_test.cc LIBRARIES colonnade_test_database)
colonnade_test(histories SOURCES model_table.cc histories_test.cc LIBRARIES colonnade_test_database)
colonnade_test(transactions SOURCES changes_test.cc serializability_test.cc transactions_test.cc
  LIBRARIES colonnade_test_database)
