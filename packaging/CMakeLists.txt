include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(cmake_dir ${CMAKE_INSTALL_LIBDIR}/cmake/bitsift)
install(TARGETS bitsift_shared bitsift_static EXPORT bitsift
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ../include/bitsift.h TYPE INCLUDE)
install(DIRECTORY ../include/bitsift TYPE INCLUDE)
install(FILES ../LICENSE TYPE DOC)
install(EXPORT bitsift NAMESPACE bitsift:: FILE bitsift-targets.cmake DESTINATION ${cmake_dir})
write_basic_package_version_file(bitsift-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES bitsift-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/bitsift-config-version.cmake
  DESTINATION ${cmake_dir})

# The paths in bitsift.pc start from the file itself, so that the tree can be moved.
file(RELATIVE_PATH libdir_to_includedir
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(bitsift.pc.in bitsift.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/bitsift.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(BITSIFT_TOOL)
  set(BITSIFT_ZSH_DIR ${CMAKE_INSTALL_DATADIR}/zsh/site-functions
    CACHE STRING "Where the zsh completion goes")
  install(TARGETS bitsift)
  install(FILES bitsift.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES completion.bash RENAME bitsift
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES completion.zsh RENAME _bitsift DESTINATION ${BITSIFT_ZSH_DIR})

  set(BITSIFT_SYSTEMD_DIR lib/systemd/system CACHE STRING "Where the systemd unit goes")
  configure_file(install-unit.cmake.in install-unit.cmake @ONLY)
  install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install-unit.cmake)
endif()
if(BITSIFT_MODULE)
  # Redis refuses a module that is not executable, and Debian's CMake would clear that bit.
  install(TARGETS bitsift_redis DESTINATION ${CMAKE_INSTALL_LIBDIR}/bitsift PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "bitsift contributors")
  set(CPACK_PACKAGE_DESCRIPTION "bitsift answers \"have I seen this before?\" in little memory. This package has
the tool, the C library with its headers, the module for Redis and Valkey and, if
it was built with a JDK, the jar for Java.")
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian-layout.cmake)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION utils)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  # bitsift.pc and the static library refer to it.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libidn2-dev)
  include(CPack)
endif()
