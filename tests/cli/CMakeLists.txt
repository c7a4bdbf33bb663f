manychain_add_tests(cli_tests cli_test.cpp draws_test.cpp execute_test.cpp faults_test.cpp limits_test.cpp mpi_test.cpp
                    outputs_test.cpp script_test.cpp signals_test.cpp workflow_test.cpp)
set_target_properties(cli_tests PROPERTIES UNITY_BUILD ON)
add_dependencies(cli_tests manychain_cli)
if(TARGET manychain_mpi)
  add_dependencies(cli_tests manychain_mpi)
endif()
