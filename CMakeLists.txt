cmake_minimum_required(VERSION 3.25)
project(colonnade VERSION 0.1.0 LANGUAGES CXX)

option(COLONNADE_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(COLONNADE_WERROR "Treat compiler warnings as errors" OFF)
set(COLONNADE_SANITIZE "" CACHE STRING "The value of -fsanitize=, if any")

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(src)

if(COLONNADE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
