# The quick form of docs/calibration.md, and proof that its checks can fail.
find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(STATUS "Skipping the calibration tests: Python was not found")
  return()
endif()

set(program $<TARGET_FILE:manychain_cli>)
set(bytecode ${CMAKE_CURRENT_BINARY_DIR}/bytecode) # or each process would compile SciPy again
set(with_scipy ${CMAKE_CURRENT_SOURCE_DIR}/check)

function(add_calibration_test name)
  add_test(NAME Calibration.${name} COMMAND ${ARGN})
  set_tests_properties(Calibration.${name} PROPERTIES
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    SKIP_RETURN_CODE 77
    COST 100  # so that they start first, and leave no core idle at the end
    ENVIRONMENT "MANYCHAIN=${program};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache;PYTHONPYCACHEPREFIX=${bytecode}")
endfunction()

add_calibration_test(interruption ${Python3_EXECUTABLE} -m unittest tests/calibration/test_interruption.py)
add_calibration_test(ranks ${Python3_EXECUTABLE} -m calibration ranks --count 40 --jobs 1 --program ${program})
add_calibration_test(planted_faults_in_ranks ${Python3_EXECUTABLE} -m unittest tests/calibration/test_ranks.py)

# If 2% of all programs give up, more than 2 of 20 do so in one sample of 140.
add_calibration_test(programs ${with_scipy} -m calibration programs --count 20 --may-give-up 0.1 --jobs 1
                     --program ${program})
add_calibration_test(executions ${with_scipy} -m calibration executions --count 4 --jobs 1 --program ${program})
add_calibration_test(more_executions ${with_scipy} -m calibration executions --count 8 --jobs 1 --program ${program})
add_calibration_test(planted_faults_in_programs ${with_scipy} -m unittest tests/calibration/test_programs.py)
foreach(part laws quadrature generator)
  add_calibration_test(${part} ${with_scipy} -m unittest tests/calibration/test_${part}.py)
endforeach()

set_tests_properties(Calibration.ranks Calibration.planted_faults_in_ranks Calibration.laws Calibration.quadrature
                     Calibration.generator Calibration.more_executions PROPERTIES LABELS slow)
