target_sources(manychain PRIVATE
  text/lexer.cpp text/source.cpp
  bugs/parser.cpp
  data/arrays.cpp data/r_dump.cpp
  ir/algebra.cpp ir/fold_data.cpp ir/logarithms.cpp ir/slope.cpp ir/terms.cpp ir/value.cpp
  catalog/distributions.cpp catalog/functions.cpp catalog/law.cpp
  graph/bind.cpp graph/build.cpp graph/calls.cpp graph/data_scope.cpp graph/evaluator.cpp graph/form_builder.cpp
  graph/graph.cpp graph/known_law.cpp graph/monitors.cpp graph/rearrange.cpp graph/recursion.cpp
  graph/stochastic.cpp graph/subsets.cpp graph/unroll.cpp
  plan/conjugacy.cpp plan/dependents.cpp plan/explain.cpp plan/layout.cpp plan/plan.cpp
  lower/columns.cpp lower/factors.cpp lower/lower.cpp lower/scale.cpp lower/steps.cpp lower/updates.cpp
  codegen/codegen.cpp
  start/inits.cpp start/proposals.cpp start/repair.cpp start/start.cpp start/state.cpp
  run/diagnostics.cpp run/driver.cpp run/pacer.cpp run/shape.cpp run/tuning.cpp run/verdict.cpp
  report/json.cpp report/table.cpp
  api/compiled.cpp api/model.cpp
)

add_subdirectory(backend)

find_package(CLI11 REQUIRED)
add_executable(manychain_cli cli/flags.cpp cli/main.cpp cli/progress.cpp)
set_target_properties(manychain_cli PROPERTIES OUTPUT_NAME manychain RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(manychain_cli PRIVATE MANYCHAIN_VERSION="${PROJECT_VERSION}")
target_link_libraries(manychain_cli PRIVATE manychain manychain_internal CLI11::CLI11)
