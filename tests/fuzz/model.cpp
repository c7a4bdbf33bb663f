// Any bytes, as a model over fixed data, give a graph or an InputError.
#include <cstdint>

#include "host/compiler/dialects/translate.hpp"
#include "host/compiler/graph/build.hpp"
#include "host/compiler/graph/monitors.hpp"
#include "host/io/data/formats.hpp"
#include "manychain/errors.hpp"

namespace {

// Names of one letter are easy for the fuzzer to hit.
constexpr const char* kData = R"(
  n <- 3;  k <- c(1, 0, 2);  v <- c(0.2, 0.3, 0.5);  y <- c(1.5, NA, -2);  e <- numeric(0);  s <- "text"
  S <- structure(c(2, 1, 0, 1, 2, 1, 0, 1, 2), dim = c(3, 3));  M <- structure(c(1:5, NA), dim = c(2, 3))
  A <- structure(1:8, dim = c(2, 2, 2)))";

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace manychain;  // NOLINT(google-build-using-namespace)
  std::vector<std::string> notes;
  static const data::Arrays arrays = data::read_arrays(text::make_source("data", kData), ArrayOrder::kAuto, {}, notes);
  try {
    auto program = std::make_shared<const bugs::Program>(
        dialects::read_model(text::make_source("model", {bytes, bytes + size}), static_cast<Dialect>(size % 4)));
    const graph::Graph graph = graph::Builder(std::move(program), arrays, notes).take();
    static_cast<void>(graph::find_monitors(graph, {}));
  } catch (const InputError&) {
    // A refusal is an answer.
  }
  return 0;
}
