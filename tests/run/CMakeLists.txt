manychain_add_tests(run_tests
  batch_test.cpp chains_test.cpp checkpoint_test.cpp critical_values_test.cpp ensemble_test.cpp failing_device_test.cpp
  folds_test.cpp gpu_policy_test.cpp moving_test.cpp policy_test.cpp rung_samplers_test.cpp sharding_test.cpp
  study_notes_test.cpp study_test.cpp)
set_target_properties(run_tests PROPERTIES UNITY_BUILD ON)
target_compile_definitions(run_tests PRIVATE STORED_CHECKPOINTS="${CMAKE_CURRENT_SOURCE_DIR}/checkpoints")
