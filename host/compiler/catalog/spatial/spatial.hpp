// The spatial distributions and functions of GeoBUGS and NIMBLE, for the tables of the catalog.
#pragma once

#include "host/compiler/catalog/multivariates.hpp"

namespace manychain::catalog::spatial {

// intrinsic.cpp
Scalars car_normal(Composer& c);
Scalars car_l1(Composer& c);
Scalars mv_car(Composer& c);
Scalars dcar_normal(Composer& c);

// proper.cpp
Scalars car_proper(Composer& c);
Scalars dcar_proper(Composer& c);
Shaped least_dependence(Call& call);
Shaped most_dependence(Call& call);
Shaped bounds_of_dependence(Call& call);
Shaped equal_shares(Call& call);
Shaped inverse_counts(Call& call);

// map.cpp
Shaped count_components(Call& call);

// kriging.cpp
Scalars exponential_kriging(Composer& c);
Scalars disc_kriging(Composer& c);
Scalars prediction(Composer& c);

/// `dpois.conv`, a Poisson count whose mean is a sum.
inline Scalars convolved_count(Composer& c) {
  const Shaped means = c.array(0);
  if (c.size() != 1) c.refuse(Call::kWhole, "`dpois.conv` gives one count");
  return {c.node("dpois", {c.sum({means.elements.data(), means.elements.size()})}, c.given()[0], 0)};
}

}  // namespace manychain::catalog::spatial
