colonnade_precompile(colonnade_headers)
target_compile_options(colonnade_headers PRIVATE -fno-semantic-interposition)

# Lowest first. docs/architecture.md says what each is for, and what it may include.
foreach(layer model exec io net spill api engine index query table formats sql hypertable hql avro
              objects columnar thrift remote copy import open server protocols script console)
  add_subdirectory(${layer})
endforeach()
get_property(all_layers GLOBAL PROPERTY COLONNADE_ALL_LAYERS)
get_property(library_layers GLOBAL PROPERTY COLONNADE_LIBRARY_LAYERS)

# The library is shared, so that a program needs none of its dependencies' headers or flags. It
# exports only what include/colonnade declares.
add_library(colonnade SHARED)
add_library(colonnade::colonnade ALIAS colonnade)
set_target_properties(colonnade PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_compile_features(colonnade PUBLIC cxx_std_20)
target_include_directories(colonnade PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(colonnade PRIVATE ${library_layers} ${ROCKSDB_LIBRARY})
target_link_options(colonnade PRIVATE -Wl,--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
# Otherwise a program's own copies of inline functions, which may not be optimised, replace the
# library's.
target_link_options(colonnade PRIVATE -Wl,-Bsymbolic-functions)

# For the tests and the benchmarks, which also use the headers of src/.
add_library(colonnade_internals STATIC EXCLUDE_FROM_ALL)
target_include_directories(colonnade_internals PUBLIC ${PROJECT_SOURCE_DIR}/include
                                                      ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(colonnade_internals PUBLIC fmt::fmt absl::function_ref Threads::Threads
                                          PRIVATE ${all_layers} ${ROCKSDB_LIBRARY})

add_subdirectory(cli)
