find_path(MPFR_INCLUDE_DIR mpfr.h)
find_library(MPFR_LIBRARY mpfr)
if(NOT MPFR_INCLUDE_DIR OR NOT MPFR_LIBRARY)
  add_test(NAME DirectTest COMMAND ${CMAKE_COMMAND} -E echo "Skipped: MPFR was not found. scripts/setup installs it")
  set_tests_properties(DirectTest PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
  return()
endif()

manychain_add_tests(direct_tests
  cases.cpp comparison.cpp direct_test.cpp functions.cpp joined.cpp laws.cpp oracle.cpp states.cpp tails.cpp)
# The cases are only text, so a change to them compiles at once.
set_target_properties(direct_tests PROPERTIES UNITY_BUILD ON)
set_source_files_properties(cases.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(direct_tests SYSTEM PRIVATE ${MPFR_INCLUDE_DIR})
target_link_libraries(direct_tests PRIVATE ${MPFR_LIBRARY})
