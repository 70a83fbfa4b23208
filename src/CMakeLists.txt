# Lowest first. docs/architecture.md says what each is for.
foreach(layer model exec api engine index table hql avro objects access thrift copy import open)
  add_subdirectory(${layer})
endforeach()

# The library is shared, so that a program needs none of its dependencies' headers or flags.
get_property(layers GLOBAL PROPERTY COLONNADE_LAYERS)
add_library(colonnade SHARED)
add_library(colonnade::colonnade ALIAS colonnade)
set_target_properties(colonnade PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_compile_features(colonnade PUBLIC cxx_std_20)
target_include_directories(colonnade PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(colonnade PRIVATE ${layers} ${ROCKSDB_LIBRARY})
# Otherwise a program's own copies of inline functions, which may not be optimised, replace the
# library's.
target_link_options(colonnade PRIVATE -Wl,-Bsymbolic-functions)

# For the tests and the Python module, which also use the headers of src/.
add_library(colonnade_internals INTERFACE)
target_include_directories(colonnade_internals INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(colonnade_internals INTERFACE colonnade fmt::fmt absl::function_ref
                                                    Threads::Threads)

add_subdirectory(cli)
