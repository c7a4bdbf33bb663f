manychain_add_tests(cli_tests batch_test.cpp cli_test.cpp clusters_test.cpp draws_test.cpp execute_test.cpp faults_test.cpp
                    limits_test.cpp mpi_test.cpp outputs_test.cpp script_test.cpp signals_test.cpp study_test.cpp tables_test.cpp
                    workflow_test.cpp)
set_target_properties(cli_tests PROPERTIES UNITY_BUILD ON)
add_library(odd_mounts MODULE odd_mounts.cpp)
set_target_properties(odd_mounts PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/odd_mounts CXX_STANDARD 20)
target_link_libraries(odd_mounts PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(cli_tests manychain_cli odd_mounts)
if(TARGET manychain_mpi)
  add_dependencies(cli_tests manychain_mpi)
endif()
