#pragma once

#include "host/engine/backend/device.hpp"

namespace manychain::test {

/// Leaves to a real device all that a test does not override.
class ForwardingDevice : public backend::Device {
 public:
  explicit ForwardingDevice(std::shared_ptr<Device> real) : real_(std::move(real)) {}

  [[nodiscard]] Backend backend() const override { return real_->backend(); }
  [[nodiscard]] std::string description() const override { return real_->description(); }
  [[nodiscard]] int tile_width() const override { return real_->tile_width(); }
  [[nodiscard]] backend::Card card() const override { return real_->card(); }
  [[nodiscard]] std::size_t free_bytes() const override { return call().free_bytes(); }
  backend::Memory allocate(std::size_t bytes) override { return call().allocate(bytes); }
  void copy_in(void* to, const void* from, std::size_t bytes) override { call().copy_in(to, from, bytes); }
  void copy_out(void* to, const void* from, std::size_t bytes) override { call().copy_out(to, from, bytes); }
  backend::Kernel adopt(const detail::Entry& entry) override { return call().adopt(entry); }

  backend::Kernel load(const backend::Program& program) override {
    return [this, kernel = call().load(program)](const kernels::Launch& launch) {
      before_launch(launch);
      kernel(launch);
    };
  }
  std::vector<double> map(const backend::Reduction& reduction, std::size_t count) override {
    return call().map(reduction, count);
  }
  std::vector<double> order_statistics(double* values, std::size_t count,
                                       const std::vector<std::size_t>& ranks) override {
    return call().order_statistics(values, count, ranks);
  }

 private:
  virtual void before_call() const {}
  virtual void before_launch(const kernels::Launch& /*launch*/) { before_call(); }

  [[nodiscard]] Device& call() const {
    before_call();
    return *real_;
  }

  std::shared_ptr<Device> real_;
};

}  // namespace manychain::test
