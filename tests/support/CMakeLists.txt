add_library(test_models STATIC cases.cpp models.cpp)
set_target_properties(test_models PROPERTIES UNITY_BUILD ON)
target_link_libraries(test_models PUBLIC manychain manychain_internal)
