# The settings that all of the project's targets share, and the functions that declare targets.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  # Asserts stay on, so that the build which is tested is the one which is measured and shipped.
  set(CMAKE_CXX_FLAGS_RELEASE "-O2")
  find_program(CCACHE ccache)
  # With these settings, clones in other places share the cache, precompiled headers included.
  if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER
        env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
            CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
  endif()
endif()

add_compile_options(-pthread -Wall -Wextra $<$<BOOL:${COLONNADE_WERROR}>:-Werror>)
# GCC 12 reports overlaps that cannot happen in `"text" + std::string` (its bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
add_link_options($<${is_program}:-Wl,--version-script=${CMAKE_CURRENT_LIST_DIR}/private_copies.map>)
if(COLONNADE_SANITIZE)
  add_compile_options(-fsanitize=${COLONNADE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${COLONNADE_SANITIZE})
endif()

# A file whose flags do not suit a precompiled header reads the headers themselves.
set(CMAKE_PCH_WARN_INVALID OFF)

# colonnade_precompile(NAME header...)
# Declares the target NAME, whose headers other targets can reuse. To parse these is a third of a
# build. They are only other projects', which hardly change. The linter does without them, so a file
# must still include what it uses.
function(colonnade_precompile name)
  file(CONFIGURE OUTPUT ${name}.cc CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  target_link_libraries(${name} PRIVATE fmt::fmt absl::function_ref)
  target_precompile_headers(${name} PRIVATE
    <algorithm> <array> <atomic> <chrono> <condition_variable> <deque> <functional> <list> <map>
    <memory> <mutex> <optional> <ranges> <set> <shared_mutex> <span> <stop_token> <string>
    <thread> <variant> <vector> <absl/functional/function_ref.h> <fmt/format.h> ${ARGN})
endfunction()

# colonnade_layer(NAME [PROGRAM_ONLY] SOURCES file... [PUBLIC library...] [PRIVATE library...])
# Declares colonnade_NAME, a part of the program and, unless it is PROGRAM_ONLY, of the library.
function(colonnade_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg PROGRAM_ONLY "" "SOURCES;PUBLIC;PRIVATE")
  add_library(colonnade_${name} OBJECT ${arg_SOURCES})
  set_property(GLOBAL APPEND PROPERTY COLONNADE_ALL_LAYERS colonnade_${name})
  if(NOT arg_PROGRAM_ONLY)
    set_property(GLOBAL APPEND PROPERTY COLONNADE_LIBRARY_LAYERS colonnade_${name})
  endif()
  target_compile_options(colonnade_${name} PRIVATE -fno-semantic-interposition)
  target_precompile_headers(colonnade_${name} REUSE_FROM colonnade_headers)
  target_include_directories(colonnade_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include
                             PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(colonnade_${name} PUBLIC ${arg_PUBLIC} PRIVATE fmt::fmt ${arg_PRIVATE})
endfunction()

# colonnade_test(NAME SOURCES file... LIBRARIES library...)
# Declares the GoogleTest program NAME_test, which ctest knows as NAME.
function(colonnade_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${arg_LIBRARIES} GTest::gtest_main)
  target_precompile_headers(${name}_test REUSE_FROM colonnade_test_headers)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800)
endfunction()

# colonnade_pytest(NAME)
# Has ctest run the Python tests of the current folder. ./dev makes the environment.
function(colonnade_pytest name)
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/build/venv/bin/pytest -q -p no:cacheprovider
                                ${CMAKE_CURRENT_SOURCE_DIR})
  set(environment
    COLONNADE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
    COLONNADE_SANITIZE=${COLONNADE_SANITIZE}
    PYTHONDONTWRITEBYTECODE=1
    PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/programs)
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800 ENVIRONMENT "${environment}")
endfunction()
