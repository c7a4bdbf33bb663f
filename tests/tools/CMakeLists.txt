# The files that manychain writes, opened by their real readers. scripts/setup --readers installs those.
foreach(step posterior_and_coda loo r_package rjags arviz browser)
  add_test(NAME Readers.${step} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${step})
  list(APPEND checks Readers.${step})
endforeach()
add_test(NAME Python.package COMMAND ${PROJECT_SOURCE_DIR}/bindings/python/tests/check)
set_tests_properties(${checks} Python.package PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
  "SOURCE=${PROJECT_SOURCE_DIR};BUILD=${PROJECT_BINARY_DIR};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")
# The check leaves the package installed.
set_tests_properties(Readers.r_package PROPERTIES FIXTURES_SETUP r_package)
set_tests_properties(Readers.rjags PROPERTIES FIXTURES_REQUIRED r_package)
set_tests_properties(Python.package PROPERTIES FIXTURES_SETUP python_package)

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME Benchmarks.ess_check COMMAND Python3::Interpreter -B -m unittest tests/tools/test_bench.py
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()
