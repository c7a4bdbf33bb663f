# The quick form of docs/calibration.md, and proof that both checks can fail.
find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(STATUS "Skipping the calibration tests: Python was not found")
  return()
endif()

set(program $<TARGET_FILE:manychain_cli>)
add_test(NAME Calibration.ranks COMMAND Python3::Interpreter -m calibration ranks --count 40 --jobs 1 --program ${program})
add_test(NAME Calibration.programs
         COMMAND Python3::Interpreter -m calibration programs --count 12 --jobs 1 --program ${program})
add_test(NAME Calibration.planted_faults COMMAND Python3::Interpreter -m unittest tests/calibration/test_power.py)
set_tests_properties(Calibration.ranks Calibration.programs Calibration.planted_faults PROPERTIES
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  ENVIRONMENT "MANYCHAIN=${program};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache;PYTHONDONTWRITEBYTECODE=1")
