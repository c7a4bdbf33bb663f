find_package(GTest REQUIRED)
include(GoogleTest)

# One GoogleTest program, whose tests ctest runs one by one with a kernel cache inside the build tree.
function(manychain_add_tests name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name} PRIVATE manychain manychain_internal GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache)
endfunction()

add_subdirectory(kernels)
add_subdirectory(reading)
add_subdirectory(backend)
add_subdirectory(markov)
add_subdirectory(support)
add_subdirectory(compiler)
add_subdirectory(sampling)
add_subdirectory(library)
add_subdirectory(cli)
add_subdirectory(package)
