// Which fits can be ranked.
#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "manychain/output.hpp"
#include "tests/library/checked_models.hpp"
#include "tests/library/checks.hpp"

namespace manychain::test {
namespace {

class CompareTest : public testing::Test {
 protected:
  ~CompareTest() override {
    for (const std::filesystem::path& file : files_) std::filesystem::remove(file);
  }

  Comparison compare_fits(const std::vector<Summary>& fits) {
    const std::size_t first = files_.size();
    for (const Summary& fit : fits) {
      files_.emplace_back(fmt::format("{}fit-{}-{}.json", testing::TempDir(), getpid(), files_.size()));
      std::ofstream(files_.back()) << to_json(fit);
    }
    return compare({files_.begin() + static_cast<std::ptrdiff_t>(first), files_.end()});
  }

 private:
  std::vector<std::filesystem::path> files_;
};

TEST_F(CompareTest, TakesOnlySoundFitsOfTheSameValues) {
  const std::vector<double> y{0.5, -1, 0.2, 1, -0.3, 0.8};
  const Summary fit = fit_of_groups(y, 19);
  EXPECT_EQ(compare_fits({fit, fit_of_groups(y, 9)}).models.size(), 2);

  std::vector<double> other = y;
  other[2] = 0.25;
  expect_error([&] { return compare_fits({fit, fit_of_groups(other, 19)}); }, "y[3] is 0.2 in the first, and 0.25");
  Summary unsettled = fit;
  unsettled.converged = false;
  expect_error([&] { return compare_fits({fit, unsettled}); }, "has not converged");

  // Each exact elpd is -5.5, which no weighting of the posterior's draws can find.
  const Summary saturated = fit_of_groups(y, 1e-4);
  EXPECT_TRUE(std::isnan(saturated.criteria.value().elpd_loo));
  expect_error([&] { return compare_fits({fit, saturated}); }, "so elpd_loo is withheld");
}

}  // namespace
}  // namespace manychain::test
