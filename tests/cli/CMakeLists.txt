manychain_add_tests(cli_tests cli_test.cpp)
add_dependencies(cli_tests manychain_cli)
