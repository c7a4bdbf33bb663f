include(GoogleTest)

# One GoogleTest program, whose tests ctest runs one by one with a kernel cache inside the build tree.
# Optimising most of them would take longer than it saves.
function(manychain_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 tests OPTIMISED "" "")
  add_executable(${name} ${tests_UNPARSED_ARGUMENTS})
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:$<IF:$<BOOL:${tests_OPTIMISED}>,-O1,-O0>>)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name} PRIVATE manychain manychain_internal GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache)
endfunction()

# A second unit would read all the library headers again.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_subdirectory(kernels)
add_subdirectory(reading)
add_subdirectory(backend)
add_subdirectory(markov)
add_subdirectory(support)
add_subdirectory(compiler)
add_subdirectory(sampling)
add_subdirectory(direct)
add_subdirectory(run)
add_subdirectory(library)
add_subdirectory(cli)
add_subdirectory(released)
add_subdirectory(package)
add_subdirectory(tools)
add_subdirectory(calibration)
add_subdirectory(gallery)
add_subdirectory(docs)
