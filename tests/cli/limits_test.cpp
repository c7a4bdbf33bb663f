// Input past a limit gets its message before it can take much memory.
#include <gmock/gmock.h>

#include "host/engine/backend/files.hpp"
#include "tests/cli/child.hpp"
#include "tests/reading/refusal.hpp"

namespace manychain::test::limits {
namespace {

constexpr int kDeep = 100'000;

/// Caps the address space of this process while it lives, and so that of the children that it starts.
class MemoryCap {
 public:
  explicit MemoryCap(rlim_t bytes) {
    getrlimit(RLIMIT_AS, &before_);
    const rlimit capped{bytes, before_.rlim_max};
    EXPECT_EQ(setrlimit(RLIMIT_AS, &capped), 0);
  }
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

void expect_refusal(const std::string& model, const std::string& data, const std::string& message) {
#if defined(__SANITIZE_ADDRESS__)
  GTEST_SKIP() << "AddressSanitizer reserves terabytes of address space";
#endif
  SCOPED_TRACE(model.substr(0, 80) + " with " + data.substr(0, 80));
  const system::TemporaryFolder folder;
  const auto path = [&](const char* name) { return (folder.path() / name).string(); };
  backend::write_file(path("model"), model);
  backend::write_file(path("data"), data);
  const MemoryCap cap(1'000'000'000);
  EXPECT_EQ(Child({"check", path("model"), "--data", path("data")}, path("out"), path("err")).wait().status, 2);
  const std::string said = backend::read_file(path("err")).value_or("");
  EXPECT_THAT(said, testing::HasSubstr(message));
  EXPECT_LT(said.size(), 2000) << "a message quotes only a window of a long line";
}

std::string nested(std::string_view open, const std::string& core, std::string_view close) {
  return repeat(open, kDeep) + core + repeat(close, kDeep);
}

TEST(CappedMemoryTest, RefusesHugeLoopsAndSizes) {
  const std::string data = "n <- 1e9";
  expect_refusal("model { for (i in 1:1e12) { x[i] ~ dexp(1) } }", data, "past the limit of 1e9");
  expect_refusal("var x[1e12]; model { x[1] ~ dexp(1) }", data, "past the limit of 1e9");
  for (const char* model : {
           "model { for (i in 1:n) { x[i] ~ dexp(1) } }",
           "model { for (i in 1:1e6) { for (j in 1:1e6) { x[i, j] ~ dexp(1) } } }",
           "data { for (i in 1:n) { x[i] <- i } } model { y ~ dexp(1) }",
           "model { x[n] ~ dexp(1) }",
           "model { x ~ ddirch(rep(1, n)) }",
           "var x[n]; model { x[1] ~ dexp(1) }",
           "var x[n, n, n]; model { x[1, 1, 1] ~ dexp(1) }",
           "var x[0, n]; model { x[, ] <- 1 }",
           "var x[n]; model { for (i in 1:length(x[])) { y[i] ~ dexp(1) } }",
       }) {
    expect_refusal(model, data, "limit of 50000000");
  }
  for (const char* huge : {"x <- 1:1e9", "x <- numeric(1e12)", "list(x = 1:1e12)"})
    expect_refusal("model { y ~ dexp(x) }", huge, "more than 50000000 elements");
}

TEST(CappedMemoryTest, RefusesDeepModels) {
  for (const std::string& body :
       {"x <- " + nested("(", "1", ")"), "x <- " + nested("v[", "1", "]"), "x <- " + nested("exp(", "1", ")"),
        "x <- " + nested("-", "1", ""), nested("for (i in 1:1) {", "x <- 1", "}")}) {
    expect_refusal("model { " + body + " }", "v <- 1", "nested more than 400 deep");
  }
}

TEST(CappedMemoryTest, RefusesDeepDataInEveryFormat) {
  const std::string model = "model { y ~ dexp(x) }";
  for (const std::string& data : {"x <- " + nested("c(", "1", ")"), nested("list(x = ", "1", ")"),
                                  "list(x = " + nested("structure(.Data = ", "1", ", .Dim = 1)") + ")",
                                  "{\"x\": " + nested("[", "1", "]") + "}", nested("{\"x\": ", "1", "}")}) {
    expect_refusal(model, data, "nested more than 400 deep");
  }
  // A table does not nest, so its brackets are text.
  expect_refusal(model, "w,x\n1," + nested("(", "1", ")") + "\n", "data:2:");
  expect_refusal(model, "w[] x" + nested("[", "", "]") + "\n1 2\nEND\n", "`x` is neither defined");
}

}  // namespace
}  // namespace manychain::test::limits
