# `benchmarks` builds everything that `python3 -m bench` runs.
add_custom_target(benchmarks)
add_dependencies(benchmarks manychain_cli)
if(TARGET manychain_mpi)
  add_dependencies(benchmarks manychain_mpi)
endif()

function(manychain_add_benchmark name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE manychain manychain_internal)
  add_dependencies(benchmarks ${name})
endfunction()

manychain_add_benchmark(metropolis_cpu programs/cpu.cpp)
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native HAS_MARCH_NATIVE)
# The flags of the examples, for the library and the plain loop alike.
target_compile_options(metropolis_cpu PRIVATE $<$<CONFIG:Release>:-O3> $<$<BOOL:${HAS_MARCH_NATIVE}>:-march=native>)

if(MANYCHAIN_CUDA)
  manychain_add_benchmark(metropolis_cuda programs/cuda.cu)
endif()
