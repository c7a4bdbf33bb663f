// Data for a target that is written in C++.
#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <vector>

#include "manychain/detail/run.hpp"
#include "manychain/real.hpp"

namespace manychain {

// The two kinds cannot be mixed by mistake, since only nvcc's has a copy on the GPU.
#if defined(__CUDACC__)
inline namespace for_gpu {
#else
inline namespace for_cpu {
#endif

/// Read-only numbers that code inside chains can index, for the members of a functor. Making one copies the values,
/// also to the GPU if there is one and nvcc compiles the file. Copies of a Data share them.
class Data {
 public:
  // NOLINTBEGIN(google-explicit-constructor): so that a functor is initialised from vectors
  Data(const std::vector<double>& values) : Data(std::span<const double>(values)) {}
  Data(std::initializer_list<double> values) : Data(std::span(values.begin(), values.size())) {}
  // NOLINTEND(google-explicit-constructor)
  explicit Data(std::span<const double> values) : stored_(detail::store(values, kOnGpu)) {
    host_ = stored_->on_host.data();
    device_ = static_cast<const double*>(stored_->on_gpu.get());
    size_ = static_cast<int>(values.size());
  }

  // Device code copies only the pointers. The host's copy outlives every launch.
  MC_FN Data(const Data& other) : host_(other.host_), device_(other.device_), size_(other.size_) {
#if !defined(__CUDA_ARCH__)
    std::construct_at(&stored_, other.stored_);
#endif
  }
  MC_FN ~Data() {
#if !defined(__CUDA_ARCH__)
    std::destroy_at(&stored_);
#endif
  }
  Data& operator=(const Data& other) {  // NOLINT(bugprone-unhandled-self-assignment): each member allows it
    stored_ = other.stored_;
    host_ = other.host_;
    device_ = other.device_;
    size_ = other.size_;
    return *this;
  }

  [[nodiscard]] MC_FN int size() const { return size_; }
  [[nodiscard]] MC_FN const double* begin() const {
#if defined(__CUDA_ARCH__)
    return device_;
#else
    return host_;
#endif
  }
  [[nodiscard]] MC_FN const double* end() const { return begin() + size_; }

  /// From 0. A position outside the data gives NaN.
  MC_FN double operator[](int i) const { return i >= 0 && i < size_ ? begin()[i] : kernels::kNaN; }

  /// At a position that differs between chains. One that is not a whole number within the data gives NaN.
  template <class Base, int Count>
  MC_FN detail::Number<Base, Count> operator[](const detail::Number<Base, Count>& position) const {
    return detail::Number<Base, Count>::of(kernels::Lanes<Base>::map(position.value, [this](double i, int /*lane*/) {
      return i >= 0 && i < size_ && kernels::floor(i) == i ? begin()[static_cast<int>(i)] : kernels::kNaN;
    }));
  }

 private:
#if defined(__CUDACC__)
  static constexpr bool kOnGpu = true;
#else
  static constexpr bool kOnGpu = false;
#endif

  union {
    std::shared_ptr<const detail::Stored> stored_;
  };
  const double* host_;
  const double* device_;
  int size_;
};

}  // inline namespace
}  // namespace manychain
