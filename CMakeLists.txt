cmake_minimum_required(VERSION 3.25)
project(colonnade VERSION 0.2.0 LANGUAGES CXX)

option(COLONNADE_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(COLONNADE_PYTHON "Build the Python package, which needs nanobind" OFF)
option(COLONNADE_MONGODB "Build the MongoDB engine, which needs libmongoc" ON)
option(COLONNADE_BIGTABLE "Let the program serve Bigtable's clients, which needs gRPC" ON)
option(COLONNADE_WERROR "Treat compiler warnings as errors" OFF)
set(COLONNADE_SANITIZE "" CACHE STRING "The value of -fsanitize=, if any")

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(src)
if(COLONNADE_PYTHON)
  add_subdirectory(python)
endif()
if(NOT SKBUILD)  # A wheel has a layout of its own.
  add_subdirectory(packaging)
endif()

if(COLONNADE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
