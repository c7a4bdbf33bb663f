# The install rules, the files for find_package(manychain), and CPack's settings.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/manychain)
set(internal_folder ${CMAKE_INSTALL_INCLUDEDIR}/manychain/internal)

install(TARGETS manychain_cli)
if(TARGET manychain_mpi)
  # Only on request, or the packages would all depend on one MPI.
  install(TARGETS manychain_mpi RUNTIME COMPONENT mpi EXCLUDE_FROM_ALL)
elseif(TARGET manychain_no_mpi)
  install(TARGETS manychain_no_mpi)
endif()
install(TARGETS manychain EXPORT manychain-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${internal_folder})
install(DIRECTORY include/manychain TYPE INCLUDE FILES_MATCHING PATTERN *.hpp)
install(DIRECTORY kernels DESTINATION ${internal_folder} FILES_MATCHING PATTERN *.hpp)
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN *.py EXCLUDE PATTERN __pycache__ EXCLUDE)
install(DIRECTORY examples TYPE DOC PATTERN __pycache__ EXCLUDE PATTERN build EXCLUDE)
if(NOT WIN32)
  install(FILES cmake/completions/manychain.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
          RENAME manychain)
  install(FILES cmake/completions/manychain.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _manychain)
  install(FILES cmake/completions/manychain.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
endif()
if(MANYCHAIN_CUDA AND MANYCHAIN_RELOCATABLE)
  # NVIDIA's licence lets this be passed on. With it, linking the library needs no toolkit.
  install(FILES $<TARGET_FILE:CUDA::cudart_static> DESTINATION ${CMAKE_INSTALL_LIBDIR}/manychain)
endif()

install(EXPORT manychain-targets NAMESPACE manychain:: DESTINATION ${config_folder})
configure_file(cmake/manychain-config.cmake.in manychain-config.cmake @ONLY)
write_basic_package_version_file(manychain-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/manychain-config.cmake ${PROJECT_BINARY_DIR}/manychain-config-version.cmake
        DESTINATION ${config_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
  if(DPKG_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
  endif()
  set(CPACK_PACKAGE_FILE_NAME manychain-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_CONTACT "The manychain developers" CACHE STRING "The maintainer of the Debian package")
  set(CPACK_PACKAGE_DESCRIPTION "A command line for BUGS/JAGS models, and a C++ library for log densities.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++ | clang") # long runs on the CPU are compiled
  set(CPACK_SOURCE_GENERATOR "")
  include(CPack)
endif()
