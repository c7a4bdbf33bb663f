// Any bytes, as a data file, give well-formed arrays or an InputError.
#include <cstdint>
#include <cstdlib>

#include "host/io/data/formats.hpp"
#include "manychain/errors.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace manychain;  // NOLINT(google-build-using-namespace)
  try {
    std::vector<std::string> notes;
    const data::Arrays arrays = data::read_arrays(text::make_source("data", {bytes, bytes + size}), ArrayOrder::kAuto,
                                                  {.names = {"x", "y"}}, notes);
    data::warn_of_unused(arrays, {}, notes);
    for (const auto& [name, array] : arrays) {
      if (array.numeric && (array.extents.empty() || data::element_count(array.extents) != array.values.size()))
        std::abort();
    }
    for (const auto& [name, array] : arrays) array.raise_fault();
  } catch (const InputError&) {
    // A refusal is an answer.
  }
  return 0;
}
