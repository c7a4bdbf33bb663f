manychain_add_tests(markov_tests matrix_test.cpp options_test.cpp run_test.cpp)
set_target_properties(markov_tests PROPERTIES UNITY_BUILD ON)
