// The primitives of the IR that touch a chain: its rows, the tables, its random numbers and its tallies.
#pragma once

#include "kernels/chain/chain.hpp"
#include "kernels/samplers/flip.hpp"
#include "kernels/samplers/jumps.hpp"
#include "kernels/samplers/ladder.hpp"
#include "kernels/samplers/metropolis.hpp"

namespace manychain::kernels {

MC_FN int index_at(const int* table, int entry) { return table[entry]; }

template <class Real>
MC_FN Real real_at(const Chain<Real>& /*chain*/, const double* table, int entry) {
  return table[entry];
}

template <class Real>
MC_FN Real to_real(const Chain<Real>& /*chain*/, int index) {
  return index;
}

template <class Real>
MC_FN Real load(const Chain<Real>& chain, int row) {
  return chain.load(row);
}

template <class Real>
MC_FN Real load_operand(const Chain<Real>& chain, int operand) {
  return chain.values()[operand];
}

template <class Real>
MC_FN Real load_slope(const Chain<Real>& chain, int slope_offset, int operand) {
  return chain.slopes(slope_offset)[operand];
}

template <class Real>
MC_FN void store(const Chain<Real>& chain, int row, Real value) {
  chain.store(row, value);
}

/// To a row that no other pass of a shared loop touches.
template <class Real>
MC_FN void add_to_own_row(const Chain<Real>& chain, int row, Real amount) {
  chain.store(row, chain.load(row) + amount);
}

/// Of the values, or of their slopes unless that offset is 0.
template <class Real>
MC_FN List<Real> list_of(const Chain<Real>& chain, const int* lists, int position, int shift, int slope_offset) {
  return {slope_offset == 0 ? chain.values() : chain.slopes(slope_offset), lists + position, shift};
}

template <class Real>
MC_FN Adjoints<Real> adjoints_of(const Chain<Real>& chain, int offset) {
  return chain.adjoints(offset);
}

template <class Real>
MC_FN void add_to_row(const Adjoints<Real>& adjoints, int row, Real amount) {
  adjoints.of_row(row).add(amount);
}

template <class Real>
MC_FN void add_to_operand(const Adjoints<Real>& adjoints, int operand, Real amount) {
  adjoints.of_operand(operand).add(amount);
}

template <class Real>
MC_FN Real take_adjoint(const Adjoints<Real>& adjoints, int row) {
  return adjoints.of_row(row).take();
}

template <class Real>
MC_FN Real team_sum(const Chain<Real>& chain, Real part) {
  return chain.team.sum(part);
}

/// `path` is that of Stream::branch.
template <class Real>
MC_FN Stream<Real> stream_of(const Chain<Real>& chain, int site, int path) {
  Stream<Real> stream = chain.stream(site);
  stream.path = path;
  return stream;
}

template <class Real>
MC_FN Real standard_normal(Chain<Real>& chain, int site) {
  return chain.normal(site);
}

template <class Real>
MC_FN Real jitter(const Chain<Real>& chain, int site) {
  return chain.jitter(site);
}

template <class Real>
MC_FN Real uniform_at(const Stream<Real>& stream, int attempt) {
  return stream.uniforms(attempt).first;
}

template <class Real>
MC_FN int first_of_turn(const Chain<Real>& chain, int count, int turns, int next) {
  return chain.first_of_turn(count, turns, next);
}

template <class Real>
MC_FN int shuffled(const Chain<Real>& chain, int count, int turn) {
  return chain.shuffle(count)(turn);
}

template <class Real>
MC_FN Tuner<Real> tuner_of(const Chain<Real>& chain, int first, int impossible) {
  return chain.tuner(first).counting_in(chain.tuner(impossible));
}

template <class Real>
MC_FN Real setting(const Chain<Real>& chain, int index) {
  return chain.tuner(0).settings[index];
}

template <class Real>
MC_FN int is_set(const Chain<Real>& chain, int setting) {
  return chain.tuner(0).settings[setting] != 0 ? 1 : 0;
}

template <class Real>
MC_FN void tally(const Chain<Real>& chain, int index, Real amount) {
  chain.tuner(0).tally(index, amount);
}

template <class Real>
MC_FN void count_events(const Chain<Real>& chain, int index, Real events) {
  chain.tuner(index).count(events);
}

template <class Real>
MC_FN void count_work(Chain<Real>& chain, int each, int begin, int end) {
  chain.count(static_cast<double>(each) * (end - begin));
}

template <class Real>
MC_FN int length_of(const List<Real>& list) {
  return list.size();
}

template <class Real>
MC_FN void tally_work(const Chain<Real>& chain, int index) {
  tally(chain, index, chain.team.sum(chain.work()));
}

template <class Real>
MC_FN void shift_seed(Chain<Real>& chain, int steps) {
  chain.shift_seed(steps);
}

template <class Distribution, class Real, class... Parameters>
MC_FN Real draw_unseen(const Stream<Real>& stream, Real seen, Real chance, const Parameters&... parameters) {
  return Distribution::draw_unseen(stream, seen, chance, parameters...);
}

/// The members of a struct of two or three Reals.
template <class Real, class Tuple>
MC_FN auto parts_of(const Tuple& tuple) {
  if constexpr (sizeof(Tuple) == 2 * sizeof(Real)) {
    const auto& [first, second] = tuple;
    return make_point(first, second);
  } else {
    const auto& [first, second, third] = tuple;
    return make_point(first, second, third);
  }
}

}  // namespace manychain::kernels
