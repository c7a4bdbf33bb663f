manychain_add_tests(backend_tests cache_test.cpp cgroups_test.cpp compile_test.cpp device_test.cpp
                    sharing_choice_test.cpp system_test.cpp)
set_target_properties(backend_tests PROPERTIES UNITY_BUILD ON)
set_source_files_properties(curand_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(MANYCHAIN_CUDA)
  target_sources(backend_tests PRIVATE curand_test.cpp)
  target_include_directories(backend_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

  manychain_add_tests(fake_runtime_tests fake_cuda_test.cpp)
  target_include_directories(fake_runtime_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  string(COMPARE EQUAL "${manychain_architectures}" all-major has_all_families)
  target_compile_definitions(fake_runtime_tests PRIVATE HAS_ALL_FAMILIES=${has_all_families})
  foreach(function DeviceGetAttribute Free GetDevice GetDeviceCount GetDeviceProperties GetDeviceProperties_v2
                   LaunchKernel LibraryGetKernel LibraryLoadData LibraryUnload Malloc Memcpy Memset SetDevice
                   StreamSynchronize)
    target_link_options(fake_runtime_tests PRIVATE LINKER:--wrap=cuda${function})
  endforeach()
endif()
