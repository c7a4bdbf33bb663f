// A checkpoint resumes exactly only under the program that wrote it, so every system must print the same one.
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "host/engine/backend/digest.hpp"
#include "tests/support/text_model.hpp"

namespace manychain::test::same_program {
namespace {

/// Of the source and the tables of indices, for the plain program and for that on the path from the prior.
std::string digest_of(const TextModel& model) {
  const api::Problem problem = model.read();
  const api::Compiled compiled = api::compile(problem, {});
  const run::Job plain = api::make_job(problem, compiled);
  backend::Digest digest;
  for (const run::Job& job : {plain, plain.on_path(kernels::Path::kFromPrior).value_or(plain)}) {
    digest.add(job.program.source);
    digest.add(backend::bytes_of(job.indices));
  }
  return digest.finish().substr(0, 8);
}

// GCC for x86 evaluates a call's arguments from the last, and Clang from the first. Where two of them add to the
// graph or the listing, as they easily could for these models, the digests differ.
TEST(SameProgramTest, IsPrintedWhateverCompiledTheLibrary) {
  const std::vector<std::pair<TextModel, std::string>> cases{
      {{"for (j in 1:3) { b[j] ~ dnorm(0, 1) }  y ~ dpois(exp(max(b)))", "y <- 2"}, "88432935"},
      {{"w ~ dexp(1)  x ~ dsample(c(w, 1, 2), 2)  y ~ dsample(c(w, 2, 1), 2)  z ~ dnorm(x[1], 1)",
        "y <- c(1, 0, 1); z <- 1"},
       "4d8c95cc"},
      {{"a ~ dexp(1)  y ~ dbs(a, 1) T(1, 3)", "y <- 2"}, "afefc553"},
      {{"U[1:3, 1:3] ~ dlkj_corr_cholesky(2, 3)  y ~ dmnorm.vcov(c(0, 0, 0), t(U) %*% U)", "y <- c(1, 0, 2)"},
       "e0d5e687"},
      {{"n ~ dnegbin(0.3, 4)  y ~ dbin(0.4, n)", "y <- 3"}, "1ce876c0"},
  };
  for (const auto& [model, expected] : cases) {
    EXPECT_EQ(digest_of(model), expected)
        << model.text << "\nIf the compiler was meant to change, take the new digest.";
  }
}

}  // namespace
}  // namespace manychain::test::same_program
