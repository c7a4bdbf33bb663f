#include "host/engine/interpret/wide/calls.hpp"

namespace manychain::kernels {
namespace signatures {
namespace {

#define MC_VARIATE_KERNEL(name, signature, ...)                 \
  using name##_signature = signature;                           \
  template <class Distribution>                                 \
  struct name##_kernel {                                        \
    template <class... Values>                                  \
    MC_FN static auto call(const Values&... values) {           \
      return manychain::kernels::name<Distribution>(values...); \
    }                                                           \
  };
MC_VARIATES(MC_VARIATE_KERNEL)
#undef MC_VARIATE_KERNEL

template <class Leading, class Parameters>
struct Joined;
template <class Result, class... Leading, class... Parameters>
struct Joined<Result(Leading...), R(Parameters...)> {
  using Is = Result(Leading..., Parameters...);
};

template <class D, class Parameters>
Handler handler_for(Primitive variate) {
#define MC_OFFER(name) \
  if (variate == Primitive::name) return Call<name##_kernel<D>, typename Joined<name##_signature, Parameters>::Is>::run
  MC_OFFER(draw_checked);
  if constexpr (requires { &D::template draw_unseen<Real>; }) MC_OFFER(draw_unseen);
  if constexpr (requires { &D::template draw_on_line<Real>; }) {
    MC_OFFER(draw_on_line_checked);
    MC_OFFER(logarithms_of_draw);
  }
  if constexpr (
      requires { &D::template tails<Real>; } || requires { &D::template tails<Real, kernels::List<Real>>; }) {
    MC_OFFER(draw_truncated);
    MC_OFFER(quantile_of);
    MC_OFFER(quantile_slope);
  }
#undef MC_OFFER
  return nullptr;
}

Handler handler_of(Primitive variate, ir::DistributionId distribution) {
#define MC_CASE(type, signature, ...) \
  case ir::DistributionId::type:      \
    return handler_for<type, signature>(variate);
  switch (distribution) {
    MC_DISTRIBUTIONS(MC_CASE)
    default:
      return nullptr;
  }
#undef MC_CASE
}

}  // namespace
}  // namespace signatures

Handler variate_handler(const interpret::Instruction& instruction) {
  return signatures::handler_of(static_cast<Primitive>(instruction.opcode),
                                static_cast<ir::DistributionId>(instruction.distribution));
}

}  // namespace manychain::kernels
