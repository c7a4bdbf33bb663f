// What is checked for every model of the table in tests/support/cases.cpp.
#include "tests/support/models.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "kernels/samplers/leap.hpp"
#include "tests/backend/devices.hpp"
#include "tests/sampling/expectations.hpp"
#include "tests/support/bare_chains.hpp"
#include "tests/support/statistics.hpp"

namespace manychain::test {
namespace {

using ModelOnDevice = std::tuple<std::string, std::string>;

/// Every model on the best CPU target and on the GPU, and one with many kinds of update on the others.
std::vector<ModelOnDevice> models_on_devices() {
  std::vector<ModelOnDevice> pairs;
  for (const std::string& device : device_names()) {
    const bool takes_all = device == device_names().front() || device == "cuda";
    for (const std::string& name : takes_all ? test_model_names() : std::vector<std::string>{"random_scan"})
      pairs.emplace_back(name, device);
  }
  return pairs;
}

class ModelTest : public testing::TestWithParam<ModelOnDevice> {
 protected:
  void SetUp() override {
    const OpenedDevice opened = open_named(std::get<1>(GetParam()));
    if (!opened.device) GTEST_SKIP() << opened.why_not;
    device_ = opened.device;
  }

  const TestModel& model_ = test_model(std::get<0>(GetParam()));
  std::shared_ptr<backend::Device> device_;
};

INSTANTIATE_TEST_SUITE_P(Models, ModelTest, testing::ValuesIn(models_on_devices()),
                         [](const auto& test) { return std::get<0>(test.param) + "_" + std::get<1>(test.param); });

TEST_P(ModelTest, FindsTheExactPosterior) { expect_exact_posterior(model_, device_); }

bool agree(double a, double b) { return a == b || std::abs(a - b) <= 1e-8 * (1 + std::abs(a)); }

// Rounding can flip a comparison, after which a chain goes its own way, so a few may part.
TEST_P(ModelTest, FirstSweepsFollowTheScalarForm) {
  constexpr int kChains = 203;
  constexpr int kSweeps = kernels::kFirstLeap + 1;
  const api::Problem problem = model_.joined().read();
  const api::Compiled compiled = api::compile(problem, model_.options());
  const run::Job job = api::make_job(problem, compiled);
  const ChainValues starts = job.starts(kChains, 1);
  const auto swept_on = [&](const std::shared_ptr<backend::Device>& device) {
    ChainValues values = sweep_from(starts, job, compiled.code.program, device, kSweeps);
    // Rounding decides whether a circuit holds a power of two with a mantissa of 1 or of nearly 2.
    for (std::vector<double>& rows : values) {
      for (int node = 0; node < compiled.plan.marginal->circuit.nodes(); ++node) {
        double* const number = &rows[compiled.layout.circuit_node_row(node)];
        number[0] *= std::exp2(std::exchange(number[1], 0));
      }
    }
    return values;
  };
  const ChainValues found = swept_on(device_);
  const ChainValues scalar = swept_on(open_named("scalar").device);
  int moved = 0;
  int parted = 0;
  for (int chain = 0; chain < kChains; ++chain) {
    const auto first = found[chain].begin();
    moved += std::equal(first, first + compiled.layout.unknown_rows, starts[chain].begin()) ? 0 : 1;
    parted += std::ranges::equal(found[chain], scalar[chain], agree) ? 0 : 1;
  }
  EXPECT_GT(moved, kChains * 9 / 10) << "only a chain of discrete nodes can come back to its start";
  EXPECT_LE(parted, kChains / 50);

  // A rejected candidate must leave no trace in the stored nodes.
  const std::vector<int>& row_of = compiled.layout.row_of;
  for (const std::vector<double>& rows : found) {
    const start::State state =
        evaluate(problem.graph, [&](graph::Vertex v) { return row_of[v] == graph::kNone ? 0 : rows[row_of[v]]; });
    for (graph::Vertex vertex = 0; vertex < problem.graph.size(); ++vertex) {
      if (!problem.graph.is_deterministic(vertex) || row_of[vertex] == graph::kNone) continue;
      ASSERT_PRED2(agree, rows[row_of[vertex]], state.read(vertex)) << problem.graph.name(vertex);
    }
  }
}

}  // namespace
}  // namespace manychain::test
