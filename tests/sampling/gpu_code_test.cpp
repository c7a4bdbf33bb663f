// What NVRTC and ptxas make of the shared test models, which needs no GPU.
#include <gmock/gmock.h>

#include "host/system/folders.hpp"
#include "tests/sampling/expectations.hpp"
#include "tests/sampling/hidden_models.hpp"
#include "tests/sampling/spatial_model.hpp"

namespace manychain::test::gpu_code {
namespace {

/// These have the updates of the others, with other formulas or bounds.
const std::vector<std::string> kVariantModels{"formulas", "bounds", "flat", "forced_slice"};

std::vector<std::string> models_with_own_updates() {
  std::vector<std::string> names = test_model_names();
  for (const std::string& variant : kVariantModels) std::erase(names, variant);
  return names;
}

using CubinTest = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(Models, CubinTest, testing::ValuesIn(models_with_own_updates()),
                         [](const auto& test) { return test.param; });
INSTANTIATE_TEST_SUITE_P(SlowModels, CubinTest, testing::ValuesIn(kVariantModels),
                         [](const auto& test) { return test.param; });

TEST_P(CubinTest, StaysInRegisters) { expect_no_large_stack_frame(test_model(GetParam())); }

TEST(VariantModels, GiveValidGpuCode) {
  for (const std::string& name : kVariantModels) expect_valid_gpu_code(test_model(name));
}

TEST(HiddenStates, CompileForTheGpuWithNoLargeStackFrame) {
  expect_to_stay_in_registers(model_with_all_hidden_states(), {}, /*has_teams=*/false);
}

TEST(SpatialPriors, CompileForTheGpuWithNoLargeStackFrame) {
  expect_to_stay_in_registers(spatial_model(), {}, /*has_teams=*/false);
}

TEST(GpuCodeCheck, FindsAFaultInATemplateThatNeverRuns) {
  if (const auto why_not = backend::why_no_nvrtc()) GTEST_SKIP() << *why_not;
  const system::TemporaryFolder folder;  // for the source, which the error saves
  const ScopedVariable temporary("TMPDIR", folder.path());
  EXPECT_THAT([] { return check_for_gpu("struct Empty {};  MC_ENTRY_POINT(Empty)"); },
              testing::ThrowsMessage<MachineError>(testing::HasSubstr("has no member")));
}

}  // namespace
}  // namespace manychain::test::gpu_code
