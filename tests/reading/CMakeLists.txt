manychain_add_tests(reading_tests formats_test.cpp model_text_test.cpp r_dump_test.cpp)
