# The consumer that scripts/gpu-check runs. The tests below build the same source against the installed package.
add_executable(consumer EXCLUDE_FROM_ALL consumer/consumer.cpp)
target_link_libraries(consumer PRIVATE manychain)
if(MANYCHAIN_CUDA)
  set_source_files_properties(consumer/consumer.cpp PROPERTIES LANGUAGE CUDA)
endif()
if(TARGET benchmarks)
  add_custom_target(gpu_check_programs ALL) # the check runs the benchmarks too
  add_dependencies(gpu_check_programs benchmarks)
endif()

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(Python3_FOUND AND MANYCHAIN_INSTALL)
  add_test(NAME Package.program
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_program.py $<TARGET_FILE:manychain_cli>)
endif()

if(NOT MANYCHAIN_INSTALL OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# The users' projects get this build's tools and flags, which a sanitized library needs.
list(JOIN manychain_warnings " " warnings)
file(CONFIGURE OUTPUT settings.cmake @ONLY CONTENT [=[
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
set(CMAKE_CXX_COMPILER "@CMAKE_CXX_COMPILER@" CACHE FILEPATH "")
set(CMAKE_CXX_COMPILER_LAUNCHER "@CMAKE_CXX_COMPILER_LAUNCHER@" CACHE STRING "")
set(CMAKE_CXX_FLAGS "@CMAKE_CXX_FLAGS@ @warnings@" CACHE STRING "")
set(CMAKE_CXX_FLAGS_RELEASE -O2 CACHE STRING "")
# So that a warning in the installed headers is seen.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON CACHE BOOL "")
]=])

set(environment SOURCE=${PROJECT_SOURCE_DIR} BUILD=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND}
                CMAKE_GENERATOR=${CMAKE_GENERATOR} WITH_CUDA=$<BOOL:${MANYCHAIN_CUDA}>)
if(MANYCHAIN_CUDA)
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH cuda_root)
  list(APPEND environment CUDACXX=${CMAKE_CUDA_COMPILER} CUDAToolkit_ROOT=${cuda_root})
endif()

foreach(step install command_line examples consumer nvcc_consumer fetch_content archives broken_options)
  add_test(NAME Package.${step} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${step})
  set_tests_properties(Package.${step} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endforeach()
set_tests_properties(Package.install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(Package.examples PROPERTIES FIXTURES_SETUP example_programs)
set_tests_properties(Package.command_line Package.examples Package.consumer Package.nvcc_consumer
                     PROPERTIES FIXTURES_REQUIRED installed)
# Both write the build folder's install_manifest.txt.
set_tests_properties(Package.install Package.archives PROPERTIES RESOURCE_LOCK install_manifest)
# The longest start first.
set_tests_properties(Package.install Package.examples Package.nvcc_consumer PROPERTIES COST 60)
