manychain_add_tests(sampling_tests
  executions_test.cpp few_chains_test.cpp hmc_test.cpp joint_test.cpp language_test.cpp matrices_test.cpp models_test.cpp modes_test.cpp
  monitors_test.cpp pitfalls_test.cpp run_test.cpp scalars_test.cpp statements_test.cpp team_test.cpp verdicts_test.cpp)
target_sources(sampling_tests PRIVATE extra_moves_test.cpp flat_test.cpp jumps_test.cpp marginal_test.cpp modules_test.cpp spatial_test.cpp)
target_sources(sampling_tests PRIVATE dialects_test.cpp tempering_test.cpp)
set_target_properties(sampling_tests PROPERTIES UNITY_BUILD ON)
target_link_libraries(sampling_tests PRIVATE test_models)
