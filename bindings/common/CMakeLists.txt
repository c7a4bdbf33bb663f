# What the R and Python packages share. It sees the public API alone.
add_library(manychain_bindings STATIC batch.cpp fit.cpp messages.cpp request.cpp study.cpp)
set_target_properties(manychain_bindings PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON
                                                    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(view ${PROJECT_BINARY_DIR}/views/manychain_bindings)
file(MAKE_DIRECTORY ${view}/bindings)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/bindings/common SYMBOLIC)
target_include_directories(manychain_bindings PUBLIC ${view})
target_link_libraries(manychain_bindings PUBLIC manychain PRIVATE manychain_settings)

# For builds that are not CMake's, as R's is not.
set(archives "$<TARGET_FILE:manychain_bindings> $<TARGET_FILE:manychain>")
if(MANYCHAIN_CUDA)
  string(APPEND archives " $<TARGET_FILE:CUDA::cudart_static> -lrt")
endif()
if(MANYCHAIN_LINK_FMT)
  string(APPEND archives " $<TARGET_FILE:fmt::fmt>")
endif()
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/link-flags.txt CONTENT "${archives} -pthread -ldl\n")
