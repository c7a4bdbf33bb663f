cmake_minimum_required(VERSION 3.22)
project(manychain VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Monte Carlo on many chains at once, on a GPU or SIMD lanes")

option(MANYCHAIN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MANYCHAIN_INSTALL "Build the command line, and add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(MANYCHAIN_MPI "Build manychain-mpi if MPI is found" ${PROJECT_IS_TOP_LEVEL})
option(MANYCHAIN_FUZZ "Build the libFuzzer targets, which need Clang" OFF)
option(MANYCHAIN_LINK_FMT "Link the compiled fmt, which builds faster but is then needed at run time" OFF)
option(MANYCHAIN_LARGE_UNITS "Compile each group of stages as one unit, which speeds a first build and slows later ones" OFF)
option(MANYCHAIN_WIDE_VECTORS "On x86, build the interpreter for AVX2 and AVX-512 too, and use them" ON)
option(MANYCHAIN_RELOCATABLE "Build for other machines: bundle the CUDA runtime, and look for no toolkit where this one is" OFF)
option(MANYCHAIN_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(PROJECT_IS_TOP_LEVEL)
  # The time of a run goes into generated code, so more than -O1 here would mostly slow the build.
  string(REPLACE -O3 -O1 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

include(cmake/optional.cmake)
include(cmake/cuda.cmake)
include(cmake/libraries.cmake)

set(MPI_FOUND OFF)
if(MANYCHAIN_MPI)
  manychain_try_optional(mpi_works "MPI|CMAKE_DISABLE_FIND_PACKAGE_MPI" "
    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI 3 REQUIRED COMPONENTS CXX)
    target_link_libraries(user MPI::MPI_CXX)")
  if(mpi_works)
    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI 3 COMPONENTS CXX)
  else()
    message(STATUS "Skipping manychain-mpi: no working MPI was found (see ${mpi_works_log})")
  endif()
endif()

# What all of the project's own code is compiled with.
add_library(manychain_settings INTERFACE)
target_link_libraries(manychain_settings INTERFACE Boost::headers Eigen3::Eigen nlohmann_json::nlohmann_json
                      $<IF:$<BOOL:${MANYCHAIN_LINK_FMT}>,fmt::fmt,fmt::fmt-header-only>)
set(manychain_warnings -Wall -Wextra -Wshadow)
if(MANYCHAIN_WERROR)
  list(APPEND manychain_warnings -Werror)
endif()
target_compile_options(manychain_settings INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${manychain_warnings}>")
# Arm compilers would fuse products and sums of their own accord, and so break formulas that recover a rounding error.
target_compile_options(manychain_settings INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND Boost_VERSION VERSION_LESS 1.81)
  # It would use std::unary_function, which libc++ has dropped.
  target_compile_definitions(manychain_settings INTERFACE BOOST_NO_CXX98_FUNCTION_BASE)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  # GCC 12 sees an overlapping copy in "text" + std::string, and an overlong one in moving a small_vector.
  target_compile_options(manychain_settings INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict;-Wno-stringop-overread>")
endif()

# For tests and benchmarks, which may include any header.
add_library(manychain_internal INTERFACE)
target_include_directories(manychain_internal INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(manychain_internal INTERFACE manychain_settings)

# The public headers include "kernels/...". Their users get that folder without its neighbours.
set(kernels_parent ${PROJECT_BINARY_DIR}/internal)
file(MAKE_DIRECTORY ${kernels_parent})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/kernels ${kernels_parent}/kernels SYMBOLIC)

add_library(manychain STATIC)
add_library(manychain::manychain ALIAS manychain)
target_include_directories(manychain PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include;${kernels_parent}>")
target_compile_features(manychain PUBLIC cxx_std_20)
# A functor that lacks MANYCHAIN_FN would otherwise compile to an empty kernel, with only a warning.
# The standard is a flag because CMake before 3.25.2 does not know that nvcc has C++20.
target_compile_options(manychain INTERFACE
  "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-std=c++20;-Werror=cross-execution-space-call>")
target_link_libraries(manychain PRIVATE $<BUILD_INTERFACE:manychain_settings> -pthread ${CMAKE_DL_LIBS})

add_subdirectory(host)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(bindings/common)
endif()
if(SKBUILD)
  add_subdirectory(bindings/python)
endif()

if(MANYCHAIN_INSTALL)
  include(cmake/install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL AND MANYCHAIN_INSTALL)
  # The tests build the examples against the installed package. Here they are targets for editors and the linter.
  add_subdirectory(examples EXCLUDE_FROM_ALL)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()

if(MANYCHAIN_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

if(MANYCHAIN_BUILD_TESTS)
  manychain_try_optional(gtest_works "GTest_|GTEST_" "
    find_package(GTest CONFIG REQUIRED)
    target_link_libraries(user GTest::gmock GTest::gtest_main)")
  if(gtest_works)
    find_package(GTest CONFIG QUIET)
  endif()
  if(TARGET GTest::gmock)
    enable_testing()
    add_subdirectory(tests)
  else()
    message(STATUS "Skipping the tests: no working GoogleTest with GoogleMock was found (see ${gtest_works_log})")
  endif()
endif()
