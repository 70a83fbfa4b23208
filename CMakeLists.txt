cmake_minimum_required(VERSION 3.25)
project(colonnade VERSION 0.1.0 LANGUAGES CXX)

option(COLONNADE_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(COLONNADE_WERROR "Treat compiler warnings as errors" OFF)
set(COLONNADE_SANITIZE "" CACHE STRING "The value of -fsanitize=, if any")

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# Adds each listed folder of `parent`, lowest layer first.
foreach(layer model exec api engine index table hql avro objects thrift open cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${layer}/CMakeLists.txt)
    add_subdirectory(src/${layer})
  endif()
endforeach()

if(COLONNADE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  foreach(folder examples bench)
    if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
      add_subdirectory(${folder})
    endif()
  endforeach()
endif()
