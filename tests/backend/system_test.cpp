// What every system's folder of host/system must give.
#include <gmock/gmock.h>

#include <cmath>

#include "host/engine/backend/files.hpp"
#include "host/system/file.hpp"
#include "host/system/machine.hpp"
#include "host/system/paths.hpp"
#include "host/system/replacement.hpp"
#include "host/system/thread.hpp"
#include "manychain/errors.hpp"

namespace manychain::test::layer {
namespace {

namespace fs = std::filesystem;

class SystemTest : public testing::Test {
 protected:
  [[nodiscard]] std::ptrdiff_t count_files() const { return std::distance(fs::directory_iterator(folder_), {}); }

  system::TemporaryFolder root_{system::temporary_root(), "Zoë's 数据 "};
  fs::path folder_ = system::target_of(root_.path());
  fs::path file_ = folder_ / "draws 🎲.csv";
};

TEST_F(SystemTest, NamesKeepTheirLetters) {
  backend::write_file(file_, "");
  EXPECT_EQ(fs::directory_iterator(folder_)->path().filename().string(), "draws 🎲.csv");
  EXPECT_EQ(system::path_from("draws 🎲.csv"), file_.filename());
  EXPECT_EQ(system::path_from("caf\xE9").native().size(), 4) << "Latin-1, as from an old spreadsheet";
}

TEST_F(SystemTest, AFileIsOneByAnyName) {
  EXPECT_EQ(system::id_of(file_), std::nullopt);
  fs::create_directory(folder_ / "inner");
  EXPECT_EQ(system::target_of(folder_ / "inner" / ".." / file_.filename()), file_);
  backend::write_file(file_, "same");
  backend::write_file(folder_ / "copy", "same");
  fs::create_hard_link(file_, folder_ / "link");
  EXPECT_EQ(system::id_of(file_), system::id_of(folder_ / "link"));
  EXPECT_NE(system::id_of(file_), system::id_of(folder_ / "copy"));
  EXPECT_FALSE(system::is_own_stream(file_));
  EXPECT_EQ(system::comparable_name(folder_ / "COPY") == system::comparable_name(folder_ / "copy"),
            fs::exists(folder_ / "COPY"));
}

TEST_F(SystemTest, AReplacementShowsOnlyWhenCommittedAndLeavesNothingBehind) {
  backend::write_file(file_, "old");
  for (const bool commits : {false, true}) {
    {
      const system::Replacement replacement(file_, ".partial-");
      backend::write_file(replacement.staged(), "new");
      replacement.prepare();
      EXPECT_EQ(backend::read_file(file_), "old");
      if (commits) replacement.commit();
    }
    EXPECT_EQ(backend::read_file(file_), commits ? "new" : "old");
    EXPECT_EQ(count_files(), 1);
  }
  EXPECT_EQ(system::why_not_replaceable(file_), std::nullopt);
  EXPECT_EQ(system::why_not_replaceable(folder_), "it is not a regular file");
}

TEST_F(SystemTest, AFileIsWrittenAtItsEndWhereverItWasRead) {
  backend::write_file(file_, "a\r\n\032b");
  const system::File opened = system::File::open(file_);
  EXPECT_EQ(opened.read(1, 3), "\r\n\032");
  opened.append("\ncd");
  opened.truncate(7);
  opened.append("e");
  opened.sync();
  EXPECT_EQ(opened.read(4, 100), "b\nce");
  EXPECT_EQ(opened.read(100, 1), "");
  EXPECT_THROW(static_cast<void>(system::File::open(folder_)), MachineError);
}

TEST_F(SystemTest, ALockLastsUntilTheFileIsClosedAndLetsOthersRead) {
  backend::write_file(file_, "fits");
  const system::File second = system::File::open(file_);
  {
    const system::File first = system::File::open(file_);
    EXPECT_TRUE(first.try_lock());
    EXPECT_FALSE(second.try_lock());
    EXPECT_EQ(backend::read_file(file_), "fits");
  }
  EXPECT_TRUE(second.try_lock());
}

TEST_F(SystemTest, ATemporaryFileGrowsBetweenMappingsAndThenGoes) {
  {
    const system::File spool = system::File::temporary_in(folder_);
    std::string all;
    for (const char letter : {'a', 'b'}) {
      spool.append(std::string(5000, letter));
      all.append(5000, letter);
      EXPECT_EQ(std::string(static_cast<const char*>(spool.map(all.size()).get()), all.size()), all);
    }
  }
  EXPECT_EQ(count_files(), 0);
}

/// Takes a KiB of stack for each level.
int descend(int levels) {
  volatile char room[1024] = {1};
  return levels == 0 ? 0 : descend(levels - 1) + room[0];
}

TEST(SystemThread, HasTheStackAndTheArithmeticOfTheMainThread) {
  const auto powers = [] {
    std::vector<double> results(1000);
    const volatile double base = 1.1;  // or the compiler would do the arithmetic
    for (int i = 0; i < 1000; ++i) results[i] = std::pow(base + i, 7.3) * std::exp(base * i / 3);
    return results;
  };
  int depth = 0;
  std::vector<double> in_thread;
  system::Thread([&] {  // NOLINT(bugprone-unused-raii): it is joined at once
    depth = descend(4000);
    in_thread = powers();
  });
  EXPECT_EQ(depth, 4000);
  EXPECT_TRUE(in_thread == powers());
}

TEST(SystemThread, KeepsItsOwnObjectsUntilItEnds) {
  const auto own = []() -> auto& { return system::per_thread<std::shared_ptr<int>>(); };
  const auto shared = std::make_shared<int>();
  std::int64_t holders = 0;
  system::Thread([&] {  // NOLINT(bugprone-unused-raii): it is joined at once
    own() = shared;
    holders = own().use_count();
  });
  EXPECT_EQ(holders, 2);
  EXPECT_EQ(shared.use_count(), 1);
  EXPECT_EQ(own(), nullptr);
}

TEST(SystemMachine, GrantsSomeCoresAndMemory) {
  EXPECT_EQ(system::first_cores(3), system::CoreSet(0b111));
  EXPECT_TRUE(system::first_cores(5000).all());
  EXPECT_THAT(system::usable_cores(), testing::AllOf(testing::Ge(1), testing::Le(system::allowed_cores().count())));
  EXPECT_GT(system::available_memory(), 1 << 20);
}

}  // namespace
}  // namespace manychain::test::layer
