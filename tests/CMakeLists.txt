find_package(GTest REQUIRED)

# Optimising test code takes far longer than it saves.
add_compile_options(-O0)

add_library(colonnade_test_support STATIC support/seed.cc support/temp_directory.cc)
target_include_directories(colonnade_test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(colonnade_test_support PUBLIC colonnade_model fmt::fmt GTest::gtest)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
