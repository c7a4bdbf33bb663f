find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME Released.command_line COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_command_line.py)
  set_tests_properties(Released.command_line PROPERTIES
    ENVIRONMENT "MANYCHAIN=$<TARGET_FILE:manychain_cli>;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")
endif()
