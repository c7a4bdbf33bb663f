manychain_add_tests(sampling_tests
  diagnostics_test.cpp dialects_test.cpp executions_test.cpp extra_moves_test.cpp few_chains_test.cpp flat_test.cpp
  gpu_code_test.cpp hmc_test.cpp joint_test.cpp jumps_test.cpp language_test.cpp marginal_test.cpp matrices_test.cpp
  models_test.cpp modes_test.cpp modules_test.cpp monitors_test.cpp pitfalls_test.cpp run_test.cpp scalars_test.cpp
  spatial_test.cpp statements_test.cpp team_test.cpp tempering_test.cpp verdicts_test.cpp)
set_target_properties(sampling_tests PROPERTIES UNITY_BUILD ON)
target_link_libraries(sampling_tests PRIVATE test_models)
