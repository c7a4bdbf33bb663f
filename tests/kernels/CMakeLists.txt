manychain_add_tests(kernel_tests OPTIMISED
  distributions_test.cpp laws_test.cpp math_test.cpp random_test.cpp samplers_test.cpp variates_test.cpp
  lanes.cpp reference.cpp)
# Most of a file's time goes into the headers that these share.
set_target_properties(kernel_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(distributions_test.cpp laws_test.cpp PROPERTIES UNITY_GROUP catalog)
set_source_files_properties(math_test.cpp random_test.cpp samplers_test.cpp variates_test.cpp lanes.cpp
                            PROPERTIES UNITY_GROUP lanes)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(flags_4 -mavx2 -mfma)
  set(flags_8 -mavx512f -mavx512dq -mavx512vl -mfma)
endif()

# The kernels' inline functions differ with the width, so each build of the probe renames their namespace.
foreach(lanes 1 2 4 8)
  add_library(kernel_probe_${lanes} OBJECT probe.cpp)
  target_compile_definitions(kernel_probe_${lanes} PRIVATE MC_LANES=${lanes} kernels=kernels_${lanes})
  target_compile_options(kernel_probe_${lanes} PRIVATE ${flags_${lanes}})
  target_link_libraries(kernel_probe_${lanes} PRIVATE manychain_internal)
  target_link_libraries(kernel_tests PRIVATE kernel_probe_${lanes})
endforeach()

find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  target_include_directories(kernel_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
