#include "tests/support/models.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace manychain::test {
namespace {

/// "x[1]" becomes "x.3[1]". A letter before a bracket is a function, such as `c` or `T`.
std::string renamed(const std::string& text, std::size_t number) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '('; };
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    result += text[i];
    const bool starts = i == 0 || !in_word(text[i - 1]) || text[i - 1] == '(';
    if (starts && std::isalpha(static_cast<unsigned char>(text[i])) != 0 && !in_word(text[i + 1]))
      result += "." + std::to_string(number);
  }
  return result;
}

/// The midpoint rule on continuous axes.
std::vector<std::vector<double>> grid_of(const std::vector<Axis>& axes) {
  constexpr std::array kPointsByDimension{0, 6000, 400, 48};
  const int points = kPointsByDimension.at(std::ranges::count(axes, false, &Axis::whole));
  std::vector<std::vector<double>> grid;
  for (const Axis& axis : axes) {
    std::vector<double>& line = grid.emplace_back(axis.whole ? static_cast<int>(axis.to - axis.from) + 1 : points);
    for (int i = 0; i < std::ssize(line); ++i)
      line[i] = axis.from + (axis.whole ? i : (i + 0.5) * (axis.to - axis.from) / points);
  }
  return grid;
}

/// Appends the mean and the mean square of each monitor of the case.
void integrate(const Case& model, std::vector<double>& means, std::vector<double>& squares) {
  std::vector<Derived> nodes;
  for (std::size_t d = 0; d < model.axes.size(); ++d) {
    if (!model.axes[d].node.empty()) nodes.push_back({model.axes[d].node, [d](GridPoint p) { return p[d]; }});
  }
  nodes.insert(nodes.end(), model.derived.begin(), model.derived.end());

  const std::vector<std::vector<double>> grid = grid_of(model.axes);
  std::vector<std::size_t> at(grid.size());
  std::vector<double> point(grid.size());
  std::vector<std::array<double, 2>> sums(nodes.size());
  double mass = 0;
  for (std::size_t moved = 0; moved < grid.size();) {
    for (std::size_t d = 0; d < grid.size(); ++d) point[d] = grid[d][at[d]];
    const double weight = model.density(point);
    mass += weight;
    for (std::size_t i = 0; i < nodes.size() && weight > 0; ++i) {
      const double value = nodes[i].value(point);
      sums[i] = {sums[i][0] + weight * value, sums[i][1] + weight * value * value};
    }
    for (moved = 0; moved < grid.size() && ++at[moved] == grid[moved].size(); ++moved) at[moved] = 0;
  }
  for (const auto& [first, second] : sums) {
    means.push_back(first / mass);
    squares.push_back(second / mass);
  }
}

}  // namespace

TextModel Case::alone() const {
  TextModel model{relations, data};
  for (const Axis& axis : axes) {
    if (!axis.node.empty()) model.monitors.push_back(axis.node);
  }
  for (const Derived& each : derived) model.monitors.push_back(each.node);
  return model;
}

TextModel TestModel::joined() const {
  TextModel model;
  std::string nodes;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    model.text += renamed(cases[i].relations, i) + "\n";
    model.data += renamed(cases[i].data, i) + "\n";
    for (const std::string& node : cases[i].alone().monitors) {
      model.monitors.push_back(renamed(node, i));
      nodes += (nodes.empty() ? "" : ", ") + model.monitors.back();
    }
  }
  model.text += "squares <- pow(c(" + nodes + "), 2)";
  model.monitors.emplace_back("squares");
  return model;
}

std::vector<double> TestModel::exact_means() const {
  std::vector<double> means;
  std::vector<double> squares;
  for (const Case& each : cases) integrate(each, means, squares);
  means.insert(means.end(), squares.begin(), squares.end());
  return means;
}

RunOptions TestModel::options() const {
  RunOptions result;
  result.sampler = sampler;
  result.scan = scan;
  return result;
}

std::vector<std::string> test_model_names() {
  std::vector<std::string> names;
  for (const TestModel& model : test_models()) names.push_back(model.name);
  return names;
}

const TestModel& test_model(const std::string& name) {
  return test_models().at(std::ranges::find(test_models(), name, &TestModel::name) - test_models().begin());
}

}  // namespace manychain::test
