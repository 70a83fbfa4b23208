# Third-party libraries. scripts/packages.txt lists Debian's packages of them, and environment.yml
# those of conda-forge.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(absl REQUIRED)
find_package(Boost CONFIG REQUIRED)
find_package(BZip2 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(prometheus-cpp REQUIRED)
find_package(pugixml REQUIRED)
find_package(Snappy REQUIRED)
find_package(spdlog REQUIRED)
find_package(ZLIB REQUIRED)
if(COLONNADE_MONGODB)
  pkg_check_modules(mongoc REQUIRED IMPORTED_TARGET libmongoc-1.0)
endif()
if(COLONNADE_BIGTABLE)
  pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET protobuf)
  # pkg-config takes minutes over gRPC, since it follows every path through Abseil's many parts.
  add_library(grpc_with_protobuf INTERFACE IMPORTED)
  foreach(name grpc++ grpc gpr)
    find_library(${name}_LIBRARY ${name} REQUIRED)
    target_link_libraries(grpc_with_protobuf INTERFACE ${${name}_LIBRARY})
  endforeach()
  target_link_libraries(grpc_with_protobuf INTERFACE absl::synchronization PkgConfig::protobuf)
  find_program(PROTOC protoc REQUIRED)
  find_program(GRPC_CPP_PLUGIN grpc_cpp_plugin REQUIRED)
endif()
pkg_check_modules(edit REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(thrift REQUIRED IMPORTED_TARGET thrift)
pkg_check_modules(uuid REQUIRED IMPORTED_TARGET uuid)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
find_program(THRIFT_COMPILER thrift REQUIRED)

# Debian describes cpp-httplib only to pkg-config, and conda-forge only to CMake.
find_package(httplib CONFIG QUIET)
if(NOT httplib_FOUND)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
  add_library(httplib::httplib ALIAS PkgConfig::httplib)
endif()

# RocksDB's own CMake package looks for zstd under the names that pkg-config has set, and fails.
set(RocksDB_ROOT "" CACHE PATH "The prefix of a RocksDB to use in place of the system's")
if(RocksDB_ROOT)
  find_path(rocksdb_include_dir rocksdb/version.h PATHS ${RocksDB_ROOT}/include
            NO_DEFAULT_PATH NO_CACHE REQUIRED)
  find_library(rocksdb_path rocksdb PATHS ${RocksDB_ROOT}
               PATH_SUFFIXES lib lib64 lib/${CMAKE_LIBRARY_ARCHITECTURE}
               NO_DEFAULT_PATH NO_CACHE REQUIRED)
else()
  find_library(rocksdb_path rocksdb NO_CACHE REQUIRED)
  # Only an archive of the same package is known to suit the compiler and the other libraries.
  cmake_path(GET rocksdb_path PARENT_PATH rocksdb_library_dir)
  find_library(rocksdb_archive librocksdb.a PATHS ${rocksdb_library_dir} NO_DEFAULT_PATH NO_CACHE)
endif()

# ROCKSDB_LIBRARY is what to link, and ROCKSDB_PROGRAM_LIBRARY what the program links: the archive
# if there is one. Neither brings the headers, so that a change of RocksDB compiles only what links
# rocksdb_headers.
set(ROCKSDB_LIBRARY ${rocksdb_path})
if(rocksdb_path MATCHES "\\.a$")
  set(rocksdb_archive ${rocksdb_path})
  set(ROCKSDB_LIBRARY rocksdb_static)
endif()
set(ROCKSDB_PROGRAM_LIBRARY ${ROCKSDB_LIBRARY})
if(rocksdb_archive)
  add_library(rocksdb_static STATIC IMPORTED)
  set_target_properties(rocksdb_static PROPERTIES IMPORTED_LOCATION ${rocksdb_archive})
  target_link_libraries(rocksdb_static INTERFACE BZip2::BZip2 PkgConfig::lz4 Snappy::snappy
                                                 PkgConfig::zstd ZLIB::ZLIB)
  set(ROCKSDB_PROGRAM_LIBRARY rocksdb_static)
endif()

add_library(rocksdb_headers INTERFACE IMPORTED)
if(RocksDB_ROOT)
  # Through a link, the prefix's other headers do not hide the system's.
  # Its folder is named for the release, so that another one changes the compiler's command.
  file(MD5 ${rocksdb_include_dir}/rocksdb/version.h rocksdb_release)
  set(rocksdb_link_dir ${PROJECT_BINARY_DIR}/rocksdb_headers/${rocksdb_release})
  file(MAKE_DIRECTORY ${rocksdb_link_dir})
  file(CREATE_LINK ${rocksdb_include_dir}/rocksdb ${rocksdb_link_dir}/rocksdb SYMBOLIC)
  target_include_directories(rocksdb_headers INTERFACE ${rocksdb_link_dir})
  # The prefix may have a newer libstdc++ that its RocksDB needs, and a process loads only the one
  # that its program finds. So every binary looks there, also once it is installed.
  cmake_path(GET rocksdb_path PARENT_PATH rocksdb_library_dir)
  add_link_options(LINKER:-rpath,${rocksdb_library_dir})
  # CMake would work out such a path too, and warn that the prefix's zstd may hide the system's.
  list(APPEND CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES ${rocksdb_library_dir})
endif()
