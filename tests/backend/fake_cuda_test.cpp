// The CUDA-only layer, with the real toolkit and a fake runtime. The linker puts each __wrap_ function in the real
// one's place.
#include <cuda_runtime_api.h>
#include <gmock/gmock.h>

#include <cstring>
#include <set>

#include "host/engine/backend/cache.hpp"
#include "host/engine/backend/files.hpp"
#include "host/engine/backend/gpu_program.hpp"
#include "host/engine/backend/toolkit.hpp"
#include "manychain/errors.hpp"
#include "tests/backend/environment.hpp"
#include "tests/backend/ptxas.hpp"
#include "tests/support/text_model.hpp"

namespace {

struct FakeRuntime {
  int architecture = 90;
  cudaError_t launch_result = cudaSuccess;
  int libraries = 0;
  std::pair<unsigned, unsigned> last_launch = {};  // blocks, and threads in each
  std::vector<int> chains_of_rows = {};            // that a joint launch finds behind its argument
  std::vector<char> memory = {};
} fake;

}  // namespace

// Before CUDA 13, the name is a macro for another.
#define MC_FAKE_EXPANDED(name) extern "C" cudaError_t __wrap_##name
#define MC_FAKE(name) MC_FAKE_EXPANDED(name)

MC_FAKE(cudaGetDeviceCount)(int* count) { return *count = 1, cudaSuccess; }
MC_FAKE(cudaGetDevice)(int* device) { return *device = 0, cudaSuccess; }
MC_FAKE(cudaSetDevice)(int /*device*/) { return cudaSuccess; }
MC_FAKE(cudaStreamSynchronize)(cudaStream_t /*stream*/) { return cudaSuccess; }
MC_FAKE(cudaLibraryUnload)(cudaLibrary_t /*library*/) { return cudaSuccess; }
MC_FAKE(cudaLibraryGetKernel)(cudaKernel_t* /*kernel*/, cudaLibrary_t /*library*/, const char* /*name*/) {
  return cudaSuccess;
}

MC_FAKE(cudaDeviceGetAttribute)(int* value, cudaDeviceAttr attribute, int /*device*/) {
  *value = 64;
  return attribute == cudaDevAttrSingleToDoublePrecisionPerfRatio ? cudaSuccess : cudaErrorInvalidValue;
}

MC_FAKE(cudaGetDeviceProperties)(cudaDeviceProp* properties, int /*device*/) {
  properties->major = fake.architecture / 10;
  properties->minor = fake.architecture % 10;
  properties->multiProcessorCount = 28;
  properties->uuid.bytes[15] = 1;
  return cudaSuccess;
}

MC_FAKE(cudaLibraryLoadData)(cudaLibrary_t* /*library*/, const void* code, ...) {
  ++fake.libraries;
  return std::memcmp(code, "\177ELF", 4) == 0 ? cudaSuccess : cudaErrorInvalidKernelImage;
}

MC_FAKE(cudaLaunchKernel)
(const void* /*kernel*/, dim3 blocks, dim3 threads, void** arguments, size_t /*shared*/, cudaStream_t /*stream*/) {
  fake.last_launch = {blocks.x, threads.x};
  for (unsigned row = 0; row < blocks.y && blocks.y > 1; ++row)
    fake.chains_of_rows.push_back((*static_cast<const manychain::kernels::Launch* const*>(arguments[0]))[row].chains);
  return fake.launch_result;
}

MC_FAKE(cudaMalloc)(void** address, size_t bytes) {
  fake.memory.resize(bytes);
  return *address = fake.memory.data(), cudaSuccess;
}
MC_FAKE(cudaFree)(void* /*address*/) { return cudaSuccess; }
MC_FAKE(cudaMemset)(void* to, int value, size_t bytes) { return std::memset(to, value, bytes), cudaSuccess; }
MC_FAKE(cudaMemcpy)(void* to, const void* from, size_t bytes, cudaMemcpyKind /*kind*/) {
  return std::memcpy(to, from, bytes), cudaSuccess;
}

namespace manychain::test {
namespace {

using testing::HasSubstr;

class FakeCudaTest : public testing::Test {
 protected:
  void SetUp() override {
    fake = {};
    if (const auto why_not = backend::why_no_nvrtc()) GTEST_SKIP() << *why_not;
  }

  static std::string note_of_auto() {
    std::string note;
    const auto device = backend::open_device({.on_message = [&](const std::string& line) { note = line; }});
    EXPECT_EQ(device->backend() == Backend::kCuda, note.starts_with("note: using the GPU"));
    return note;
  }

  static backend::Program program() {
    return api::compile(TextModel{"m ~ dlogis(0, 1)  y ~ dlogis(m, 1)", "y <- 1"}.read(), {}).code.program;
  }

  system::TemporaryFolder folder_;
  ScopedVariable cache_{"XDG_CACHE_HOME", folder_.path()};
};

TEST_F(FakeCudaTest, ASoundGpuIsTakenAndDescribesItself) {
  EXPECT_THAT(note_of_auto(), HasSubstr("using the GPU"));
  const backend::Card card = backend::open_cuda(nullptr)->card();
  EXPECT_EQ(card.multiprocessors, 28);
  EXPECT_EQ(card.cost_of_doubles, 64);
  EXPECT_NE(card.uuid.back(), 0);
}

TEST_F(FakeCudaTest, AGpuThatTheToolkitHasDroppedIsPassedOver) {
  fake.architecture = CUDART_VERSION >= 13000 ? 70 : 35;
  EXPECT_THAT(note_of_auto(), testing::AllOf(HasSubstr("using the CPU"), HasSubstr("is too old")));
}

TEST_F(FakeCudaTest, AGpuThatCannotLaunchAKernelIsPassedOver) {
  fake.launch_result = cudaErrorUnsupportedPtxVersion;
  EXPECT_THAT(note_of_auto(), testing::AllOf(HasSubstr("using the CPU"), HasSubstr("upgrade the driver")));
}

TEST_F(FakeCudaTest, ASamplerIsCompiledWhenALaunchFirstWantsIt) {
  const backend::Kernel kernel = backend::open_cuda(nullptr)->load(program());
  const std::size_t at_first = backend::cache_entries().size();
  kernel({.rows = {}, .chains = 130, .samplers = 0});
  EXPECT_EQ(fake.last_launch, std::pair(3U, 64U));
  EXPECT_EQ(fake.libraries, 1);
  for (const kernels::Word samplers : {kernels::kHmcSampler, 0U, kernels::kHmcSampler})
    kernel({.rows = {}, .chains = 130, .team = 128, .samplers = samplers});
  EXPECT_EQ(fake.last_launch, std::pair(130U, 128U));
  EXPECT_EQ(fake.libraries, 2);
  EXPECT_GE(backend::cache_entries().size(), at_first + 4);
}

TEST_F(FakeCudaTest, AJointLaunchHasARowOfBlocksForEachPopulation) {
  const auto device = backend::open_cuda(nullptr);
  const std::vector<kernels::Launch> launches{{.rows = {}, .chains = 64, .samplers = 0},
                                              {.rows = {}, .chains = 130, .samplers = 0}};
  device->load_joint(program())(launches);
  EXPECT_EQ(fake.last_launch, std::pair(3U, 64U));
  EXPECT_THAT(fake.chains_of_rows, testing::ElementsAre(64, 130));

  // Its entry point alone is other code than a plain run's, and costs no more room.
  backend::Program joint = program();
  joint.is_joint = true;
  const std::size_t entries = backend::cache_entries().size();
  backend::GpuProgram plain(program(), 90, 1, nullptr);
  backend::GpuProgram together(joint, 90, 1, nullptr);
  static_cast<void>(plain.link(0));
  EXPECT_EQ(backend::cache_entries().size(), entries + 1);
  EXPECT_THAT(backend::greatest_before(together.link(0).log, " registers"),
              testing::AllOf(testing::Gt(0), testing::Le(128)));
  EXPECT_NE(together.codes().at(0).cubin, plain.codes().at(0).cubin);
  EXPECT_LE(parse_ptxas(together.codes().at(0).log).spill_bytes, parse_ptxas(plain.codes().at(0).log).spill_bytes);
}

TEST_F(FakeCudaTest, AfterCompilingAheadNoRunCompiles) {
  fake.architecture = 86;
  EXPECT_GT(backend::GpuProgram(program(), 86, 2, nullptr).compile_all().compiled, 0);
  const std::size_t entries = backend::cache_entries().size();
  for (kernels::Word samplers = 0; samplers <= kernels::kAllSamplers; ++samplers)
    backend::open_cuda(nullptr)->load(program())({.rows = {}, .chains = 1, .samplers = samplers});
  EXPECT_EQ(backend::cache_entries().size(), entries);
}

TEST_F(FakeCudaTest, AGpuNewerThanTheToolkitGetsTheWholeProgramAsPtx) {
  EXPECT_THAT(backend::GpuProgram(program(), 990, 1, nullptr).link(0).cubin, HasSubstr(".entry manychain_advance"));
}

TEST(Toolkit, HasItsHeadersWhereCondaPutsThem) {
  const system::TemporaryFolder prefix;
  for (const char* target : {"x86_64-linux", "sbsa-linux"}) {
    for (const char* header : {backend::kPhiloxHeader, "nv/target"})
      backend::write_file(prefix.path() / "targets" / target / "include" / header, "");
  }
  EXPECT_THAT(backend::find_toolkit_headers(prefix.path() / "lib/libnvrtc.so").string(),
              testing::StartsWith(prefix.path() / "targets"));
}

// A fat binary is a header with its magic number and size, and then entries that each give their kind, their sizes and
// their architecture.
TEST(Library, HasACubinForEveryFamilyOfGpus) {
  if (!HAS_ALL_FAMILIES) GTEST_SKIP() << "the builder chose the architectures";
  const std::string bytes = backend::read_file("/proc/self/exe").value_or("");
  const auto word = [&](std::size_t at) {
    std::uint32_t value = 0;
    if (at + sizeof value <= bytes.size()) std::memcpy(&value, &bytes[at], sizeof value);
    return value;
  };
  constexpr std::uint32_t kMagic = 0xBA55ED50;
  constexpr std::uint32_t kCubin = 2;
  std::set<std::uint32_t> architectures;
  for (std::size_t start = 0; start < bytes.size(); start += 8) {
    if (word(start) != kMagic || word(start + 4) != 0x100001) continue;
    for (std::size_t at = start + 16; at < start + 16 + word(start + 8) && word(at + 4) > 0;
         at += word(at + 4) + word(at + 8)) {
      if ((word(at) & 0xffff) == kCubin) architectures.insert(word(at + 28));
    }
  }
  EXPECT_THAT(architectures, testing::IsSupersetOf({CUDART_VERSION >= 13000 ? 75U : 70U, 80U, 90U, 100U, 120U}));
}

}  // namespace
}  // namespace manychain::test
