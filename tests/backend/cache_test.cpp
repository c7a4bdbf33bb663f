#include "host/engine/backend/cache.hpp"

#include <gmock/gmock.h>

#include <future>

#include "host/engine/backend/files.hpp"
#include "tests/backend/environment.hpp"

namespace manychain::test {
namespace {

namespace fs = std::filesystem;
using backend::Binary;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Binary read_or_write(const std::string& source, const std::string& toolchain,
                     const std::function<std::string()>& compile, const backend::Messages& messages) {
  const backend::CacheEntry entry(source, toolchain, messages);
  std::optional<Binary> found = entry.read();
  return found ? std::move(*found) : entry.write(compile());
}

class CacheTest : public testing::Test {
 protected:
  Binary get(const std::string& source = "source", const std::string& toolchain = "toolchain") {
    const auto compile = [&] {
      ++compiles;
      return source + '\0' + toolchain;
    };
    Binary binary =
        read_or_write(source, toolchain, compile, [&](const std::string& message) { messages.push_back(message); });
    EXPECT_EQ(binary.bytes, source + '\0' + toolchain);
    return binary;
  }

  [[nodiscard]] std::vector<fs::path> entries() const { return {fs::directory_iterator(folder), {}}; }

  system::TemporaryFolder root;
  fs::path folder = root.path() / "new/manychain";
  ScopedVariable cache_home{"XDG_CACHE_HOME", folder.parent_path()};
  int compiles = 0;
  std::vector<std::string> messages;
};

TEST_F(CacheTest, PrunesWhatWasUsedLongestAgo) {
  for (const char* source : {"a", "b", "c"}) {
    const fs::path file = get(source).file.value_or("");
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(10 - compiles));
  }
  const fs::path used_again = get("a").file.value_or("");
  backend::prune_cache(2 * fs::file_size(used_again));
  EXPECT_THAT(entries(), testing::UnorderedElementsAre(used_again, get("c").file));
  EXPECT_EQ(compiles, 3);
}

TEST_F(CacheTest, CompilesOnceIntoAPrivateFolder) {
  get();
  EXPECT_THAT(entries(), ElementsAre(get().file));
  EXPECT_EQ(compiles, 1);
  EXPECT_THAT(messages, IsEmpty());
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
}

TEST_F(CacheTest, KeysOnSourceAndToolchain) {
  get("ab", "c");
  get("a", "bc");
  get("ab", "d");
  get("b", "c");
  EXPECT_EQ(compiles, 4);
}

TEST_F(CacheTest, FallsBackOnTheHomeFolder) {
  const ScopedVariable relative("XDG_CACHE_HOME", "relative");
  const ScopedVariable home("HOME", root.path());
  EXPECT_EQ(get().file.value_or("").parent_path(), root.path() / ".cache/manychain");
}

TEST_F(CacheTest, RebuildsADamagedEntry) {
  const fs::path file = get().file.value_or("");
  const std::string sound = backend::read_file(file).value_or("");
  for (const std::string& damaged : {std::string(), sound.substr(0, sound.size() - 1), "X" + sound.substr(1)}) {
    messages.clear();
    backend::write_file(file, damaged);
    get();
    EXPECT_THAT(messages, ElementsAre(HasSubstr("damaged")));
    EXPECT_EQ(backend::read_file(file), sound);
  }
  EXPECT_EQ(compiles, 4);
}

// Permissions do not stop root, so these two put something in the way instead.
TEST_F(CacheTest, OnlyWarnsIfTheFolderCannotBeMade) {
  backend::write_file(folder.parent_path(), "");
  EXPECT_EQ(get().file, std::nullopt);
  EXPECT_THAT(messages, ElementsAre(HasSubstr("warning: the kernel cache is not used: cannot create")));
}

TEST_F(CacheTest, OnlyWarnsIfTheEntryCannotBeWritten) {
  const fs::path file = get().file.value_or("");
  fs::remove(file);
  fs::create_directory(file);
  EXPECT_EQ(get().file, std::nullopt);
  EXPECT_THAT(messages, testing::Contains(HasSubstr("warning: the kernel cache is not used: cannot write")));
  EXPECT_THAT(entries(), ElementsAre(file));
}

TEST_F(CacheTest, DistrustsAFolderThatOthersCanWrite) {
  get();
  fs::permissions(folder, fs::perms::others_write, fs::perm_options::add);
  get();
  EXPECT_EQ(compiles, 2);
  EXPECT_THAT(messages, ElementsAre(HasSubstr("other users can write")));
}

TEST_F(CacheTest, ConcurrentUsersSeeOnlyWholeEntries) {
  constexpr int kSources = 20;
  const auto use_all = [] {
    int faults = 0;
    for (int i = 0; i < kSources; ++i) {
      const auto compile = [&] { return std::string(1 << 18, static_cast<char>(i)); };
      const auto count_warning = [&](const std::string& /*message*/) { ++faults; };
      if (read_or_write(std::to_string(i), "", compile, count_warning).bytes != compile()) ++faults;
    }
    return faults;
  };
  std::vector<std::future<int>> users(8);
  for (std::future<int>& user : users) user = std::async(std::launch::async, use_all);
  for (std::future<int>& user : users) EXPECT_EQ(user.get(), 0);
  EXPECT_EQ(entries().size(), kSources);
}

}  // namespace
}  // namespace manychain::test
