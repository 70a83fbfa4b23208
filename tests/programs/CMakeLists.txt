# Tests of the built programs, through stock Thrift clients and a terminal. ./dev makes the venv.
add_test(NAME programs
  COMMAND ${PROJECT_SOURCE_DIR}/build/venv/bin/pytest -q -p no:cacheprovider
          ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(programs PROPERTIES
  TIMEOUT 900
  ENVIRONMENT "COLONNADE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};COLONNADE_SANITIZE=${COLONNADE_SANITIZE};PYTHONDONTWRITEBYTECODE=1")
