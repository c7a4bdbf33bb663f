// The sum over all values of hidden discrete nodes, as a circuit. A weight is a product of powers of terms, whose
// logarithms stand in rows, and every other node is a sum over edges of the product of two nodes.
#pragma once

#include "kernels/chain/chain.hpp"
#include "kernels/marginal/tables.hpp"
#include "kernels/math/extended.hpp"

namespace manychain::kernels {

template <class Real>
class Circuit {
 public:
  MC_FN Circuit(Chain<Real>& chain, const int* table) : chain_(chain), table_(table) {}

  MC_FN void sum(const double* log_constants) {
    const int* ends = part(Table::kLevelEnds);
    const int* begins = part(Table::kInputBegins);
    const int* inputs = part(Table::kInputs);
    MC_FLAT_FOR(chain_.team, node, 0, ends[0], true) {
      Real logarithm = log_constants[node];
      MC_NO_UNROLL
      for (int i = begins[node]; i < begins[node + 1]; i += 2)
        logarithm = multiply_add(Real(inputs[i + 1]), chain_.load(inputs[i]), logarithm);
      set(row_of(node), Extended<Real>::from_log(logarithm));
    }
    MC_NO_UNROLL
    for (int level = 0; level < table_[Table::kLevels]; ++level) {
      MC_FLAT_FOR(chain_.team, node, ends[level], ends[level + 1], true) {
        set(row_of(node), sum_edges(inputs + begins[node], inputs + begins[node + 1]));
      }
    }
    Real total = 0;
    MC_NO_UNROLL
    for (int i = chain_.team.rank(); i < table_[Table::kRoots]; i += chain_.team.size()) {
      const int root = part(Table::kRootNodes)[i];
      total = multiply_add(Real(part(Table::kMultiplicity)[root]), get(row_of(root)).logarithm(), total);
    }
    chain_.store(table_[Table::kTotalRow], chain_.team.sum(total));
    chain_.count(table_[Table::kForwardWork]);
  }

  /// Replaces each term by the derivative in it, which is the expected number of times that it occurs. A node's share
  /// is that number over its mantissa. Each gathers from its uses, so that no two threads add to one place.
  MC_FN void differentiate() {
    const int* ends = part(Table::kLevelEnds);
    const int* begins = part(Table::kUseBegins);
    const int* uses = part(Table::kUses);
    const int levels = table_[Table::kLevels];
    MC_NO_UNROLL
    for (int level = levels; level >= 0; --level) {
      MC_FLAT_FOR(chain_.team, node, level == 0 ? 0 : ends[level - 1], ends[level], true) {
        const Extended<Real> own = get(row_of(node));
        const int copies = part(Table::kMultiplicity)[node];
        Real share = copies == 0 ? Real(0) : copies / own.mantissa;
        MC_NO_UNROLL
        for (int i = begins[node]; i < begins[node + 1]; i += 2) {
          const Extended<Real> above{chain_.load(uses[i] + Table::kShare), own.exponent};
          share = share + above.times(get(uses[i + 1]), chain_.load(uses[i] + Table::kExponent));
        }
        chain_.store(row_of(node) + Table::kShare, select(own.mantissa > 0, share, Real(0)));
      }
    }
    const int* of_terms = begins + ends[levels];
    MC_FLAT_FOR(chain_.team, term, 0, table_[Table::kTerms], true) {
      Real count = 0;
      MC_NO_UNROLL
      for (int i = of_terms[term]; i < of_terms[term + 1]; i += 2)
        count = multiply_add(uses[i + 1] * chain_.load(uses[i] + Table::kShare), chain_.load(uses[i]), count);
      chain_.store(part(Table::kTermRows)[term], count);
    }
    chain_.count(table_[Table::kBackwardWork]);
  }

  /// Walks down from the root of each component. One whose sum is 0 stays as it is.
  MC_FN void draw() {
    MC_FLAT_FOR(chain_.team, copy, 0, table_[Table::kCopies], true) {
      const int* words = part(Table::kCopyWords) + Table::kWordsOfCopy * copy;
      const int* layers = part(Table::kLayers) + Table::kWordsOfLayer * words[Table::kFirstLayer];
      const int* rows = part(Table::kLayerRows) + words[Table::kFirstLayerRow];
      const Mask<Real> is_possible = chain_.load(words[Table::kRoot]) > 0;
      const auto put = [&](int layer, Real value) {
        if (layer >= 0) chain_.store(rows[layer], select(is_possible, value, chain_.load(rows[layer])));
      };
      put(0, words[Table::kRoot]);
      const int* edges = edges_of(words[Table::kRoot]);
      const bool is_forced = words[Table::kLayerCount] == 1 && edges[1] - edges[0] == Table::kWordsOfEdge;
      Pair<Real> uniforms{0, 0};
      MC_NO_UNROLL
      for (int layer = 0; layer < words[Table::kLayerCount]; ++layer) {
        if (layer % 2 == 0 && !is_forced)
          uniforms = chain_.stream(table_[Table::kFirstSite] + words[Table::kFirstLayerRow] + layer).uniforms();
        const Edge edge =
            choose(select(is_possible, chain_.load(rows[layer]), Real(-1)),
                   layer % 2 == 0 ? uniforms.first : uniforms.second, layer == 0 ? words[Table::kRoot] : -1);
        put(layer, edge.label);
        put(layers[Table::kWordsOfLayer * layer + Table::kLeft], edge.left);
        put(layers[Table::kWordsOfLayer * layer + Table::kRight], edge.right);
      }
    }
    chain_.count(table_[Table::kDrawWork]);
  }

 private:
  using Table = CircuitTable;

  struct Edge {
    Real left = 0;
    Real right = 0;
    Real label = 0;
  };

  [[nodiscard]] MC_FN const int* part(int position) const { return table_ + table_[position]; }
  [[nodiscard]] MC_FN int row_of(int node) const { return table_[Table::kTotalRow] + 1 + Table::kRowsOfNode * node; }

  /// Where the edges of the node in a row begin and end among the inputs.
  [[nodiscard]] MC_FN const int* edges_of(int row) const {
    return part(Table::kInputBegins) + (row - row_of(0)) / Table::kRowsOfNode;
  }

  [[nodiscard]] MC_FN Extended<Real> get(int row) const {
    return {chain_.load(row), chain_.load(row + Table::kExponent)};
  }

  MC_FN void set(int row, const Extended<Real>& x) const {
    chain_.store(row, x.mantissa);
    chain_.store(row + Table::kExponent, x.exponent);
  }

  [[nodiscard]] MC_FN Extended<Real> sum_edges(const int* begin, const int* end) const {
    Real scale = -kInfinity;
    MC_NO_UNROLL
    for (const int* edge = begin; edge != end; edge += Table::kWordsOfEdge) {
      const Real exponent = chain_.load(edge[0] + Table::kExponent) + chain_.load(edge[1] + Table::kExponent);
      scale = select(exponent > scale, exponent, scale);
    }
    Real sum = 0;
    MC_NO_UNROLL
    for (const int* edge = begin; edge != end; edge += Table::kWordsOfEdge)
      sum = sum + get(edge[0]).times(get(edge[1]), scale);
    return Extended<Real>::from_scaled(sum, scale);
  }

  /// An edge of each lane's node. The lanes that have the same node choose together, and -1 is none. A `root` other
  /// than -1 is known to be the only one.
  [[nodiscard]] MC_FN Edge choose(Real nodes, Real uniform, int root) const {
    Edge chosen;
    for (;;) {
      double highest = root;
      if (root < 0)
        Lanes<Real>::map(nodes, [&](double row, int /*lane*/) { return highest = row > highest ? row : highest; });
      if (highest < 0) return chosen;
      const int row = static_cast<int>(highest);
      const int* begin = edges_of(row);
      const Extended<Real> total = get(row);
      Real left = select(nodes == highest, uniform * total.mantissa, Real(-1));
      MC_NO_UNROLL
      for (int i = begin[0]; i < begin[1]; i += Table::kWordsOfEdge) {
        const int* edge = part(Table::kInputs) + i;
        const Real mass = get(edge[0]).times(get(edge[1]), total.exponent);
        const Mask<Real> is_taken = left >= 0 && mass > 0;
        chosen = {select(is_taken, Real(edge[0]), chosen.left), select(is_taken, Real(edge[1]), chosen.right),
                  select(is_taken, Real(edge[2]), chosen.label)};
        left = left - mass;
      }
      if (root >= 0) return chosen;
      nodes = select(nodes == highest, Real(-1), nodes);
    }
  }

  Chain<Real>& chain_;
  const int* table_;
};

template <class Real>
MC_LARGE_FN void sum_circuit(Chain<Real>& chain, const int* table, const double* log_constants) {
  Circuit<Real>(chain, table).sum(log_constants);
}

template <class Real>
MC_LARGE_FN void differentiate_circuit(Chain<Real>& chain, const int* table) {
  Circuit<Real>(chain, table).differentiate();
}

template <class Real>
MC_LARGE_FN void draw_from_circuit(Chain<Real>& chain, const int* table) {
  Circuit<Real>(chain, table).draw();
}

}  // namespace manychain::kernels
