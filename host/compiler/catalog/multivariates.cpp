#include "host/compiler/catalog/multivariates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/compiler/catalog/multistate.hpp"
#include "host/compiler/catalog/random_matrices.hpp"
#include "host/compiler/catalog/random_vectors.hpp"
#include "host/compiler/catalog/spatial/spatial.hpp"

namespace manychain::catalog {

Scalar scalar_above(Composer& c, int argument, int least) {
  const Scalar x = c.scalar(argument);
  if (x.is_known() && !(x.number > least && x.number < kernels::kInfinity))
    c.fail(argument, fmt::format("must be above {} and finite, but is {}", least, x.number));
  return x;
}

const std::vector<Multivariate>& multivariates() {
  static const std::vector<Multivariate> table{
      {.name = "dmnorm",
       .parameter_names = {"mean[]", "precision[,]"},
       .compose = normal_by_precision,
       .may_be_partly_observed = true},
      {.name = "dmnorm.vcov",
       .parameter_names = {"mean[]", "covariance[,]"},
       .compose = normal_by_covariance,
       .may_be_partly_observed = true},
      {.name = "dmt",
       .parameter_names = {"location[]", "precision[,]", "freedom"},
       .compose = student,
       .may_be_partly_observed = true},
      {.name = "dwish", .parameter_names = {"scale[,]", "freedom"}, .compose = wishart, .is_matrix = true},
      {.name = "dinvwish", .parameter_names = {"scale[,]", "freedom"}, .compose = inverse_wishart, .is_matrix = true},
      {.name = "dscaled.wishart",
       .parameter_names = {"scales[]", "freedom"},
       .compose = scaled_wishart,
       .extents_from = square_of_length,
       .is_matrix = true},
      {.name = "dlkj_corr_cholesky",
       .parameter_names = {"shape", "rows"},
       .compose = correlation_factor,
       .shape_argument = 1,
       .extents_from = square_of_value,
       .is_matrix = true},
      {.name = "dmstate",
       .parameter_names = {"from", "time", "intensities[,]"},
       .compose = multistate,
       .shape_argument = Call::kWhole},
      {.name = "ddirch", .parameter_names = {"counts[]"}, .compose = dirichlet, .alias = "ddirich"},
      {.name = "dmulti", .parameter_names = {"weights[]", "size"}, .compose = multinomial, .alias = "dmultinom"},
      {.name = "dsample", .parameter_names = {"weights[]", "size"}, .compose = sample},
      {.name = "drw1", .parameter_names = {"precision", "times[]"}, .compose = random_walk, .shape_argument = 1},
      {.name = "car.normal",
       .parameter_names = {"adj[]", "weights[]", "num[]", "tau"},
       .compose = spatial::car_normal,
       .shape_argument = 2,
       .is_intrinsic_car = true},
      {.name = "car.l1",
       .parameter_names = {"adj[]", "weights[]", "num[]", "tau"},
       .compose = spatial::car_l1,
       .shape_argument = 2,
       .is_intrinsic_car = true},
      {.name = "mv.car",
       .parameter_names = {"adj[]", "weights[]", "num[]", "omega[,]"},
       .compose = spatial::mv_car,
       .shape_argument = 2,
       .has_any_shape = true,
       .is_intrinsic_car = true},
      {.name = "car.proper",
       .parameter_names = {"mu[]", "C[]", "adj[]", "num[]", "M[]", "tau", "gamma"},
       .compose = spatial::car_proper,
       .shape_argument = 3},
      {.name = "dcar_normal",
       .parameter_names = {"adj[]", "weights[]", "num[]", "tau", "c", "zero_mean"},
       .compose = spatial::dcar_normal,
       .optional_arguments = 2,
       .shape_argument = 2,
       .is_intrinsic_car = true},
      {.name = "dcar_proper",
       .parameter_names = {"mu[]", "C[]", "adj[]", "num[]", "M[]", "tau", "gamma", "evs[]"},
       .compose = spatial::dcar_proper,
       .optional_arguments = 1,
       .shape_argument = 3},
      {.name = "spatial.exp",
       .parameter_names = {"mu[]", "x[]", "y[]", "tau", "phi", "kappa"},
       .compose = spatial::exponential_kriging,
       .may_be_partly_observed = true},
      {.name = "spatial.disc",
       .parameter_names = {"mu[]", "x[]", "y[]", "tau", "alpha"},
       .compose = spatial::disc_kriging,
       .may_be_partly_observed = true},
      {.name = "spatial.pred",
       .parameter_names = {"mu[]", "x[]", "y[]", "S[]"},
       .compose = spatial::prediction,
       .alias = "spatial.unipred"},
      {.name = "dpois.conv",
       .parameter_names = {"means[]"},
       .compose = spatial::convolved_count,
       .alias = "pois.conv",
       .shape_argument = Call::kWhole},
  };
  return table;
}

const Multivariate* find_multivariate(std::string_view name) {
  const auto found = std::ranges::find_if(
      multivariates(), [&](const Multivariate& row) { return row.name == name || row.alias == name; });
  return found == multivariates().end() ? nullptr : &*found;
}

}  // namespace manychain::catalog
