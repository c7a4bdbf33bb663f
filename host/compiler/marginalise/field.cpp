#include "host/compiler/marginalise/field.hpp"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCholesky>
#include <Eigen/SparseCore>
#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

namespace manychain::marginalise {
namespace {

constexpr double kWorkOfUpdate = 4;
constexpr double kWorkOfProduct = 6;
constexpr double kWorkOfVariable = 90;

/// The products of each pair of variables, with the equal ones added up. So a regression's rows cost nothing later.
struct Products {
  Interner keys;  // the two variables, the lesser first, and the factors
  std::vector<double> constants;

  void add(int one, int other, const std::array<Scaled, 3>& factors) {
    const double constant = factors[0].constant * factors[1].constant * factors[2].constant;
    if (constant == 0) return;
    Words words{std::min(one, other), std::max(one, other), factors[0].vertex, factors[1].vertex, factors[2].vertex};
    std::sort(words.begin() + 2, words.end());
    const auto [id, is_new] = keys.add(words);
    if (is_new) constants.push_back(0);
    constants[id] += constant;
  }
};

Products multiply_out(const std::vector<Residual>& residuals, int size, double budget) {
  constexpr double kMostPairs = 2e7;
  double pairs = 0;
  for (const Residual& residual : residuals) pairs += kernels::square(static_cast<double>(residual.slopes.size())) / 2;
  if (pairs > std::min(kMostPairs, budget)) throw OverBudget{};
  Products products;
  for (const auto& [precision, centre, slopes] : residuals) {
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      products.add(slopes[i].first, size, {precision, slopes[i].second, centre});
      for (std::size_t k = 0; k <= i; ++k)
        products.add(slopes[i].first, slopes[k].first, {precision, slopes[i].second, slopes[k].second});
    }
  }
  return products;
}

/// The place of each variable, and last that of the linear term. The variables from `own` on are multipliers. They have
/// no pivot until the others are eliminated, and a set of variables may have none at its last until its multiplier is.
std::vector<int> order_by_least_degree(const Products& products, const std::vector<Constraint>& constraints, int own) {
  const int size = own + static_cast<int>(constraints.size());
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(size + products.keys.size());
  for (int i = 0; i < size; ++i) entries.emplace_back(i, i, 1);
  for (int id = 0; id < products.keys.size(); ++id) {
    if (products.keys[id][1] < own) entries.emplace_back(products.keys[id][0], products.keys[id][1], 1);
  }
  Eigen::SparseMatrix<double> pattern(size, size);
  pattern.setFromTriplets(entries.begin(), entries.end());
  Eigen::AMDOrdering<int>::PermutationType order;
  Eigen::AMDOrdering<int>()(pattern, order);
  std::vector<int> places(size + 1, size);
  for (int place = 0; place < size; ++place) places[order.indices()[place]] = place;
  if (constraints.empty()) return places;
  for (int k = 0; k < std::ssize(constraints); ++k) {
    places[own + k] = size + k;
    places[std::ranges::max(constraints[k].variables, {}, [&](int variable) { return places[variable]; })] =
        2 * size + k;
  }
  std::vector<int> variables(size);
  std::iota(variables.begin(), variables.end(), 0);
  std::ranges::sort(variables, {}, [&](int variable) { return places[variable]; });
  for (int place = 0; place < size; ++place) places[variables[place]] = place;
  return places;
}

/// Symbolic factorisation. Eliminating a variable gives its other neighbours to the first of them.
void fill_columns(std::vector<std::vector<int>> columns, double budget, Field& field) {
  const int size = static_cast<int>(columns.size());
  for (int j = 0; j < size; ++j) {
    std::vector<int> rows = std::move(columns[j]);
    rows.insert(rows.end(), {j, size});
    std::ranges::sort(rows);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    budget -= kWorkOfUpdate * kernels::square(static_cast<double>(rows.size() - 1)) / 2;
    if (budget < 0) throw OverBudget{};
    if (rows[1] < size) columns[rows[1]].insert(columns[rows[1]].end(), rows.begin() + 2, rows.end() - 1);
    field.column_begins.push_back(field.cells());
    field.cell_rows.insert(field.cell_rows.end(), rows.begin(), rows.end());
  }
  field.column_begins.push_back(field.cells());
}

int cell_of(const Field& field, int row, int column) {
  const auto rows = field.cell_rows.begin();
  return static_cast<int>(
      std::lower_bound(rows + field.column_begins[column], rows + field.column_begins[column + 1], row) - rows);
}

/// Supernodes: a column joins the one before it if that has its rows and no others.
void lay_out_panels(int size, Field& field) {
  constexpr int kWidestPanel = 4;
  const std::vector<int>& begins = field.column_begins;
  const auto continues = [&](int j) {
    return j < size && field.cell_rows[begins[j - 1] + 1] == j &&
           begins[j] - begins[j - 1] == begins[j + 1] - begins[j] + 1;
  };
  for (int first = 0, width = 0; first < size; first += width) {
    for (width = 1; width < kWidestPanel && continues(first + width);) ++width;
    width = static_cast<int>(std::bit_floor(static_cast<unsigned>(width)));
    field.panel_begins.push_back(first);
    field.update_begins.push_back(static_cast<int>(field.updates.size()));
    const int last = begins[first + 1] - 1;
    for (int k = begins[first] + width; k < last; ++k) {
      for (int i = k; i <= last; ++i) field.updates.push_back(cell_of(field, field.cell_rows[i], field.cell_rows[k]));
    }
  }
  field.panel_begins.push_back(size);
}

}  // namespace

std::vector<Vertex> Field::inputs() const {
  std::vector<Vertex> all{kNone};
  for (const Product& product : products) all.insert(all.end(), product.factors.begin(), product.factors.end());
  for (const Node& node : nodes) {
    for (const auto& [variable, factor] : node.shifts) all.push_back(factor.vertex);
  }
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return {all.begin() + 1, all.end()};
}

double Field::work() const {
  std::size_t steps = 0;
  for (int j = 0; j < variables(); ++j) {
    const std::size_t rows = column_begins[j + 1] - column_begins[j];
    steps += rows * (rows + 1) / 2 - 1;
  }
  for (const Node& node : nodes) steps += node.source != kNone ? node.shifts.size() : 0;
  return kWorkOfUpdate * static_cast<double>(steps) + kWorkOfProduct * static_cast<double>(products.size()) +
         kWorkOfVariable * size();
}

double least_share_of_pivots(std::vector<Residual> residuals, const std::vector<Constraint>& constraints, int size,
                             double unknown_precision) {
  // A constraint holds the level of its variables as well as pinning one of them does.
  constexpr double kPinned = 1e100;
  for (const Constraint& each : constraints) residuals.push_back({{kPinned}, {0}, {{each.variables[0], {}}}});
  for (Residual& residual : residuals) {
    if (residual.precision.vertex != kNone)
      residual.precision = {std::abs(residual.precision.constant) * unknown_precision};
  }
  const Products products = multiply_out(residuals, size, kernels::kInfinity);
  std::vector<Eigen::Triplet<double>> entries;
  for (int id = 0; id < products.keys.size(); ++id) {
    const std::span<const int> key = products.keys[id];
    if (key[1] < size) entries.emplace_back(key[1], key[0], products.constants[id]);
  }
  Eigen::SparseMatrix<double> precision(size, size);
  precision.setFromTriplets(entries.begin(), entries.end());
  const Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factor(precision);
  if (factor.info() != Eigen::Success) return 0;
  const Eigen::VectorXd diagonal = factor.permutationP() * Eigen::VectorXd(precision.diagonal());
  return factor.vectorD().cwiseQuotient(diagonal).minCoeff();
}

Field factorise_pattern(std::vector<Field::Node> nodes, const std::vector<Residual>& residuals,
                        const std::vector<Constraint>& constraints, double budget) {
  const auto own = static_cast<int>(nodes.size());
  const auto multipliers = static_cast<int>(constraints.size());
  const int size = own + multipliers;
  Products products = multiply_out(residuals, size, budget);
  for (int k = 0; k < multipliers; ++k) {
    for (const int variable : constraints[k].variables) products.add(variable, own + k, {});
  }
  const std::vector<int> places = order_by_least_degree(products, constraints, own);
  const auto position = [&](int product) {
    const int one = places[products.keys[product][0]];
    const int other = places[products.keys[product][1]];
    return std::pair(std::max(one, other), std::min(one, other));
  };
  Field field;
  field.multipliers = multipliers;
  field.first_multiplier = own - multipliers;
  std::vector<std::vector<int>> columns(size);
  for (int id = 0; id < products.keys.size(); ++id) columns[position(id).second].push_back(position(id).first);
  fill_columns(std::move(columns), budget - kWorkOfProduct * products.keys.size(), field);
  lay_out_panels(size, field);

  std::vector<std::pair<int, int>> by_cell(products.keys.size());
  for (int id = 0; id < products.keys.size(); ++id)
    by_cell[id] = {cell_of(field, position(id).first, position(id).second), id};
  std::ranges::sort(by_cell);
  for (const auto& [cell, id] : by_cell) {
    field.product_begins.resize(cell + 1, static_cast<int>(field.products.size()));
    const std::span<const int> key = products.keys[id];
    field.products.push_back({products.constants[id], {key[2], key[3], key[4]}});
  }
  field.product_begins.resize(field.cells() + 1, static_cast<int>(field.products.size()));

  for (Field::Node& node : nodes) {
    node.variable = places[node.variable];
    for (auto& [variable, factor] : node.shifts) variable = places[variable];
  }
  std::map<Vertex, int> spares;
  for (const Constraint& each : constraints) spares.emplace(each.spare, spares.size() + 1);
  std::ranges::stable_sort(nodes, {}, [&](const Field::Node& node) {
    const auto found = spares.find(node.vertex);
    return found == spares.end() ? 0 : found->second;
  });
  field.nodes = std::move(nodes);
  return field;
}

}  // namespace manychain::marginalise
