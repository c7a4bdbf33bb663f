manychain_add_tests(backend_tests cache_test.cpp compile_test.cpp device_test.cpp)
set_target_properties(backend_tests PROPERTIES UNITY_BUILD ON)
set_source_files_properties(curand_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(MANYCHAIN_CUDA)
  target_sources(backend_tests PRIVATE curand_test.cpp)
  target_include_directories(backend_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
