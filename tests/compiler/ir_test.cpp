#include <gmock/gmock.h>

#include <cmath>

#include "host/compiler/ir/algebra.hpp"
#include "host/compiler/ir/derivatives.hpp"
#include "host/compiler/ir/listing.hpp"
#include "host/compiler/ir/program.hpp"
#include "kernels/math/series_slopes.hpp"

namespace manychain::ir {
namespace {

using testing::HasSubstr;

TEST(Values, AreSharedAsTheyAreMade) {
  Binders binders;
  const Value x = binders.make(Type::kReal);
  EXPECT_EQ((exp(x) + 2 * x).get(), (exp(x) + 2 * x).get());
  EXPECT_NE(exp(x).get(), exp(binders.make(Type::kReal)).get());
  EXPECT_NE(Value(0.0).get(), Value(-0.0).get());
  const Value read = call(Primitive::load, {index(0)});
  EXPECT_NE(after(binders.make(Type::kNone), read).get(), after(binders.make(Type::kNone), read).get());
}

double number_of(const Value& value, const ValueMap& binders) {
  if (value.is(Op::kBinder)) return binders.at(value)->number;
  if (value.is(Op::kLiteral)) return value->number;
  std::vector<double> arguments;
  for (const Value& argument : inputs_of(value)) arguments.push_back(number_of(argument, binders));
  const Primitive primitive = (value.is(Op::kPart) ? value[0] : value)->callee.primitive;
  return row_of(primitive).evaluate(arguments, static_cast<int>(value->number));
}

TEST(Derivatives, OfEveryFunctionOfOneNumberAgreeWithDifferences) {
  constexpr double kStep = 1e-6;
  const Value x = Binders().make(Type::kReal);
  int checked = 0;
  for (int id = 0; id < static_cast<int>(Primitive::kNone); ++id) {
    const PrimitiveRow& row = row_of(static_cast<Primitive>(id));
    if (row.evaluate == nullptr || row.parameters != std::vector{Type::kReal}) continue;
    const Value y = call(static_cast<Primitive>(id), {x});
    for (const double at : {-1.7, -0.4, 0.3, 2.2}) {
      const double slope = (number_of(y, {{x, at + kStep}}) - number_of(y, {{x, at - kStep}})) / (2 * kStep);
      if (!has_derivatives(y) || std::isnan(slope)) continue;
      EXPECT_NEAR(number_of(partial(y, 0), {{x, at}}), slope, 1e-7 * (1 + std::abs(slope))) << row.name << " at " << at;
      ++checked;
    }
  }
  EXPECT_GT(checked, 80);
}

double both_tails(double x) { return x; }
double both_tails(const kernels::Tails<double>& tails) { return tails.below - 2 * tails.above; }

template <class Function, class... Numbers>
void expect_slopes(std::size_t first, Numbers... given) {
  const std::array<double, sizeof...(given)> at{static_cast<double>(given)...};
  for (std::size_t i = first; i < at.size(); ++i) {
    const auto moved = [&](double by) {
      auto point = at;
      point.at(i) += by;
      return both_tails(std::apply([](auto... x) { return Function::at(x...); }, point));
    };
    const double step = 1e-6 * (0.1 + std::abs(at.at(i)));
    const double expected = (moved(step) - moved(-step)) / (2 * step);
    const auto dual =
        kernels::differentiated<Function, sizeof...(given)>(static_cast<int>(i), static_cast<double>(given)...);
    EXPECT_NEAR(both_tails(kernels::slope_of(dual)), expected, 1e-6 * (1e-2 + std::abs(expected)))
        << testing::PrintToString(at) << " by " << i;
  }
}

// Whole shapes end a continued fraction early, and the others choose each method.
TEST(Derivatives, OfSeriesAgreeWithDifferences) {
  for (const double shape : {0.01, 0.6, 2.0, 3.0, 17.5, 2000.0}) {
    for (const double ratio : {0.13, 0.97, 2.9}) {
      expect_slopes<kernels::gamma_tails_function>(0, shape, ratio * shape, std::log(ratio * shape));
      expect_slopes<kernels::beta_tails_function>(0, shape, 2 * shape, std::log(ratio / 2));
      expect_slopes<kernels::noncentral_chi_square_log_density_function>(0, ratio * (shape + 4), shape, 4);
      expect_slopes<kernels::noncentral_chi_square_tails_function>(0, ratio * (shape + 4), shape, 4);
      expect_slopes<kernels::noncentral_t_log_density_function>(0, ratio, shape, 1.3);
      expect_slopes<kernels::noncentral_t_tails_function>(0, ratio, shape, 1.3);
    }
    expect_slopes<kernels::urn_log_total_function>(3, 9, 7, 6, shape);
    expect_slopes<kernels::urn_tails_function>(4, 3, 9, 7, 6, shape);
  }
  expect_slopes<kernels::noncentral_t_log_window_function>(0, 0.5, 3, 0.002, 0.7);
}

/// row[i] = exp(row[0]) * data[i] + 1
Listing small_listing() {
  Binders binders;
  Program program{{{"sweep", {}, {}}}, {}};
  Writer writer(binders, program.procedures[0].body);
  const Value factor = exp(after(writer.memory(), call(Primitive::load, {index(0)})));
  writer.loop(index(1), index(3), [&](Writer body, const Value& i) {
    body.run(call(Primitive::store, {i, factor * column(table(std::vector{5.0, 6.0, 7.0}), i) + 1}));
  });
  return fuse_products(schedule(program));
}

TEST(Listings, HoistInvariantsAndFuseProducts) {
  EXPECT_THAT(to_string(small_listing()), testing::MatchesRegex("routine sweep\\(\\)\n"
                                                                "  v.: real = load\\(0\\)\n"
                                                                "  v.: real = exp\\(v.\\)\n"
                                                                "  for v. in 1 \\.\\. 3, at once if 0\n"
                                                                "    v.: real = real_at\\(table0, v.\\)\n"
                                                                "    v.+: real = multiply_add\\(v., v., 1\\)\n"
                                                                "    store\\(v., v.+\\)\n"));
}

TEST(Listings, AreVerified) {
  const auto expect_fault = [](const char* message, const auto& plant) {
    Listing listing = small_listing();
    verify(listing);
    plant(listing.routines[0].body);
    EXPECT_THAT([&] { verify(listing); }, testing::ThrowsMessage<std::logic_error>(HasSubstr(message)));
  };
  expect_fault("outside its scope", [](Steps& body) { std::swap(body[0], body[1]); });
  expect_fault("outside its scope", [](Steps& body) { body.push_back(body[2].blocks[0].back()); });
  expect_fault("other types", [](Steps& body) { body[1].operands = body[0].operands; });
  expect_fault("sets a variable again", [](Steps& body) { body.push_back(body[0]); });
  expect_fault("not before it", [](Steps& body) { body.push_back({.kind = Step::Kind::kRun}); });
}

}  // namespace
}  // namespace manychain::ir
