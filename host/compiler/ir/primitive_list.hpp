// All that a program can call. A row gives the function of kernels/ that computes the primitive, its signature, the Op
// that passes see, its cost, and the rule of host/compiler/ir/derivatives.cpp for its derivatives.
//
// The cost is roughly how many additions take as long. Warm-up compares updates by such counts and not by a clock, so
// that a run repeats.
#pragma once

namespace manychain::ir {

/// A list, a stream, a tuner and the adjoints are views: each consists of the indices that it was made from.
enum class Type {
  kReal,
  kMask,
  kIndex,
  kList,
  kStream,
  kTuner,
  kAdjoints,
  kReals,    // a table
  kIndices,  // a table
  kTwo,      // a tuple of reals
  kThree,
  kChain,    // the chain that runs the code, which a signature names but a call leaves out
  kDensity,  // the block of a search, likewise
  kNone,     // of an effect, or a state of memory
};

/// The types, as they are spelt in signatures.
namespace types {

template <Type kWhich>
struct Tag {
  static constexpr Type kType = kWhich;
};
using R = Tag<Type::kReal>;
using Mask = Tag<Type::kMask>;
using Index = Tag<Type::kIndex>;
using List = Tag<Type::kList>;
using Stream = Tag<Type::kStream>;
using Tuner = Tag<Type::kTuner>;
using Adjoints = Tag<Type::kAdjoints>;
using Reals = Tag<Type::kReals>;
using Indices = Tag<Type::kIndices>;
using Two = Tag<Type::kTwo>;
using Three = Tag<Type::kThree>;
using Chain = Tag<Type::kChain>;
using Density = Tag<Type::kDensity>;
using Effect = Tag<Type::kNone>;

template <class Signature>
struct AdjointSignature;
template <class... Arguments>
struct AdjointSignature<R(Arguments...)> {
  using Is = Effect(Adjoints, Index, R, Arguments...);
};
/// That of `f_adjoint` in kernels/math/list_slopes.hpp, given that of f.
template <class Signature>
using AdjointOf = typename AdjointSignature<Signature>::Is;

template <class Signature>
struct SlopeSignature;
template <class Result, class... Arguments>
struct SlopeSignature<Result(Arguments...)> {
  using Is = Result(Index, Arguments...);
};
template <class Signature>
using SlopeOf = typename SlopeSignature<Signature>::Is;

}  // namespace types

// clang-format off

/// Functions of numbers, which the host can evaluate too.
#define MC_ARITHMETIC(X)                                                                          \
  X(add,                   R(R, R),          kAdd,         1,    one)                             \
  X(subtract,              R(R, R),          kSubtract,    1,    of_difference)                   \
  X(negate,                R(R),             kNegate,      1,    minus_one)                       \
  X(multiply,              R(R, R),          kMultiply,    1,    other_factor)                    \
  X(weighted,              R(R, R),          kWeighted,    2,    other_factor)                    \
  X(product,               R(R, R),          kProduct,     3,    other_factor)                    \
  X(divide,                R(R, R),          kDivide,      20,   of_divide)                       \
  X(square,                R(R),             kSquare,      1,    of_square)                       \
  X(multiply_add,          R(R, R, R),       kCall,        2,    none)                            \
  X(multiply_subtract,     R(R, R, R),       kCall,        2,    none)                            \
  X(subtract_product,      R(R, R, R),       kCall,        2,    none)                            \
  X(sqrt,                  R(R),             kSqrt,        30,   of_sqrt)                         \
  X(inverse_root,          R(R),             kInverseRoot, 12,   of_inverse_root)                 \
  X(pow,                   R(R, R),          kPower,       90,   of_pow)                          \
  X(abs,                   R(R),             kAbs,         1,    of_abs)                          \
  X(floor,                 R(R),             kCall,        1,    none)                            \
  X(is_less,               Mask(R, R),       kCall,        1,    none)                            \
  X(is_at_most,            Mask(R, R),       kCall,        1,    none)                            \
  X(is_equal,              Mask(R, R),       kCall,        1,    none)                            \
  X(is_number,             Mask(R),          kCall,        1,    none)                            \
  X(opposite,              Mask(Mask),       kCall,        1,    none)                            \
  X(both,                  Mask(Mask, Mask), kAnd,         1,    none)                            \
  X(one_or_both,           Mask(Mask, Mask), kCall,        1,    none)                            \
  X(select,                R(Mask, R, R),    kSelect,      2,    of_select)                       \
  X(add_indices,           Index(Index, Index), kCall,     1,    none)                            \
  X(subtract_indices,      Index(Index, Index), kCall,     1,    none)                            \
  X(multiply_indices,      Index(Index, Index), kCall,     1,    none)                            \
  X(exp,                   R(R),             kExp,         28,   itself)                          \
  X(expm1,                 R(R),             kExpm1,       28,   of_expm1)                        \
  X(log,                   R(R),             kCall,        40,   of_log)                          \
  X(log1p,                 R(R),             kCall,        40,   of_log1p)                        \
  X(log1m,                 R(R),             kCall,        40,   of_log1m)                        \
  X(ilogit,                R(R),             kIlogit,      40,   of_ilogit)                       \
  X(logistic_tail,         R(R),             kCall,        90,   of_logistic_tail)                \
  X(softplus_from,         R(R, R),          kCall,        1,    of_softplus)                     \
  X(phi,                   R(R),             kPhi,         400,  of_phi)                          \
  X(log_phi,               R(R),             kCall,        400,  of_log_phi)                      \
  X(probit,                R(R),             kCall,        900,  of_probit)                       \
  X(probit_from_logs,      R(R, R),          kCall,        900,  of_probit_from_logs)             \
  X(log_gamma,             R(R),             kCall,        130,  of_log_gamma)                    \
  X(digamma,               R(R),             kCall,        130,  none)                            \
  X(sin,                   R(R),             kCall,        100,  of_sin)                          \
  X(cos,                   R(R),             kCall,        100,  of_cos)                          \
  X(tan,                   R(R),             kCall,        100,  of_tan)                          \
  X(sinh,                  R(R),             kCall,        100,  of_sinh)                         \
  X(cosh,                  R(R),             kCall,        100,  of_cosh)                         \
  X(tanh,                  R(R),             kCall,        100,  of_tanh)                         \
  X(asin,                  R(R),             kCall,        100,  of_asin)                         \
  X(acos,                  R(R),             kCall,        100,  of_acos)                         \
  X(atan,                  R(R),             kCall,        100,  of_atan)                         \
  X(asinh,                 R(R),             kCall,        100,  of_asinh)                        \
  X(acosh,                 R(R),             kCall,        100,  of_acosh)                        \
  X(atanh,                 R(R),             kCall,        100,  of_atanh)                        \
  X(erfc,                  R(R),             kCall,        400,  of_erfc)                         \
  X(remainder_of_one,      R(R),             kRemainder,   1,    one)                             \
  X(quotient,              R(R, R, R, R),    kDivide,      24,   of_quotient)                     \
  X(share,                 R(R, R, R, R),    kShare,       24,   of_share)                        \
  X(log_share,             R(R, R, R, R),    kCall,        40,   of_log_share)                    \
  X(log_sum,               R(R, R, R, R),    kCall,        40,   of_log_sum)                      \
  X(log_or,                R(R, R),          kCall,        3,    of_log_or)                       \
  X(log1m_given,           R(R, R),          kCall,        40,   of_log1m_given)                  \
  X(complement_given,      R(R, R),          kComplement,  4,    of_complement_given)             \
  X(complement_from_log,   R(R, R),          kComplement,  4,    of_complement_from_log)          \
  X(complement_from_exponent, R(R, R),       kComplement,  4,    of_complement_from_exponent)     \
  X(complement_from_logit, R(R, R),          kComplement,  4,    of_complement_from_logit)        \
  X(log1p_scaled_square,   R(R, R, R),       kCall,        40,   of_log1p_scaled_square)          \
  X(log_gamma_ratio,       R(R, R, R),       kCall,        130,  of_log_gamma_ratio)              \
  X(digamma_difference,    R(R, R),          kCall,        130,  none)                            \
  X(log_choose,            R(R, R, R, R),    kCall,        130,  none)                            \
  X(huge_poisson_term,     R(R, R, R, R),    kCall,        3,    of_huge_poisson_term)

/// More of those, each with a `_slope` in kernels/math/series_slopes.hpp.
#define MC_SERIES(X)                                                                              \
  X(gamma_tails,           Two(R, R, R),                     kCall,   2000, by_slope)             \
  X(beta_tails,            Two(R, R, R),                     kCall,   2000, by_slope)             \
  X(noncentral_chi_square_log_density, R(R, R, R),                       kCall,   4000, by_slope) \
  X(noncentral_chi_square_tails, Two(R, R, R),                     kCall,   4000, by_slope)       \
  X(noncentral_t_log_density, R(R, R, R),                       kCall,   4000, by_slope)          \
  X(noncentral_t_log_window, R(R, R, R, R),                    kCall,   4000, by_slope)           \
  X(noncentral_t_tails,    Two(R, R, R),                     kCall,   4000, by_slope)             \
  X(beta_binomial_log_window, R(R, R, R, R, R),              kCall,   2000, by_slope)             \
  X(beta_binomial_tails,   Two(R, R, R, R),                  kCall,   2000, by_slope)             \
  X(urn_log_total,         R(R, R, R, R),                    kCall,   2000, by_slope)             \
  X(urn_tails,             Two(R, R, R, R, R),               kCall,   2000, by_slope)

/// Functions of lists with an `_adjoint` for the elements. The rule is for the other arguments.
#define MC_SMOOTH_LIST_FUNCTIONS(X)                                                               \
  X(list_sum,              R(List),          kListSum,     2,    zero)                            \
  X(list_dot,              R(List, List),    kListDot,     2,    zero)                            \
  X(list_at,               R(List, R),       kListAt,      2,    zero)                            \
  X(list_product,          R(List),          kCall,        2,    zero)                            \
  X(list_min,              R(List),          kCall,        2,    zero)                            \
  X(list_max,              R(List),          kCall,        2,    zero)                            \
  X(list_sd,               R(List),          kCall,        2,    zero)                            \
  X(list_ranked,           R(List, R),       kCall,        2,    zero)                            \
  X(list_sum_between,      R(List, R, R),    kCall,        2,    zero)                            \
  X(list_weighted_logs,    R(List, List),    kCall,        2,    zero)                            \
  X(list_weighted_sum,     R(List, List),    kCall,        2,    zero)                            \
  X(list_log_sum,          R(List, R, R, R), kCall,        2,    of_list_log_sum)                 \
  X(list_interpolate,      R(R, List, List), kCall,        2,    of_list_interpolate)             \
  X(log_multinomial_term,  R(List, List),    kCall,        40,   zero)

/// The other functions of lists, and those of a chain or a stream.
#define MC_CHAIN_FUNCTIONS(X)                                                                     \
  X(list_size,             R(List),          kCall,        2,    none)                            \
  X(list_below,            R(List, R),       kCall,        2,    none)                            \
  X(list_rank,             R(List, R),       kCall,        2,    none)                            \
  X(list_order,            R(List, R),       kCall,        2,    none)                            \
  X(list_rises,            R(List),          kCall,        2,    none)                            \
  X(list_sum_by_sign,      R(List, List, R), kCall,        2,    none)                            \
  X(list_interpolate_slope, R(R, List, List), kCall,       2,    none)                            \
  X(triangle_work,         Index(List),                     kCall,   0,    none)                  \
  X(length_of,             Index(List),                     kCall,   0,    none)                  \
  X(index_at,              Index(Indices, Index),           kColumn, 1,    none)                  \
  X(real_at,               R(Chain, Reals, Index),          kColumn, 1,    none)                  \
  X(to_real,               R(Chain, Index),                 kCall,   1,    none)                  \
  X(load,                  R(Chain, Index),                 kCall,   1,    none)                  \
  X(load_operand,          R(Chain, Index),                 kCall,   1,    none)                  \
  X(load_slope,            R(Chain, Index, Index),          kCall,   1,    none)                  \
  X(store,                 Effect(Chain, Index, R),         kCall,   0,    none)                  \
  X(add_to_own_row,        Effect(Chain, Index, R),         kCall,   3,    none)                  \
  X(add_to_row,            Effect(Adjoints, Index, R),      kCall,   3,    none)                  \
  X(add_to_operand,        Effect(Adjoints, Index, R),      kCall,   3,    none)                  \
  X(take_adjoint,          R(Adjoints, Index),              kCall,   1,    none)                  \
  X(setting,               R(Chain, Index),                 kCall,   1,    none)                  \
  X(is_set,                Index(Chain, Index),             kCall,   0,    none)                  \
  X(tally,                 Effect(Chain, Index, R),         kCall,   0,    none)                  \
  X(count_events,          Effect(Chain, Index, R),         kCall,   0,    none)                  \
  X(first_of_turn,         Index(Chain, Index, Index, Index), kCall, 1,    none)                  \
  X(shuffled,              Index(Chain, Index, Index),      kCall,   1,    none)                  \
  X(standard_normal,       R(Chain, Index),                 kCall,   110,  none)                  \
  X(jitter,                R(Chain, Index),                 kCall,   60,   none)                  \
  X(uniform_at,            R(Stream, Index),                 kCall,   60,   none)                 \
  X(first_jump_stage,      Index(Chain, Indices, Index),     kCall,   0,    none)                 \
  X(end_of_jump_stages,    Index(Chain, Indices, Index),     kCall,   0,    none)                 \
  X(run_jump_stage,        Effect(Chain, Indices, Index, Index), kCall, 0, none)                  \
  X(survey_if_due,         Effect(Chain, Indices),           kCall,   0,    none)                 \
  X(count_rungs,           Index(Chain, Indices),            kCall,   0,    none)                 \
  X(shift_seed,            Effect(Chain, Index),             kCall,   0,    none)                 \
  X(climb_rungs,           Effect(Chain, Indices, Index),    kCall,   0,    none)                 \
  X(swap_rungs,            Effect(Chain, Indices),           kCall,   0,    none)                 \
  X(accept_or_reject,      R(Chain, R),                     kCall,   100,  none)                  \
  X(draw_gamma,            Two(Stream, R, R),               kCall,   600,  none)                  \
  X(draw_beta,             Three(Stream, R, R),             kCall,   1200, none)

/// Each stores the cells of kernels/math/triangles.hpp or squares.hpp from a row on. Its `_adjoint` takes the adjoints
/// of those rows.
#define MC_MATRIX_FUNCTIONS(X)                                                                    \
  X(exponentiate,          Effect(Chain, Index, List),       kMatrix, 14,   none)                 \
  X(exponentiate_adjoint,  Effect(Chain, Adjoints, Index, List), kMatrix, 40,   none)             \
  X(invert_square,         Effect(Chain, Index, List),       kMatrix, 2,    none)                 \
  X(invert_square_adjoint, Effect(Chain, Adjoints, Index, List), kMatrix, 2,    none)             \
  X(diagonalise,           Effect(Chain, Index, List),       kMatrix, 16,   none)                 \
  X(diagonalise_adjoint,   Effect(Chain, Adjoints, Index, List), kMatrix, 2,    none)             \
  X(factorise,             Effect(Chain, Index, List),       kMatrix, 2,    none)                 \
  X(factorise_adjoint,     Effect(Chain, Adjoints, Index, List), kMatrix, 2,    none)             \
  X(invert_factors,        Effect(Chain, Index, List),       kMatrix, 2,    none)                 \
  X(invert_factors_adjoint, Effect(Chain, Adjoints, Index, List), kMatrix, 2,    none)            \
  X(multiply_out,          Effect(Chain, Index, List),       kMatrix, 2,    none)                 \
  X(multiply_out_adjoint,  Effect(Chain, Adjoints, Index, List), kMatrix, 2,    none)

/// Each runs a whole table of kernels/marginal, and counts its own work.
#define MC_MARGINALS(X)                                                                           \
  X(sum_circuit,           Effect(Chain, Indices, Reals),    kCall,   0,    none)                 \
  X(differentiate_circuit, Effect(Chain, Indices),           kCall,   0,    none)                 \
  X(draw_from_circuit,     Effect(Chain, Indices),           kCall,   0,    none)                 \
  X(factorise_field,       Effect(Chain, Indices, Reals),    kCall,   0,    none)                 \
  X(place_field,           Effect(Chain, Indices, Reals),    kCall,   0,    none)                 \
  X(enter_field,           Effect(Chain, Indices, Reals),    kCall,   0,    none)                 \
  X(save_field,            Effect(Chain, Indices, Reals),    kCall,   0,    none)                 \
  X(draw_field,            Effect(Chain, Indices, Reals),    kCall,   0,    none)                 \
  X(differentiate_field,   Effect(Chain, Indices, Reals),    kCall,   0,    none)

/// Templates over a distribution, whose parameters follow the arguments that are named here.
#define MC_VARIATES(X)                                                                            \
  X(draw_checked,          R(Stream),                       kCall,   600,  none)                  \
  X(draw_on_line_checked,  R(Stream),                       kCall,   600,  none)                  \
  X(draw_truncated,        R(Stream, R, R),                 kCall,   2500, none)                  \
  X(logarithms_of_draw,    Two(Stream, R, R, R),            kCall,   80,   none)                  \
  X(draw_unseen,           R(Stream, R, R),                 kCall,   600,  none)                  \
  X(quantile_of,           R(R),                            kCall,   2500, of_quantile)          \
  X(quantile_slope,        R(Index, R),                     kCall,   2500, none)

#define MC_VIEWS(X)                                                                               \
  X(list_of,               List(Chain, Indices, Index, Index, Index), kCall, 1, none)             \
  X(stream_of,             Stream(Chain, Index, Index),     kCall,   0,    none)                  \
  X(tuner_of,              Tuner(Chain, Index, Index),      kCall,   0,    none)                  \
  X(adjoints_of,           Adjoints(Chain, Index),          kCall,   0,    none)

/// See kernels/samplers/search.hpp. A block has an argument and a result for each of its coordinates.
#define MC_SEARCHES(X)                                                                            \
  X(slice,                 R(Stream, Tuner, Density, R),          kCall, 600, none)               \
  X(slice_unless,          R(Stream, Tuner, Density, R, Mask, R), kCall, 600, none)               \
  X(metropolis,            R(Stream, Tuner, Density, R),          kCall, 400, none)               \
  X(block_metropolis,      R(Stream, Tuner, Density),             kCall, 400, none)               \
  X(flip_and_redraw,       R(Stream, Density),                    kCall, 900, none)               \
  X(enumerate,             R(Stream, Density, Index, Index),      kCall, 120, none)               \
  X(log_sum_over,          R(Chain, Density, Index, Index),       kCall, 40,  none)

/// Those that concern all the chains which run together.
#define MC_COLLECTIVES(X)                                                                         \
  X(sweep_hmc,            Index(Chain, Indices),           kCall,   1,    none)                  \
  X(team_sum,              R(Chain, R),                     kCall,   1,    none)                  \
  X(count_work,            Effect(Chain, Index, Index, Index), kCall, 0,   none)                  \
  X(tally_work,            Effect(Chain, Index),            kCall,   0,    none)

// clang-format on

/// Those that have no evaluation on the host and no other primitive for their derivatives.
#define MC_PLAIN_PRIMITIVES(X) \
  MC_CHAIN_FUNCTIONS(X)        \
  MC_MATRIX_FUNCTIONS(X) MC_MARGINALS(X) MC_VARIATES(X) MC_VIEWS(X) MC_SEARCHES(X) MC_COLLECTIVES(X)
#define MC_PRIMITIVES(X) MC_ARITHMETIC(X) MC_SERIES(X) MC_SMOOTH_LIST_FUNCTIONS(X) MC_PLAIN_PRIMITIVES(X)

#define MC_ENUMERATOR(name, ...) name,
#define MC_ADJOINT_ENUMERATOR(name, ...) name##_adjoint,
#define MC_SLOPE_ENUMERATOR(name, ...) name##_slope,
enum class Primitive {
  MC_PRIMITIVES(MC_ENUMERATOR) MC_SMOOTH_LIST_FUNCTIONS(MC_ADJOINT_ENUMERATOR) MC_SERIES(MC_SLOPE_ENUMERATOR) kNone
};
#undef MC_ENUMERATOR
#undef MC_ADJOINT_ENUMERATOR
#undef MC_SLOPE_ENUMERATOR

}  // namespace manychain::ir
