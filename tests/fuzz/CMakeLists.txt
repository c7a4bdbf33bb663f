if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "MANYCHAIN_FUZZ needs Clang, which has libFuzzer")
endif()

# Only the stages that are fuzzed are compiled, apart from the library, with the instruments.
function(manychain_fuzzed_stages name library)
  add_library(${name} STATIC)
  manychain_add_stages(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_link_libraries(${name} PUBLIC ${library})
endfunction()

add_library(fuzz_flags INTERFACE)
target_link_libraries(fuzz_flags INTERFACE manychain_internal)
target_include_directories(fuzz_flags INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(fuzz_flags INTERFACE FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION _GLIBCXX_ASSERTIONS)
target_compile_options(fuzz_flags INTERFACE -O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined
                                            -fno-sanitize-recover=all)
target_link_options(fuzz_flags INTERFACE -fsanitize=fuzzer,address,undefined)

manychain_fuzzed_stages(fuzzed_readers fuzz_flags text io/data)
target_sources(fuzzed_readers PRIVATE $<TARGET_OBJECTS:manychain_system>)
manychain_fuzzed_stages(fuzzed_compiler fuzzed_readers compiler/bugs compiler/ir compiler/catalog compiler/catalog/spatial
                        compiler/dialects compiler/graph)

add_executable(fuzz_data data.cpp)
target_link_libraries(fuzz_data PRIVATE fuzzed_readers)
add_executable(fuzz_model model.cpp)
target_link_libraries(fuzz_model PRIVATE fuzzed_compiler)
