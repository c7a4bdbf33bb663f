#include "host/engine/diagnostics/critical_values.hpp"

#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/students_t.hpp>

#include "kernels/config.hpp"

namespace manychain::run {
namespace {

/// Boost would compute in `long double`, which differs between systems, and is emulated on Arm.
using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using ChiSquareLaw = boost::math::chi_squared_distribution<double, InDoubles>;
using FisherLaw = boost::math::fisher_f_distribution<double, InDoubles>;
using StudentLaw = boost::math::students_t_distribution<double, InDoubles>;

}  // namespace

double largest_t(double freedom, double level) {
  return freedom >= 1 ? quantile(complement(StudentLaw(freedom), level / 2)) : kernels::kInfinity;
}

double largest_f(double freedom, double other_freedom, double level) {
  return quantile(complement(FisherLaw(freedom, other_freedom), level));
}

double largest_chi_square(double freedom, double level) { return quantile(complement(ChiSquareLaw(freedom), level)); }

double p_of_f(double freedom, double other_freedom, double ratio) {
  return cdf(complement(FisherLaw(freedom, other_freedom), ratio));
}

double p_of_chi_square(double freedom, double statistic) { return cdf(complement(ChiSquareLaw(freedom), statistic)); }

double ess_confidence_factor(double freedom) {
  constexpr double kDoubt = 0.05;
  return freedom >= 1 ? quantile(ChiSquareLaw(freedom), kDoubt) / freedom : 0;
}

}  // namespace manychain::run
