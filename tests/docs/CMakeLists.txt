# The examples and links of the manual: a test for each page.
find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND OR NOT PROJECT_IS_TOP_LEVEL)
  message(STATUS "Skipping the tests of the docs, which need Python 3.10")
  return()
endif()

foreach(check links runner)
  add_test(NAME Docs.${check} COMMAND Python3::Interpreter -B -m unittest test_${check}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  add_test(NAME Docs.${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/run_page.py ${page}
           --build ${PROJECT_BINARY_DIR} --scratch ${CMAKE_CURRENT_BINARY_DIR}/scratch/${name})
  # Other tests leave the R and Python packages installed, and the tutorial's programs built.
  file(STRINGS ${page} packages REGEX "^(```(r|python)$|build-examples/)")
  list(TRANSFORM packages REPLACE "^```(.+)" "\\1_package")
  list(TRANSFORM packages REPLACE "^build-examples/.*" example_programs)
  list(REMOVE_DUPLICATES packages)
  set_tests_properties(Docs.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 FIXTURES_REQUIRED "${packages}"
    ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache;CXX=${CMAKE_CXX_COMPILER} ${CMAKE_CXX_FLAGS}")
endforeach()
