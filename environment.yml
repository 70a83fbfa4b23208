# All that a build needs, from conda-forge, for any Linux: see docs/install.md.
name: colonnade
channels: [conda-forge, nodefaults]
variables:
  COLONNADE_FROM_CONDA: "1"  # With this, ./dev builds against the environment and calls no apt.
dependencies:
  - bzip2
  - ccache
  - cli11
  - cmake
  - cpp-httplib
  - cxx-compiler
  - fmt
  - gmock
  - gtest
  - jemalloc
  - libabseil
  - libboost-devel
  - libedit
  - libgrpc
  - libiconv
  - liblzma-devel
  - libmongoc
  - libprotobuf
  - libsqlite
  - libthrift
  - libuuid
  - lz4-c
  - mold
  - ninja
  - nlohmann_json
  - openssl
  - pkgconf
  - prometheus-cpp
  - pugixml
  - python=3.13
  - re2
  - rocksdb=*=*default
  - snappy
  - spdlog>=1.15  # Earlier builds have a copy of fmt.
  - thrift-compiler
  - zlib
  - zstd
