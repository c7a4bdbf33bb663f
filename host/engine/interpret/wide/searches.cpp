// Each pack has its own search, and all share the evaluations of the density.
#include <new>

#include "host/engine/interpret/wide/calls.hpp"
#include "kernels/samplers/block_layout.hpp"

namespace manychain::kernels {
namespace {

using interpret::kMostOperands;

/// A Point whose size is known only at run time.
struct Coordinates {
  Real at[kMaxBlock];  // NOLINT(modernize-avoid-c-arrays)
  int count;

  [[nodiscard]] MC_FN int size() const { return count; }
};
static_assert(kMaxBlock <= kMostOperands);

MC_FN const int* part_of(const Linked& search, interpret::SearchPart part) {
  return (&search)[part].instruction.operands;
}

MC_FN void put(const Frame& frame, const int* registers, int pack, Real value) {
  frame.reals(*registers)[pack] = value;
}
MC_FN void put(const Frame& frame, const int* registers, int pack, const Coordinates& point) {
  for (int i = 0; i < point.count; ++i) frame.reals(registers[i])[pack] = point.at[i];
}

/// The packs that are still searching stand first in the frame, and in the density's copies of registers.
template <class Search>
class Searches {
 public:
  /// `make(place)` starts a pack's search.
  template <class Make>
  MC_FN Searches(const Linked& linked, Frame& frame, const Make& make)
      : linked_(linked), copies_((&linked)[interpret::kSearchCopies]), frame_(frame), open_(frame.packs) {
    for (int pack = 0; pack < open_; ++pack) {
      chains_[pack] = frame.chains[pack];
      packs_[pack] = pack;
      new (searches_.place(pack)) Search(make(Place{*chains_[pack], 0, pack}));
    }
    for (int i = 1; i < copies_.instruction.length; ++i) {
      const int* const registers = (&copies_)[i].instruction.operands;
      for (int pack = 0; pack < open_; ++pack) frame.reals(registers[0])[pack] = frame.reals(registers[1])[pack];
    }
  }

  MC_FN void run_all() {
    Chain<Real>* const* const all_chains = frame_.chains;
    const int all = frame_.packs;
    frame_.chains = chains_;
    while (compact()) evaluate();
    frame_.chains = all_chains;
    frame_.resize(1, all);
    for (int pack = 0; pack < all; ++pack)
      put(frame_, part_of(linked_, interpret::kSearchResults), pack, searches_[pack].finish());
  }

 private:
  /// Moves the packs that have finished out of the way. Returns whether any is left.
  MC_FN bool compact() {
    for (int place = open_ - 1; place >= 0; --place) {
      if (searches_[packs_[place]].is_open() || place == --open_) continue;
      chains_[place] = chains_[open_];
      packs_[place] = packs_[open_];
      for (int i = 1; i < copies_.instruction.length; ++i) {
        Real* const copy = frame_.reals((&copies_)[i].instruction.operands[0]);
        copy[place] = copy[open_];
      }
    }
    frame_.resize(1, open_);
    return open_ > 0;
  }

  MC_FN void evaluate() {
    for (int place = 0; place < open_; ++place)
      put(frame_, part_of(linked_, interpret::kSearchTrial), place, searches_[packs_[place]].trial());
    const double work_before = frame_.work;
    run(&copies_ + copies_.instruction.length, &linked_ + linked_.instruction.length, frame_);
    const double work = frame_.work - work_before;
    frame_.work = work_before;
    const Real* const log_densities = frame_.reals(linked_.instruction.operands[interpret::kSearchLogDensity]);
    for (int place = 0; place < open_; ++place) {
      Search& search = searches_[packs_[place]];
      chains_[place]->count_own(search.share() * work);
      search.observe(log_densities[place]);
    }
  }

  PerPack<Search> searches_;
  const Linked& linked_;
  const Linked& copies_;
  Frame& frame_;
  Chain<Real>* chains_[kMostPacks];  // NOLINT(modernize-avoid-c-arrays): these two are by place
  int packs_[kMostPacks];            // NOLINT(modernize-avoid-c-arrays)
  int open_;
};

/// The operands of a search that moves on the real line.
struct Tuned {
  const int* words;
  Operand<Type::kStream> stream;
  Operand<Type::kTuner> tuner;
  const int* arguments;

  MC_FN Tuned(const Linked& linked, const Frame& frame)
      : words(linked.instruction.operands),
        stream(frame, words),
        tuner(frame, words),
        arguments(part_of(linked, interpret::kSearchArguments)) {}
};

void run_slice(const Linked& linked, Frame& frame) {
  const Tuned given(linked, frame);
  const bool may_be_settled = linked.instruction.opcode == static_cast<short>(Primitive::slice_unless);
  Searches<SliceSearch<Real>>(linked, frame, [&](const Place& at) {
    const Real start = frame.reals(given.arguments[0])[at.element];
    return SliceSearch<Real>(
        given.stream.get(at), given.tuner.get(at), start,
        may_be_settled ? frame.reals<Mask<Real>>(given.arguments[1])[at.element] : Mask<Real>(false),
        may_be_settled ? frame.reals(given.arguments[2])[at.element] : start);
  }).run_all();
}

void run_metropolis(const Linked& linked, Frame& frame) {
  const Tuned given(linked, frame);
  Searches<MetropolisSearch<Real>>(linked, frame, [&](const Place& at) {
    return MetropolisSearch<Real>(given.stream.get(at), given.tuner.get(at),
                                  frame.reals(given.arguments[0])[at.element]);
  }).run_all();
}

MC_FN Coordinates start_of(const Linked& linked, const Frame& frame, const Place& at) {
  const int* const arguments = part_of(linked, interpret::kSearchArguments);
  Coordinates start{{}, linked.instruction.operands[interpret::kSearchSize]};
  for (int i = 0; i < start.count; ++i) start.at[i] = frame.reals(arguments[i])[at.element];
  return start;
}

void run_block(const Linked& linked, Frame& frame) {
  const Tuned given(linked, frame);
  Searches<BlockSearch<Real, Coordinates>>(linked, frame, [&](const Place& at) {
    return BlockSearch<Real, Coordinates>(given.stream.get(at), given.tuner.get(at), start_of(linked, frame, at));
  }).run_all();
}

void run_flip(const Linked& linked, Frame& frame) {
  using Search = FlipSearch<Real, Coordinates, kMostRedrawn>;
  const int* words = linked.instruction.operands;
  const Operand<Type::kStream> stream(frame, words);
  Searches<Search>(linked, frame, [&](const Place& at) {
    return Search(stream.get(at), start_of(linked, frame, at));
  }).run_all();
}

void run_enumeration(const Linked& linked, Frame& frame) {
  const int* words = linked.instruction.operands;
  const Operand<Type::kStream> stream(frame, words);
  const int* const range = part_of(linked, interpret::kSearchArguments);
  Searches<EnumerationSearch<Real>>(linked, frame, [&](const Place& at) {
    return EnumerationSearch<Real>(stream.get(at), *frame.indices(range[0]), *frame.indices(range[1]));
  }).run_all();
}

void run_sum(const Linked& linked, Frame& frame) {
  const int* const range = part_of(linked, interpret::kSearchArguments);
  Searches<SumSearch<Real>>(linked, frame, [&](const Place& /*at*/) {
    return SumSearch<Real>(*frame.indices(range[0]), *frame.indices(range[1]));
  }).run_all();
}

}  // namespace

Handler search_handler(const interpret::Instruction& instruction) {
  switch (static_cast<Primitive>(instruction.opcode)) {
    case Primitive::slice:
    case Primitive::slice_unless:
      return run_slice;
    case Primitive::metropolis:
      return run_metropolis;
    case Primitive::block_metropolis:
      return run_block;
    case Primitive::flip_and_redraw:
      return run_flip;
    case Primitive::enumerate:
      return run_enumeration;
    case Primitive::log_sum_over:
      return run_sum;
    default:
      return nullptr;
  }
}

}  // namespace manychain::kernels
