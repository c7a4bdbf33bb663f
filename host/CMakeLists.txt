# A stage's files are compiled together, because most of a file's time goes into the library headers they share.
function(manychain_add_stage folder)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/ OUTPUT_VARIABLE sources)
  target_sources(manychain PRIVATE ${sources})
  if(NOT MANYCHAIN_LARGE_UNITS)
    set(unit ${folder})
  endif()
  set_source_files_properties(${sources} TARGET_DIRECTORY manychain PROPERTIES UNITY_GROUP ${unit})
endfunction()
set_target_properties(manychain PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

set(unit compiler)
manychain_add_stage(text lexer.cpp source.cpp)
manychain_add_stage(bugs parser.cpp)
manychain_add_stage(data arrays.cpp cells.cpp columns.cpp formats.cpp json.cpp r_dump.cpp r_syntax.cpp r_values.cpp
  records.cpp table.cpp totals.cpp)
manychain_add_stage(ir algebra.cpp comparisons.cpp densities.cpp extremes.cpp fold_data.cpp gradient.cpp logarithms.cpp
  slope.cpp terms.cpp value.cpp)
manychain_add_stage(catalog distributions.cpp functions.cpp law.cpp)
manychain_add_stage(graph arithmetic.cpp bind.cpp bounds.cpp build.cpp calls.cpp composer.cpp data_scope.cpp
  evaluator.cpp form_builder.cpp graph.cpp known_law.cpp matrices.cpp matrix_calls.cpp monitors.cpp multivariate.cpp
  rearrange.cpp recursion.cpp stochastic.cpp subsets.cpp sums.cpp unroll.cpp values.cpp)
manychain_add_stage(plan conjugacy.cpp crowds.cpp dependents.cpp explain.cpp flow.cpp layout.cpp logarithms.cpp plan.cpp
  targets.cpp)
manychain_add_stage(lower columns.cpp factors.cpp flow.cpp flow_density.cpp gibbs.cpp huge_counts.cpp lower.cpp
  probe.cpp scale.cpp steps.cpp tape.cpp target.cpp updates.cpp variates.cpp)
manychain_add_stage(codegen codegen.cpp work.cpp)
manychain_add_stage(start basins.cpp effects.cpp inits.cpp mend.cpp proposals.cpp repair.cpp
  spread.cpp start.cpp state.cpp)

set(unit runner)
manychain_add_stage(run crew.cpp diagnostics.cpp driver.cpp ensemble.cpp figures.cpp flow_tuning.cpp mishaps.cpp
  pacer.cpp pareto.cpp partition.cpp quantile_sketch.cpp race.cpp recorder.cpp shape.cpp tails.cpp tuning.cpp units.cpp
  verdict.cpp warmup.cpp weighted.cpp worker.cpp)
manychain_add_stage(checks additions.cpp compare.cpp criteria.cpp exclusions.cpp likelihoods.cpp observations.cpp
  rank_diagnostics.cpp rewrite.cpp summarise.cpp)
manychain_add_stage(output claims.cpp coda.cpp names.cpp netcdf.cpp read_draws.cpp spool.cpp staged.cpp text_draws.cpp)
manychain_add_stage(checkpoint file.cpp header.cpp saved_run.cpp)
manychain_add_stage(report figure.cpp json.cpp page.cpp plots.cpp summary.cpp table.cpp)
manychain_add_stage(api compiled.cpp data_use.cpp devices.cpp functor.cpp identity.cpp model.cpp probe.cpp session.cpp)
manychain_add_stage(script commands.cpp script.cpp traces.cpp)
manychain_add_stage(markov exact.cpp labels.cpp markov.cpp matrix.cpp matrix_file.cpp report.cpp simulation.cpp)

target_compile_definitions(manychain PRIVATE MANYCHAIN_VERSION="${PROJECT_VERSION}")

add_subdirectory(backend)

find_package(CLI11 REQUIRED)
add_library(manychain_commands OBJECT cli/commands.cpp cli/flags.cpp cli/progress.cpp)
set_target_properties(manychain_commands PROPERTIES UNITY_BUILD ON EXCLUDE_FROM_ALL ON)
# It only reads flags, and CLI11 is slow to optimise.
target_compile_options(manychain_commands PRIVATE $<$<CONFIG:Release>:-O0>)
target_compile_definitions(manychain_commands PRIVATE MANYCHAIN_VERSION="${PROJECT_VERSION}")
target_link_libraries(manychain_commands PUBLIC manychain manychain_internal PRIVATE CLI11::CLI11)

function(manychain_add_program target name)
  add_executable(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                             UNITY_BUILD ON)
  target_link_libraries(${target} PRIVATE manychain_commands)
  if(NOT MANYCHAIN_INSTALL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

manychain_add_program(manychain_cli manychain cli/main.cpp)
if(MPI_FOUND)
  manychain_add_program(manychain_mpi manychain-mpi mpi/main.cpp mpi/world.cpp)
  target_link_libraries(manychain_mpi PRIVATE MPI::MPI_CXX)
endif()
