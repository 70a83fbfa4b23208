# What `cmake --install` puts where, and the Debian package that CPack makes of it.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set_target_properties(colonnade PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(root ${PROJECT_SOURCE_DIR})
set(shared ${CMAKE_INSTALL_DATADIR}/colonnade)
install(TARGETS colonnade_program)
install(PROGRAMS ${root}/src/cli/ht.sh TYPE BIN RENAME ht)
install(TARGETS colonnade EXPORT colonnade INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${root}/include/colonnade TYPE INCLUDE)
install(DIRECTORY ${root}/src/thrift/idl ${root}/clients DESTINATION ${shared}
        PATTERN __pycache__ EXCLUDE)
install(FILES completion.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME colonnade)
install(FILES ${root}/README.md ${root}/CHANGELOG.md ${root}/LICENSE TYPE DOC)
install(DIRECTORY ${root}/docs TYPE DOC)

set(config ${CMAKE_INSTALL_LIBDIR}/cmake/colonnade)
install(EXPORT colonnade NAMESPACE colonnade:: FILE colonnade-config.cmake DESTINATION ${config})
write_basic_package_version_file(colonnade-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/colonnade-config-version.cmake DESTINATION ${config})

# The unit names /usr/bin, so only the package has it.
install(FILES colonnade.service DESTINATION lib/systemd/system COMPONENT service EXCLUDE_FROM_ALL)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Colonnade developers")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "wide-column database")
  set(CPACK_PACKAGE_DESCRIPTION
      "The server, the shell and the C++ library. It takes the place of Hypertable.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION database)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, tzdata")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/postinst
                                         ${CMAKE_CURRENT_SOURCE_DIR}/prerm)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  include(CPack)
endif()
