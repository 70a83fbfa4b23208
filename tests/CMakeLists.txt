find_package(GTest REQUIRED)
pkg_check_modules(sqlite3 REQUIRED IMPORTED_TARGET sqlite3)

# Optimising test code takes far longer than it saves.
add_compile_options(-O0)

colonnade_precompile(colonnade_test_headers <filesystem> <random> <gmock/gmock.h>)
target_link_libraries(colonnade_test_headers PRIVATE GTest::gmock)
# It needs the flags of the programs that use it.
set_target_properties(colonnade_test_headers PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(colonnade_test_headers PRIVATE -fPIE)

# The support that needs no part of the library.
add_library(colonnade_test_basics STATIC support/seed.cc)
target_include_directories(colonnade_test_basics PUBLIC .)

add_library(colonnade_test_support STATIC support/cells.cc support/cluster.cc support/sqlite.cc
            support/temp_directory.cc)
target_link_libraries(colonnade_test_support PUBLIC colonnade_test_basics colonnade_internals
                      GTest::gmock PkgConfig::sqlite3)

# A real database at every location: support/database_test.h and support/test_database.h.
add_library(colonnade_test_database STATIC support/database_test.cc support/test_database.cc)
target_link_libraries(colonnade_test_database PUBLIC colonnade_test_support)

foreach(suite model engine streams table hql query scripts avro objects copy server format faults fuzz
              programs console python)
  add_subdirectory(${suite})
endforeach()
if(COLONNADE_BIGTABLE)
  add_subdirectory(bigtable)
endif()
if(COLONNADE_MONGODB)
  add_subdirectory(cluster)
endif()
