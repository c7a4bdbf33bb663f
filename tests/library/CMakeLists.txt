manychain_add_tests(library_tests OPTIMISED
  bounds_test.cpp bugs_test.cpp chains_test.cpp compare_test.cpp criteria_test.cpp evidence_test.cpp hmc_step_test.cpp
  independent_test.cpp pareto_test.cpp real_test.cpp released_test.cpp runs_test.cpp summed_criteria_test.cpp
  withheld_test.cpp)
set_target_properties(library_tests PROPERTIES UNITY_BUILD ON)
