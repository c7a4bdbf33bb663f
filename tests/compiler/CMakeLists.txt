manychain_add_tests(compiler_tests errors_test.cpp graph_test.cpp language_test.cpp plan_test.cpp reference_test.cpp)
set_target_properties(compiler_tests PROPERTIES UNITY_BUILD ON)
target_link_libraries(compiler_tests PRIVATE test_models)
configure_file(${PROJECT_SOURCE_DIR}/docs/language.md ${PROJECT_BINARY_DIR}/tests/language.md COPYONLY)
