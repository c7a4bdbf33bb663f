manychain_add_tests(compiler_tests
  definitions_test.cpp dialects_test.cpp errors_test.cpp flips_test.cpp graph_test.cpp ir_test.cpp language_test.cpp
  library_test.cpp linear_algebra_test.cpp marginalise_test.cpp plan_test.cpp propriety_test.cpp reference_test.cpp
  same_program_test.cpp)
set_target_properties(compiler_tests PROPERTIES UNITY_BUILD ON)
target_link_libraries(compiler_tests PRIVATE test_models)
foreach(page language nimble winbugs)
  configure_file(${PROJECT_SOURCE_DIR}/docs/${page}.md ${PROJECT_BINARY_DIR}/tests/${page}.md COPYONLY)
endforeach()

# The compiler's own include path has its headers, and not the engine's.
set(preprocess ${CMAKE_CXX_COMPILER} -std=c++20 -E -x c++ /dev/null -o /dev/null
    "-I$<JOIN:$<TARGET_PROPERTY:manychain_compiler,INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>" -include)
add_test(NAME Layers.AllowTheirOwnHeaders COMMAND ${preprocess} host/compiler/ir/value.hpp COMMAND_EXPAND_LISTS)
add_test(NAME Layers.RefuseAWrongInclude COMMAND ${preprocess} host/engine/backend/device.hpp COMMAND_EXPAND_LISTS)
set_tests_properties(Layers.RefuseAWrongInclude PROPERTIES PASS_REGULAR_EXPRESSION "No such file|file not found")
