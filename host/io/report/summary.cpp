#include "manychain/summary.hpp"

#include <algorithm>

#include "manychain/errors.hpp"

namespace manychain {

const Parameter& Summary::operator[](const std::string& name) const {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  if (found == parameters.end()) throw InputError("error: the summary has no parameter `" + name + "`");
  return *found;
}

}  // namespace manychain
