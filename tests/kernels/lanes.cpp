#include "tests/kernels/lanes.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "host/compiler/catalog/distributions.hpp"
#include "tests/kernels/probe.hpp"

namespace manychain::test {
namespace {

bool cpu_runs([[maybe_unused]] int width) {
#if defined(__x86_64__)
  if (width == 4) return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  if (width == 8) return __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#endif
  return true;
}

int probe_catalog(const Request& request) {
  const catalog::Distribution& distribution = *catalog::find_distribution(request.subject);
  const auto& formulas = distribution.formulas.numeric;
  const std::string_view operation = request.operation;
  const bool draws = operation == "draw";
  auto formula = formulas.log_density;
  if (operation == "log_cdf") formula = formulas.log_cdf;
  if (operation == "log_survival") formula = formulas.log_survival;
  if (formula == nullptr) return 0;

  // A list is always the last parameter, so it takes the rest of the row.
  Column values(request.input_count);
  std::vector<catalog::Numeric::Argument> arguments(distribution.parameters.size());
  for (int row = 0; row < request.rows; ++row) {
    for (int i = 0; i < request.input_count; ++i) values[i] = request.inputs[i][row];
    std::size_t column = draws ? 0 : 1;
    for (auto& argument : arguments) {
      argument = {values[column], {std::span(values).subspan(column)}};
      ++column;
    }
    const kernels::Stream<double> stream{static_cast<kernels::Word>(row), request.seed, request.iteration, 0};
    request.outputs[0][row] = draws ? distribution.draw(stream, arguments) : formula(values[0], arguments);
  }
  return 1;
}

int dispatch(int width, const Request& request) {
  if (width == 8) return probe<8>(request);
  if (width == 4) return probe<4>(request);
  if (width == 2) return probe<2>(request);
  const std::string_view operation = request.operation;
  const bool in_catalog = request.subject[0] != '\0' && operation != "quantile" && operation != "draw_truncated";
  return in_catalog ? probe_catalog(request) : probe<1>(request);
}

std::vector<double*> pointers_to(Columns& columns) {
  std::vector<double*> pointers;
  for (Column& column : columns) pointers.push_back(column.data());
  return pointers;
}

}  // namespace

Columns run_at(int width, const std::string& name, Columns inputs, const Context& context) {
  std::size_t rows = 0;
  for (const Column& column : inputs) rows = std::max(rows, column.size());
  const std::size_t padded = (rows + width - 1) / width * width;
  for (Column& column : inputs) column.resize(padded, double{column.back()});

  const std::size_t dot = name.rfind('.');
  const std::string subject = dot == std::string::npos ? "" : name.substr(0, dot);
  const std::string operation = name.substr(dot + 1);
  Columns outputs(subject.empty() ? kMaxOutputs : 1, Column(padded));
  outputs.resize(
      dispatch(width, {subject.c_str(), operation.c_str(), static_cast<int>(padded), static_cast<int>(inputs.size()),
                       pointers_to(inputs).data(), pointers_to(outputs).data(), context.settings.data(), context.seed,
                       context.iteration}));
  if (outputs.empty()) throw std::invalid_argument("probe.cpp has no operation " + name);
  for (Column& column : outputs) column.resize(rows);
  return outputs;
}

Columns with_parameters(Column first, const std::vector<double>& parameters) {
  Columns columns{std::move(first)};
  for (const double parameter : parameters) columns.push_back({parameter});
  return columns;
}

void LaneTest::SetUp() {
  if (!cpu_runs(GetParam())) GTEST_SKIP() << "this CPU lacks the instructions for " << GetParam() << " lanes";
}

testing::AssertionResult is_close(double actual, double expected, double relative, double absolute) {
  const bool close = std::isfinite(expected) ? std::abs(actual - expected) <= absolute + relative * std::abs(expected)
                                             : actual == expected || (std::isnan(actual) && std::isnan(expected));
  if (close) return testing::AssertionSuccess();
  return testing::AssertionFailure() << actual << " should be " << expected;
}

}  // namespace manychain::test
