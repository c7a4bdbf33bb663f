// The handler of a primitive, from its signature and its kernel.
#pragma once

#include "host/engine/interpret/wide/frame.hpp"

namespace manychain::kernels {

using ir::Type;

/// Where an instruction is among its passes and packs.
struct Place {
  Chain<Real>& chain;
  int pass;
  int element;
};

/// Reads an argument or writes a result. It takes its operands from `words`, and moves that on.
template <Type kType>
class Operand;

template <class T>
class LaneOperand {
 public:
  MC_FN LaneOperand(const Frame& frame, const int*& words) : values_(frame.reals<T>(*words++)) {}
  [[nodiscard]] MC_FN T get(const Place& at) const { return values_[at.element]; }
  MC_FN void set(const Place& at, T value) const { values_[at.element] = value; }

 private:
  T* values_;
};

template <>
class Operand<Type::kReal> : public LaneOperand<Real> {
  using LaneOperand::LaneOperand;
};

template <>
class Operand<Type::kMask> : public LaneOperand<Mask<Real>> {
  using LaneOperand::LaneOperand;
};

template <>
class Operand<Type::kIndex> {
 public:
  MC_FN Operand(const Frame& frame, const int*& words) : values_(frame.indices(*words++)) {}
  [[nodiscard]] MC_FN int get(const Place& at) const { return values_[at.pass]; }
  MC_FN void set(const Place& at, int value) const { values_[at.pass] = value; }

 private:
  int* values_;
};

template <>
class Operand<Type::kReals> {
 public:
  MC_FN Operand(const Frame& frame, const int*& words) : table_(frame.launch->reals + *words++) {}
  [[nodiscard]] MC_FN const double* get(const Place& /*at*/) const { return table_; }

 private:
  const double* table_;
};

template <>
class Operand<Type::kIndices> {
 public:
  MC_FN Operand(const Frame& frame, const int*& words) : table_(frame.launch->indices + *words++) {}
  [[nodiscard]] MC_FN const int* get(const Place& /*at*/) const { return table_; }

 private:
  const int* table_;
};

template <>
class Operand<Type::kChain> {
 public:
  MC_FN Operand(const Frame& /*frame*/, const int*& /*words*/) {}
  [[nodiscard]] MC_FN static Chain<Real>& get(const Place& at) { return at.chain; }
};

template <>
class Operand<Type::kNone> {
 public:
  MC_FN Operand(const Frame& /*frame*/, const int*& /*words*/) {}
};

template <int kParts>
class TupleOperand {
 public:
  MC_FN TupleOperand(const Frame& frame, const int*& words) {
    for (Real*& part : parts_) part = frame.reals(*words++);
  }
  template <class Tuple>
  MC_FN void set(const Place& at, const Tuple& tuple) const {
    const Point<Real, kParts> point = parts_of<Real>(tuple);
    for (int i = 0; i < kParts; ++i) parts_[i][at.element] = point.at[i];
  }

 private:
  Real* parts_[kParts];  // NOLINT(modernize-avoid-c-arrays)
};

template <>
class Operand<Type::kTwo> : public TupleOperand<2> {
  using TupleOperand::TupleOperand;
};

template <>
class Operand<Type::kThree> : public TupleOperand<3> {
  using TupleOperand::TupleOperand;
};

/// A kernel with the operands of its arguments.
template <class Kernel, class... Tags>
class Bound {
 public:
  MC_FN Bound(const Frame& /*frame*/, const int*& /*words*/) {}
  template <class... Values>
  MC_FN auto get(const Place& /*at*/, Values&&... values) const {
    return Kernel::call(values...);
  }
};

template <class Kernel, class First, class... Rest>
class Bound<Kernel, First, Rest...> {
 public:
  MC_FN Bound(const Frame& frame, const int*& words) : first_(frame, words), rest_(frame, words) {}
  template <class... Values>
  MC_FN auto get(const Place& at, Values&&... earlier) const {
    return rest_.get(at, earlier..., first_.get(at));
  }

 private:
  Operand<First::kType> first_;
  Bound<Kernel, Rest...> rest_;
};

template <class Kernel, class Signature>
struct Call;

template <class Kernel, class Result, class... Arguments>
struct Call<Kernel, Result(Arguments...)> {
  using Value = Bound<Kernel, Arguments...>;

  static constexpr bool is_per_lane(Type type) { return type == Type::kReal || type == Type::kMask; }

  static void run(const Linked& linked, Frame& frame) {
    const int* words = linked.instruction.operands;
    const Operand<Result::kType> result(frame, words);
    const Value value(frame, words);
    const auto compute = [&](const Place& at) __attribute__((always_inline)) {
      if constexpr (Result::kType == Type::kNone) {
        value.get(at);
      } else {
        result.set(at, value.get(at));
      }
    };
    Chain<Real>* const* const chains = frame.chains;
    const int passes = frame.passes;
    const int packs = frame.packs;
    if constexpr (Result::kType == Type::kIndex) {
      for (int pass = 0; pass < passes; ++pass) compute({*chains[0], pass, 0});
    } else if constexpr ((is_per_lane(Arguments::kType) && ...)) {
      const int count = frame.count;
      int element = 0;
      do compute({*chains[0], 0, element});
      while (++element < count);
    } else {
      for (int pass = 0, element = 0; pass < passes; ++pass) {
        for (int pack = 0; pack < packs; ++pack) compute({*chains[pack], pass, element++});
      }
    }
  }
};

/// Defines `name_kernel`, a type that stands for the function.
#define MC_KERNEL(name, ...)                      \
  struct name##_kernel {                          \
    template <class... Values>                    \
    MC_FN static auto call(Values&&... values) {  \
      return manychain::kernels::name(values...); \
    }                                             \
  };

namespace signatures {
using namespace ir::types;  // NOLINT(google-build-using-namespace)
using ir::types::Adjoints, ir::types::Chain, ir::types::List, ir::types::Mask, ir::types::Stream, ir::types::Tuner;

/// A view is made where it is used.
#define MC_VIEW(name, signature, ...) \
  MC_KERNEL(name)                     \
  using name##_view = Call<name##_kernel, signature>;
MC_VIEWS(MC_VIEW)
#undef MC_VIEW
}  // namespace signatures

#define MC_VIEW_OPERAND(type, name)                                   \
  template <>                                                         \
  class Operand<Type::type> : public signatures::name##_view::Value { \
    using Bound::Bound;                                               \
  };
MC_VIEW_OPERAND(kList, list_of)
MC_VIEW_OPERAND(kStream, stream_of)
MC_VIEW_OPERAND(kTuner, tuner_of)
MC_VIEW_OPERAND(kAdjoints, adjoints_of)
#undef MC_VIEW_OPERAND

}  // namespace manychain::kernels
