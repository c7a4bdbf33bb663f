#include <cuda_runtime_api.h>
#include <fmt/core.h>
#include <nvJitLink.h>

#include <array>
#include <memory>

#include "host/engine/backend/nvrtc.hpp"
#include "host/engine/backend/toolkit.hpp"
#include "manychain/errors.hpp"

// The header's functions are inline, and call a symbol with a version. A library has that of every earlier minor one.
#define MC_NVJITLINK(name) library_.function<decltype(name)>(fmt::format("__" #name "_{}_0", kLinkerMajor).c_str())

namespace manychain::backend {
namespace {

constexpr int kLinkerMajor = CUDART_VERSION / 1000;

system::SharedLibrary open_linker() { return open_toolkit_library("nvJitLink", kLinkerMajor); }

class Linker {
 public:
  explicit Linker(int architecture) {
    const std::string target = fmt::format("-arch=sm_{}", architecture);
    std::array options{target.c_str(), "-verbose"};
    auto* const destroy = MC_NVJITLINK(nvJitLinkDestroy);
    nvJitLinkHandle handle = nullptr;
    check(MC_NVJITLINK(nvJitLinkCreate)(&handle, options.size(), options.data()));
    handle_.reset(handle, [destroy](nvJitLinkHandle finished) { destroy(&finished); });
  }

  GpuCode link(const std::vector<GpuCode>& units) {
    for (const GpuCode& unit : units)
      check(MC_NVJITLINK(nvJitLinkAddData)(handle_.get(), NVJITLINK_INPUT_CUBIN, unit.cubin.data(), unit.cubin.size(),
                                           "unit"));
    check(MC_NVJITLINK(nvJitLinkComplete)(handle_.get()));
    std::size_t size = 0;
    check(MC_NVJITLINK(nvJitLinkGetLinkedCubinSize)(handle_.get(), &size));
    std::string cubin(size, '\0');
    check(MC_NVJITLINK(nvJitLinkGetLinkedCubin)(handle_.get(), cubin.data()));
    return {cubin, log(MC_NVJITLINK(nvJitLinkGetInfoLogSize), MC_NVJITLINK(nvJitLinkGetInfoLog))};
  }

 private:
  void check(nvJitLinkResult result) const {
    if (result == NVJITLINK_SUCCESS) return;
    throw MachineError(fmt::format("nvJitLink failed with error {}; it must be no older than NVRTC\n{}",
                                   static_cast<int>(result),
                                   log(MC_NVJITLINK(nvJitLinkGetErrorLogSize), MC_NVJITLINK(nvJitLinkGetErrorLog))));
  }

  [[nodiscard]] std::string log(decltype(nvJitLinkGetInfoLogSize)* get_size,
                                decltype(nvJitLinkGetInfoLog)* get_text) const {
    std::size_t size = 0;
    if (!handle_ || get_size(handle_.get(), &size) != NVJITLINK_SUCCESS) return "";
    std::string text(size + 1, '\0');
    get_text(handle_.get(), text.data());
    std::erase(text, '\0');
    return text;
  }

  system::SharedLibrary library_ = open_linker();
  std::shared_ptr<std::remove_pointer_t<nvJitLinkHandle>> handle_;
};

}  // namespace

void require_linker() { open_linker(); }

GpuCode link_for_gpu(const std::vector<GpuCode>& units, int architecture) { return Linker(architecture).link(units); }

}  // namespace manychain::backend
