# Lets a target include the public headers, kernels/ and only the named folders of host/.
function(manychain_allow_includes target)
  set(view ${PROJECT_BINARY_DIR}/views/${target})
  file(REMOVE_RECURSE ${view})
  foreach(folder IN LISTS ARGN)
    cmake_path(GET folder PARENT_PATH parent)
    file(MAKE_DIRECTORY ${view}/host/${parent})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/host/${folder} ${view}/host/${folder} SYMBOLIC)
  endforeach()
  target_include_directories(${target} PRIVATE ${view} ${kernels_parent} ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${target} PRIVATE MANYCHAIN_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${target} PRIVATE manychain_settings)
endfunction()

# A part of the library that SEES those folders. Bindings link it into shared objects, so it is position independent.
function(manychain_add_part target)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" SEES)
  add_library(${target} OBJECT ${part_UNPARSED_ARGUMENTS})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
  manychain_allow_includes(${target} ${part_SEES})
  target_sources(manychain PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# A stage's files are compiled together, because most of a file's time goes into the library headers they share.
function(manychain_add_stages target)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/host/${folder}/*.cpp)
    target_sources(${target} PRIVATE ${sources})
    string(MAKE_C_IDENTIFIER ${folder} unit)
    if(MANYCHAIN_LARGE_UNITS)
      set(unit all)
    endif()
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
endfunction()

add_subdirectory(system)

manychain_add_part(manychain_text SEES system text)
manychain_add_stages(manychain_text text)

manychain_add_part(manychain_compiler SEES system text compiler)
manychain_add_stages(manychain_compiler compiler/bugs compiler/ir compiler/catalog compiler/catalog/spatial
                     compiler/dialects compiler/graph compiler/marginalise compiler/plan compiler/lower compiler/start
                     compiler/propriety)

set(seen_by_engine system text compiler/ir engine)
manychain_add_part(manychain_engine SEES ${seen_by_engine})
manychain_add_stages(manychain_engine engine/codegen engine/interpret engine/run engine/diagnostics
                     engine/tempering)
# Every look at the chains runs these loops over the draws of every quantity.
set_source_files_properties(engine/diagnostics/batches.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                                      COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
add_subdirectory(engine/backend)
add_subdirectory(engine/interpret)

manychain_add_part(manychain_io SEES ${seen_by_engine} io)
manychain_add_stages(manychain_io io/data io/output io/checkpoint io/report)

manychain_add_part(manychain_markov SEES ${seen_by_engine} io markov)
manychain_add_stages(manychain_markov markov)

manychain_add_part(manychain_api SEES system text compiler engine io markov api)
manychain_add_stages(manychain_api api api/batch api/categories api/checks api/folds api/script api/study)
target_compile_definitions(manychain_api PRIVATE MANYCHAIN_BUILT_WITH_CUDA=$<BOOL:${MANYCHAIN_CUDA}>
                                                 MANYCHAIN_BUILT_WITH_MPI=$<BOOL:${MPI_FOUND}>)

if(NOT MANYCHAIN_INSTALL AND NOT MANYCHAIN_BUILD_TESTS)
  return()
endif()
add_library(manychain_commands OBJECT cli/batch.cpp cli/commands.cpp cli/completion.cpp cli/flags.cpp
                                     cli/progress.cpp cli/study.cpp)
set_target_properties(manychain_commands PROPERTIES UNITY_BUILD ON EXCLUDE_FROM_ALL ON)
# It only reads flags, and CLI11 is slow to optimise.
target_compile_options(manychain_commands PRIVATE $<$<CONFIG:Release>:-O0>)
manychain_allow_includes(manychain_commands system cli)
target_link_libraries(manychain_commands PUBLIC manychain PRIVATE CLI11::CLI11)

function(manychain_add_program target name)
  add_executable(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                             UNITY_BUILD ON)
  manychain_allow_includes(${target} system cli)
  target_link_libraries(${target} PRIVATE manychain_commands)
  if(NOT MANYCHAIN_INSTALL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

manychain_add_program(manychain_cli manychain cli/main.cpp)
if(MPI_FOUND)
  manychain_add_program(manychain_mpi manychain-mpi cli/mpi/main.cpp cli/mpi/world.cpp)
  target_link_libraries(manychain_mpi PRIVATE MPI::MPI_CXX)
elseif(MANYCHAIN_RELOCATABLE)
  add_executable(manychain_no_mpi cli/mpi/no_mpi.cpp)
  set_target_properties(manychain_no_mpi PROPERTIES OUTPUT_NAME manychain-mpi)
  add_dependencies(manychain_cli manychain_no_mpi)
endif()
