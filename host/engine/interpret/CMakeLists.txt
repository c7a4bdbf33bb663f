# The interpreter's kernels, once for each vector width. Like the code that is compiled at run time, they fuse nothing
# but multiply_add.
function(manychain_add_width name lanes)
  string(TOLOWER ${name} width)
  set(target manychain_interpreter_${width})
  manychain_add_part(${target} wide/chunks.cpp wide/control.cpp wide/machine.cpp wide/primitives.cpp wide/searches.cpp
                     wide/variates.cpp SEES ${seen_by_engine})
  target_compile_definitions(${target} PRIVATE MC_LANES=${lanes} MC_WIDTH=${width} MC_MACHINE=kMachine${name})
  # Like compiled kernels they are not instrumented.
  target_compile_options(${target} PRIVATE $<IF:$<CONFIG:Debug>,-O1,-O2> -g0 -fno-sanitize=all -ffp-contract=off
                                           -fno-math-errno -fno-stack-protector ${ARGN})
  # The linter reads one width.
  if(NOT name STREQUAL "Portable")
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endfunction()

set_source_files_properties(wide/chunks.cpp wide/control.cpp wide/machine.cpp wide/primitives.cpp wide/searches.cpp
                            PROPERTIES UNITY_GROUP machine)
# Their time goes into kernels that are the same at any level, and there are many. Clang is slower at -O0.
set_source_files_properties(wide/variates.cpp PROPERTIES COMPILE_OPTIONS -O1)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  manychain_add_width(Portable 2 -mno-avx)  # whatever the builder's flags, since those of run time have no FMA
  if(MANYCHAIN_WIDE_VECTORS)
    manychain_add_width(Avx2 4 -mavx2 -mfma)
    manychain_add_width(Avx512 8 -mavx512f -mavx512dq -mavx512vl -mfma)
    target_compile_definitions(manychain_engine PRIVATE MANYCHAIN_WIDE_VECTORS)
    target_compile_definitions(manychain_backend PRIVATE MANYCHAIN_WIDE_VECTORS)
  endif()
else()
  manychain_add_width(Portable 2)
endif()
