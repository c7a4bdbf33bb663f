manychain_add_tests(reading_tests data_use_test.cpp formats_test.cpp model_text_test.cpp r_dump_test.cpp)
target_sources(reading_tests PRIVATE factors_test.cpp numbers_test.cpp)
set_target_properties(reading_tests PROPERTIES UNITY_BUILD ON)
