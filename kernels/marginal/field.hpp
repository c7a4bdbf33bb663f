// A Gaussian field with the sparse precision L D L' and the linear term h. Its variables are
// v = L'^-1 (D^-1 L^-1 h + D^-1/2 e): the mode for e = 0, an exact draw for a normal e, and otherwise the map from
// HMC's coordinates e. The Jacobian of that map is also what integrating the field out leaves.
//
// Where variables sum to 0, L D L' has a row for the multiplier of that constraint, whose pivot is negative. The
// multiplier's deviation from its mode is then the one that keeps the sum, which is conditioning by kriging (Rue and
// Held 2005, section 2.3.3). In standard units it is the value of a spare node, so that the map stays one to one.
#pragma once

#include "kernels/chain/chain.hpp"
#include "kernels/marginal/tables.hpp"
#include "kernels/math/functions.hpp"

namespace manychain::kernels {

template <class Real>
class Field {
 public:
  MC_FN Field(Chain<Real>& chain, const int* table, const double* constants)
      : chain_(chain),
        table_(table),
        constants_(constants),
        multipliers_(table[Table::kMultipliers]),
        size_(table[Table::kSize] + multipliers_),
        nodes_(table[Table::kSize] - multipliers_),
        cells_(table[Table::kFirstRow] + 1),
        adjoints_(cells_ + table[Table::kCells]),
        columns_(part(Table::kColumnBegins)) {}

  /// Leaves D on the diagonal, L below it and D^-1 L^-1 h in the last row. Where cancellation has taken most digits of
  /// a pivot, an integral would be wrong, so its Jacobian is NaN. Any pivot will do for a map.
  MC_FN void factorise() {
    assemble();
    Real log_determinant = 0;
    MC_NO_UNROLL
    for (int panel = 0; panel < table_[Table::kPanels]; ++panel) {
      const int width = first_of(panel + 1) - first_of(panel);
      if (width == 1) eliminate<1>(panel, log_determinant);
      if (width == 2) eliminate<2>(panel, log_determinant);
      if (width == 4) eliminate<4>(panel, log_determinant);
    }
    chain_.store(table_[Table::kFirstRow], -0.5 * log_determinant);
    chain_.count(table_[Table::kWork]);
  }

  /// Sets the nodes from HMC's coordinates, or to their mode.
  MC_FN void place() {
    solve([&](int j) { return is_map() ? coordinate(j) * inverse_root(cell(columns_[j])) : Real(0); });
    share_nodes([&](int node, int row, int j) { chain_.store(row, value_of(node, j)); });
  }

  /// The reverse of `place`.
  MC_FN void enter() {
    const int* sources = part(Table::kSourceRows);
    MC_FLAT_FOR(chain_.team, i, 0, table_[Table::kSources], true) {
      chain_.store(vector(Table::kVariables, sources[2 * i + 1]), chain_.load(sources[2 * i]));
    }
    for_each_node([&](int node, int row, int j) {
      if (j >= 0) chain_.store(vector(Table::kVariables, j), chain_.load(row) + shift_of(node));
    });
    MC_NO_UNROLL
    for (int k = multipliers_ - 1; k >= 0; --k)
      chain_.store(vector(Table::kVariables, multiplier(k)), centre_of(multiplier(k)) + deviation_of(multiplier(k)));
    MC_FLAT_FOR(chain_.team, j, 0, size_, true) {
      if (!is_multiplier(j))
        chain_.store(table_[Table::kFirstCoordinate] + position(j),
                     (variable(j) - centre_of(j)) * sqrt(cell(columns_[j])));
    }
  }

  /// A trajectory overwrites the nodes, which `draw` needs where it fails.
  MC_FN void save() {
    MC_FLAT_FOR(chain_.team, node, 0, table_[Table::kSize], true) {
      chain_.store(vector(Table::kSavedNodes, node), chain_.load(part(Table::kNodes)[2 * node]));
    }
  }

  MC_FN void draw() {
    solve([&](int j) { return chain_.normal(table_[Table::kFirstSite] + j) * inverse_root(cell(columns_[j])); });
    const Mask<Real> is_sound = is_finite(chain_.load(table_[Table::kFirstRow]));
    share_nodes([&](int node, int row, int j) {
      chain_.store(row, select(is_sound, value_of(node, j), chain_.load(vector(Table::kSavedNodes, node))));
    });
    MC_NO_UNROLL
    for (int k = 0; k < multipliers_; ++k)
      chain_.store(spare(k),
                   select(is_sound, chain_.load(spare(k)), chain_.load(vector(Table::kSavedNodes, nodes_ + k))));
    chain_.count(100.0 * size_);
    if (table_[Table::kStrainTally] < 0) return;
    Mask<Real> is_strained = !is_sound;
    MC_NO_UNROLL
    for (int j = 0; j < size_; ++j)
      is_strained = is_strained || abs(cell(columns_[j])) < 100 * kLeastShare * chain_.load(adjoints_ + columns_[j]);
    chain_.tuner(0).tally(table_[Table::kStrainTally], indicator<Real>(is_strained));
  }

  /// Carries the nodes' adjoints, and that of the log Jacobian, back to the coordinates and the products' factors.
  MC_FN void differentiate() {
    const Adjoints<Real> sink = chain_.adjoints(table_[Table::kAdjointOffset]);
    take_adjoints_of_nodes(sink);
    reverse_solve();
    reverse_deviations(sink);
    reverse_factorisation();
    const int* begins = part(Table::kProductBegins);
    MC_NO_UNROLL
    for (int c = 0; c < table_[Table::kCells]; ++c) {
      MC_NO_UNROLL
      for (int i = begins[c]; i < begins[c + 1]; ++i) {
        const int* rows = part(Table::kProducts) + Table::kFactorsOfProduct * i;
        const Real amount = constants_[i] * chain_.load(adjoints_ + c);
        sink.of_operand(rows[0]).add(amount * factor(rows[1]) * factor(rows[2]));
        sink.of_operand(rows[1]).add(amount * factor(rows[0]) * factor(rows[2]));
        sink.of_operand(rows[2]).add(amount * factor(rows[0]) * factor(rows[1]));
      }
    }
    chain_.count(2.0 * table_[Table::kWork]);
  }

 private:
  using Table = FieldTable;

  static constexpr double kLeastShare = 1e-10;  // of its diagonal, that a pivot must keep

  [[nodiscard]] MC_FN const int* part(int position) const { return table_ + table_[position]; }
  [[nodiscard]] MC_FN bool is_map() const { return table_[Table::kFirstCoordinate] >= 0; }
  [[nodiscard]] MC_FN int vector(int which, int j) const {
    return adjoints_ + table_[Table::kCells] + which * size_ + j;
  }
  [[nodiscard]] MC_FN int first_of(int panel) const { return part(Table::kPanelBegins)[panel]; }
  [[nodiscard]] MC_FN Real cell(int c) const { return chain_.load(cells_ + c); }
  [[nodiscard]] MC_FN Real variable(int j) const { return chain_.load(vector(Table::kVariables, j)); }
  [[nodiscard]] MC_FN int multiplier(int k) const { return table_[Table::kFirstMultiplier] + k; }
  [[nodiscard]] MC_FN bool is_multiplier(int j) const { return j >= multiplier(0) && j < multiplier(multipliers_); }
  [[nodiscard]] MC_FN int spare(int k) const { return part(Table::kNodes)[2 * (nodes_ + k)]; }
  /// Among the variables that are no multipliers.
  [[nodiscard]] MC_FN int position(int j) const { return j < multiplier(0) ? j : j - multipliers_; }
  [[nodiscard]] MC_FN Real coordinate(int j) const {
    return chain_.load(table_[Table::kFirstCoordinate] + position(j));
  }
  /// From its mean given the later variables, under the map.
  [[nodiscard]] MC_FN Real deviation_of(int j) const {
    return (is_multiplier(j) ? chain_.load(spare(j - multiplier(0))) : coordinate(j)) *
           inverse_root(abs(cell(columns_[j])));
  }
  [[nodiscard]] MC_FN Real value_of(int node, int j) const { return (j >= 0 ? variable(j) : Real(0)) - shift_of(node); }
  [[nodiscard]] MC_FN Real factor(int row) const { return row >= 0 ? chain_.load(row) : Real(1); }
  MC_FN void add(int row, Real amount) const { chain_.store(row, chain_.load(row) + amount); }

  [[nodiscard]] MC_FN const double* shift_constants() const {
    return constants_ + part(Table::kProductBegins)[table_[Table::kCells]];
  }

  template <class Visit>
  MC_FN void for_each_node(const Visit& visit) const {
    const int* nodes = part(Table::kNodes);
    MC_NO_UNROLL
    for (int node = 0; node < nodes_; ++node) visit(node, nodes[2 * node], nodes[2 * node + 1]);
  }

  template <class Visit>
  MC_FN void share_nodes(const Visit& visit) const {
    const int* nodes = part(Table::kNodes);
    MC_FLAT_FOR(chain_.team, node, 0, nodes_, true) { visit(node, nodes[2 * node], nodes[2 * node + 1]); }
  }

  /// The adjoints' rows keep a copy of the diagonal, by which a pivot is judged.
  MC_FN void assemble() {
    const int* begins = part(Table::kProductBegins);
    MC_FLAT_FOR(chain_.team, c, 0, table_[Table::kCells], true) {
      Real sum = 0;
      MC_NO_UNROLL
      for (int i = begins[c]; i < begins[c + 1]; ++i) {
        const int* rows = part(Table::kProducts) + Table::kFactorsOfProduct * i;
        sum = multiply_add(constants_[i] * factor(rows[0]), factor(rows[1]) * factor(rows[2]), sum);
      }
      chain_.store(cells_ + c, sum);
    }
    MC_FLAT_FOR(chain_.team, j, 0, size_, true) { chain_.store(adjoints_ + columns_[j], cell(columns_[j])); }
  }

  /// Takes a panel's columns from each other, and then all at once from the rest, whose cells are far from the cache.
  template <int kWidth>
  MC_FN void eliminate(int panel, Real& log_determinant) {
    const int first = first_of(panel);
    int shared[kWidth];     // NOLINT(modernize-avoid-c-arrays): each column's first cell below the panel
    Real inverses[kWidth];  // NOLINT(modernize-avoid-c-arrays)
    MC_UNROLL
    for (int p = 0; p < kWidth; ++p) {
      const int diagonal = columns_[first + p];
      const int last = columns_[first + p + 1] - 1;
      const Real least = kLeastShare * chain_.load(adjoints_ + diagonal);
      const Real pivot = is_multiplier(first + p)
                             ? cell(diagonal)
                             : select(cell(diagonal) > least, cell(diagonal), is_map() ? least : Real(kNaN));
      inverses[p] = 1 / pivot;
      shared[p] = diagonal + kWidth - p;
      log_determinant = log_determinant + log(abs(pivot));
      chain_.store(cells_ + diagonal, pivot);
      MC_NO_UNROLL
      for (int k = diagonal + 1; k < shared[p]; ++k) {
        const Real ratio = cell(k) * inverses[p];
        const int distance = columns_[first + p + k - diagonal] - k;
        MC_NO_UNROLL
        for (int i = k; i <= last; ++i)
          chain_.store(cells_ + i + distance, multiply_add(-ratio, cell(i), cell(i + distance)));
        chain_.store(cells_ + k, ratio);
      }
    }
    const int last = columns_[first + 1] - 1 - shared[0];
    const int* update = part(Table::kUpdates) + part(Table::kUpdateBegins)[panel];
    MC_NO_UNROLL
    for (int k = 0; k <= last; ++k) {
      Real ratios[kWidth];  // NOLINT(modernize-avoid-c-arrays)
      MC_UNROLL
      for (int p = 0; p < kWidth; ++p) ratios[p] = cell(shared[p] + k) * inverses[p];
      MC_NO_UNROLL
      for (int i = k; i <= last && k < last; ++i, ++update) {
        Real rest = cell(*update);
        MC_UNROLL
        for (int p = 0; p < kWidth; ++p) rest = multiply_add(-ratios[p], cell(shared[p] + i), rest);
        chain_.store(cells_ + *update, rest);
      }
      MC_UNROLL
      for (int p = 0; p < kWidth; ++p) chain_.store(cells_ + shared[p] + k, ratios[p]);
    }
  }

  /// The mean of a variable, given those that are eliminated after it.
  [[nodiscard]] MC_FN Real centre_of(int j) const {
    const int last = columns_[j + 1] - 1;
    Real centre = cell(last);
    MC_NO_UNROLL
    for (int c = columns_[j] + 1; c < last; ++c)
      centre = multiply_add(-cell(c), variable(part(Table::kCellRows)[c]), centre);
    return centre;
  }

  template <class Deviation>
  MC_FN void solve(const Deviation& deviation) {
    MC_NO_UNROLL
    for (int j = size_ - 1; j >= 0; --j) {
      if (!is_multiplier(j)) chain_.store(vector(Table::kVariables, j), deviation(j));
    }
    MC_NO_UNROLL
    for (int k = 0; k < multipliers_; ++k) {
      Real sum = 0;
      for_cells_of_sum(k, [&](int c, int j) { sum = multiply_add(cell(c) * cell(columns_[j]), variable(j), sum); });
      const Real pivot = cell(columns_[multiplier(k)]);
      chain_.store(vector(Table::kVariables, multiplier(k)), -sum / pivot);
      chain_.store(spare(k), sum * inverse_root(-pivot));
    }
    MC_NO_UNROLL
    for (int j = size_ - 1; j >= 0; --j) chain_.store(vector(Table::kVariables, j), centre_of(j) + variable(j));
  }

  template <class Visit>
  MC_FN void for_cells_of_sum(int k, const Visit& visit) const {
    const int* range = part(Table::kSumBegins) + k;
    MC_NO_UNROLL
    for (int i = range[0]; i < range[1]; ++i) visit(part(Table::kSums)[2 * i], part(Table::kSums)[2 * i + 1]);
  }

  [[nodiscard]] MC_FN Real shift_of(int node) const {
    Real sum = 0;
    const int* range = part(Table::kShiftBegins) + node;
    MC_NO_UNROLL
    for (int i = range[0]; i < range[1]; ++i) {
      const int* shift = part(Table::kShifts) + 2 * i;
      sum = multiply_add(shift_constants()[i] * factor(shift[1]), variable(shift[0]), sum);
    }
    return sum;
  }

  MC_FN void take_adjoints_of_nodes(const Adjoints<Real>& sink) {
    MC_FLAT_FOR(chain_.team, j, 0, size_, true) { chain_.store(vector(Table::kVariableAdjoints, j), 0); }
    for_each_node([&](int node, int row, int j) {
      const Real adjoint = sink.of_row(row).take();
      if (j >= 0) add(vector(Table::kVariableAdjoints, j), adjoint);
      const int* range = part(Table::kShiftBegins) + node;
      MC_NO_UNROLL
      for (int i = range[0]; i < range[1]; ++i) {
        const int* shift = part(Table::kShifts) + 2 * i;
        const Real amount = -shift_constants()[i] * adjoint;
        add(vector(Table::kVariableAdjoints, shift[0]), amount * factor(shift[1]));
        sink.of_operand(shift[1]).add(amount * variable(shift[0]));
      }
    });
  }

  MC_FN void reverse_solve() {
    MC_NO_UNROLL
    for (int j = 0; j < size_; ++j) {
      const int diagonal = columns_[j];
      const int last = columns_[j + 1] - 1;
      const Real adjoint = chain_.load(vector(Table::kVariableAdjoints, j));
      chain_.store(adjoints_ + diagonal, -0.5);
      chain_.store(adjoints_ + last, adjoint);
      MC_NO_UNROLL
      for (int c = diagonal + 1; c < last; ++c)
        add(vector(Table::kVariableAdjoints, part(Table::kCellRows)[c]), -adjoint * cell(c));
    }
  }

  /// A variable's adjoint is that of its deviation too. A diagonal's is that of the logarithm of the pivot's size.
  MC_FN void reverse_deviations(const Adjoints<Real>& sink) {
    MC_NO_UNROLL
    for (int k = multipliers_ - 1; k >= 0; --k) {
      const Real of_spare = sink.of_row(spare(k)).take();
      if (!is_map()) continue;
      const int own = multiplier(k);
      const Real pivot = cell(columns_[own]);
      const Real adjoint = chain_.load(vector(Table::kVariableAdjoints, own));
      add(adjoints_ + columns_[own], -adjoint * deviation_of(own) - 0.5 * of_spare * chain_.load(spare(k)));
      const Real of_sum = of_spare * inverse_root(-pivot) - adjoint / pivot;
      for_cells_of_sum(k, [&](int c, int j) {
        const Real amount = of_sum * cell(columns_[j]);
        const Real of_cell = amount * deviation_of(j);
        chain_.store(adjoints_ + c, of_cell);
        add(adjoints_ + columns_[j], of_cell * cell(c));
        add(vector(Table::kVariableAdjoints, j), amount * cell(c));
      });
    }
    if (!is_map()) return;
    MC_FLAT_FOR(chain_.team, j, 0, size_, true) {
      if (!is_multiplier(j)) {
        const Real slope = chain_.load(vector(Table::kVariableAdjoints, j)) * inverse_root(cell(columns_[j]));
        chain_.store(table_[Table::kFirstSlope] + position(j), slope);
        add(adjoints_ + columns_[j], -0.5 * slope * coordinate(j));
      }
    }
  }

  /// From the adjoints of L and log D to those of the matrix. For the Jacobian alone this is Takahashi's recursion.
  MC_FN void reverse_factorisation() {
    MC_NO_UNROLL
    for (int panel = table_[Table::kPanels] - 1; panel >= 0; --panel) {
      const int width = first_of(panel + 1) - first_of(panel);
      if (width == 1) reverse_elimination<1>(panel);
      if (width == 2) reverse_elimination<2>(panel);
      if (width == 4) reverse_elimination<4>(panel);
    }
  }

  /// Gives a column's cells what they owe to the solve, and returns that of its pivot.
  MC_FN Real begin_adjoints(int j) {
    const int diagonal = columns_[j];
    const int last = columns_[j + 1] - 1;
    const Real inverse = 1 / cell(diagonal);
    const Real of_centre = chain_.load(adjoints_ + last);
    Real of_pivot = multiply_add(-of_centre, cell(last), chain_.load(adjoints_ + diagonal));
    MC_NO_UNROLL
    for (int c = diagonal + 1; c < last; ++c) {
      const int i = part(Table::kCellRows)[c];
      Real adjoint = -of_centre * variable(i);
      if (is_multiplier(i) && is_map()) adjoint = adjoint + chain_.load(adjoints_ + c);
      of_pivot = multiply_add(-adjoint, cell(c), of_pivot);
      chain_.store(adjoints_ + c, adjoint * inverse);
    }
    chain_.store(adjoints_ + last, of_centre * inverse);
    return of_pivot * inverse;
  }

  template <int kWidth>
  MC_FN void reverse_elimination(int panel) {
    const int first = first_of(panel);
    int shared[kWidth];      // NOLINT(modernize-avoid-c-arrays)
    Real of_pivots[kWidth];  // NOLINT(modernize-avoid-c-arrays)
    MC_UNROLL
    for (int p = 0; p < kWidth; ++p) {
      shared[p] = columns_[first + p] + kWidth - p;
      of_pivots[p] = begin_adjoints(first + p);
    }
    const int last = columns_[first + 1] - 1 - shared[0];
    const int* update = part(Table::kUpdates) + part(Table::kUpdateBegins)[panel];
    MC_NO_UNROLL
    for (int k = 0; k < last; ++k) {
      Real ratios[kWidth];  // NOLINT(modernize-avoid-c-arrays)
      Real sums[kWidth];    // NOLINT(modernize-avoid-c-arrays)
      MC_UNROLL
      for (int p = 0; p < kWidth; ++p) {
        ratios[p] = cell(shared[p] + k);
        sums[p] = 0;
      }
      MC_NO_UNROLL
      for (int i = k; i <= last; ++i, ++update) {
        const Real above = chain_.load(adjoints_ + *update);
        MC_UNROLL
        for (int p = 0; p < kWidth; ++p) reverse_update(above, shared[p] + i, ratios[p], sums[p]);
      }
      MC_UNROLL
      for (int p = 0; p < kWidth; ++p) reverse_ratio(shared[p] + k, sums[p], of_pivots[p]);
    }
    MC_UNROLL
    for (int p = kWidth - 1; p >= 0; --p) {
      const int diagonal = columns_[first + p];
      MC_NO_UNROLL
      for (int k = diagonal + 1; k < shared[p]; ++k) {
        const int distance = columns_[first + p + k - diagonal] - k;
        const Real ratio = cell(k);
        Real sum = 0;
        MC_NO_UNROLL
        for (int i = k; i <= shared[p] + last; ++i)
          reverse_update(chain_.load(adjoints_ + i + distance), i, ratio, sum);
        reverse_ratio(k, sum, of_pivots[p]);
      }
      chain_.store(adjoints_ + diagonal, of_pivots[p]);
    }
  }

  /// `above` is the adjoint of a cell from which `ratio` times cell i was taken.
  MC_FN void reverse_update(Real above, int i, Real ratio, Real& sum) const {
    sum = multiply_add(above, cell(i), sum);
    chain_.store(adjoints_ + i, multiply_add(-above, ratio, chain_.load(adjoints_ + i)));
  }

  MC_FN void reverse_ratio(int k, Real sum, Real& of_pivot) const {
    add(adjoints_ + k, -sum);
    of_pivot = multiply_add(sum, cell(k), of_pivot);
  }

  Chain<Real>& chain_;
  const int* table_;
  const double* constants_;
  int multipliers_;
  int size_;   // of the matrix
  int nodes_;  // without the spares
  int cells_;  // the first rows of these
  int adjoints_;
  const int* columns_;
};

#define MC_FIELD_PRIMITIVE(name)                                                                 \
  template <class Real>                                                                          \
  MC_LARGE_FN void name##_field(Chain<Real>& chain, const int* table, const double* constants) { \
    Field<Real>(chain, table, constants).name();                                                 \
  }
MC_FIELD_PRIMITIVE(factorise)
MC_FIELD_PRIMITIVE(place)
MC_FIELD_PRIMITIVE(enter)
MC_FIELD_PRIMITIVE(save)
MC_FIELD_PRIMITIVE(draw)
MC_FIELD_PRIMITIVE(differentiate)
#undef MC_FIELD_PRIMITIVE

}  // namespace manychain::kernels
