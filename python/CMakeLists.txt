find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
             ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# nanobind uses the stable ABI only where it can: in a wheel that Python 3.12 or later builds.
nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS
  native/avro_values.cc
  native/calls.cc
  native/column_values.cc
  native/import.cc
  native/lookup.cc
  native/module.cc
  native/parameters.cc
  native/result.cc
  native/store.cc
  native/table.cc
  native/transaction.cc)
# It is a user of the library like any other, and sees only the public headers.
target_link_libraries(_native PRIVATE colonnade::colonnade fmt::fmt)
# As for the object store.
target_compile_options(_native PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

# With PYTHONPATH set to this folder of the build, the package can be imported without installing.
set(package ${CMAKE_CURRENT_BINARY_DIR}/colonnade)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package}/sqlalchemy)
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/colonnade
     colonnade/*.py)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/colonnade/${module} ${package}/${module} SYMBOLIC)
endforeach()

if(SKBUILD)
  set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS _native colonnade colonnade_program DESTINATION colonnade)
endif()
