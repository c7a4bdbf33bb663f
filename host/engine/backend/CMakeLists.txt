find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB_RECURSE kernel_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.hpp)
set(embed_script ${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.cpp)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${embedded} -P ${embed_script}
  DEPENDS ${kernel_headers} ${embed_script}
  COMMENT "Embedding the kernel headers"
  VERBATIM)

# A target of its own, because a generated source must belong to a target of the folder that generates it.
manychain_add_part(manychain_backend
  cache.cpp chains.cpp cpu_compiler.cpp cpu_device.cpp cpu_kernels.cpp cpu_target.cpp device.cpp digest.cpp files.cpp
  gpu_program.cpp launch_coalescer.cpp order_statistics.cpp shared_device.cpp sharing_choice.cpp spare_threads.cpp
  ${embedded} SEES ${seen_by_engine})
set_target_properties(manychain_backend PROPERTIES UNITY_BUILD_MODE BATCH UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(${embedded} cuda_reduce.cu PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(manychain_backend SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

if(MANYCHAIN_CUDA)
  target_sources(manychain_backend PRIVATE cuda_device.cpp cuda_reduce.cu nvjitlink.cpp nvrtc.cpp toolkit.cpp)
  set_target_properties(manychain_backend PROPERTIES CUDA_ARCHITECTURES "${manychain_architectures}")
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH cuda_root)
  if(MANYCHAIN_RELOCATABLE)
    set(cuda_root /usr/local/cuda-${CUDAToolkit_VERSION_MAJOR})
  endif()
  set_source_files_properties(toolkit.cpp PROPERTIES COMPILE_DEFINITIONS MANYCHAIN_CUDA_ROOT="${cuda_root}")
  # A functor that lacks __device__ would otherwise compile to an empty kernel, with only a warning.
  set_source_files_properties(cuda_reduce.cu PROPERTIES COMPILE_OPTIONS
    "-Werror=cross-execution-space-call;$<$<BOOL:${MANYCHAIN_WERROR}>:-Werror=all-warnings>")
  # Only the static runtime is linked, so that a program starts on a machine without CUDA.
  target_link_libraries(manychain_backend PRIVATE CUDA::cudart_static)
  target_link_libraries(manychain PRIVATE $<LINK_ONLY:CUDA::cudart_static>)
else()
  target_sources(manychain_backend PRIVATE no_cuda.cpp)
endif()
