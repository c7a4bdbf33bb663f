// The words for the values of options, in flags and in the files that record them. Each list is in its enum's order.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "manychain/model.hpp"

namespace manychain::detail {

inline std::vector<std::string> words_of(ArrayOrder /*any*/) { return {"auto", "row", "column"}; }
inline std::vector<std::string> words_of(Dialect /*any*/) { return {"unstated", "jags", "winbugs", "nimble"}; }
inline std::vector<std::string> words_of(Predict /*any*/) { return {"none", "prior", "posterior"}; }
inline std::vector<std::string> words_of(Backend /*any*/) { return {"auto", "cuda", "cpu"}; }
inline std::vector<std::string> words_of(Execution /*any*/) { return {"auto", "interpret", "compile"}; }
inline std::vector<std::string> words_of(Method /*any*/) {
  return {"mcmc", "importance", "rejection", "tempering", "smc"};
}
inline std::vector<std::string> words_of(Sampler /*any*/) { return {"auto", "metropolis", "slice", "hmc"}; }
inline std::vector<std::string> words_of(Scan /*any*/) { return {"fixed", "random"}; }

template <class Choice>
std::string word_for(Choice choice) {
  return words_of(choice).at(static_cast<std::size_t>(choice));
}

}  // namespace manychain::detail
