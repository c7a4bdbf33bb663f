#include "host/system/linux/cgroups.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "host/engine/backend/files.hpp"

namespace manychain::test::cgroups {
namespace {

system::GroupLimits limits_with(const std::vector<std::pair<std::string, std::string>>& files) {
  const system::TemporaryFolder root;
  for (const auto& [name, text] : files) backend::write_file(root.path() / name, text);
  return system::read_group_limits(root.path());
}

TEST(ControlGroups, TheLeastOfNestedLimitsHolds) {
  const auto limits =
      limits_with({{"proc/self/cgroup", "0::/slurm/job_7/step_0\n"},
                   {"proc/self/mountinfo", "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n"},
                   {"sys/fs/cgroup/slurm/cpu.max", "800000 100000\n"},
                   {"sys/fs/cgroup/slurm/job_7/cpu.max", "250000 100000\n"},
                   {"sys/fs/cgroup/slurm/job_7/memory.max", "4096\n"},
                   {"sys/fs/cgroup/slurm/job_7/step_0/cpu.max", "max 100000\n"},
                   {"sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n"},
                   {"sys/fs/cgroup/slurm/job_8/memory.max", "1\n"}});
  EXPECT_EQ(limits.cores, 2.5);
  EXPECT_EQ(limits.bytes, 4096);
}

TEST(ControlGroups, Version1HasAHierarchyForEachControllerWhichAContainerMountsInPart) {
  const auto limits =
      limits_with({{"proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/a/job\n3:memory:/docker/a\n0::/\n"},
                   {"proc/self/mountinfo",
                    "31 30 0:27 /docker/a /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
                    "32 30 0:28 /docker/a /sys/fs/cgroup/memory ro master:1 - cgroup cgroup rw,memory\n"},
                   {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n"},
                   {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
                   {"sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "150000\n"},
                   {"sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "50000\n"},
                   {"sys/fs/cgroup/memory/memory.limit_in_bytes", "8192\n"}});
  EXPECT_EQ(limits.cores, 3);
  EXPECT_EQ(limits.bytes, 8192);
}

TEST(ControlGroups, WithoutAnyThereIsNoLimit) {
  EXPECT_TRUE(std::isinf(limits_with({}).cores));
  EXPECT_TRUE(std::isinf(limits_with({}).bytes));
}

}  // namespace
}  // namespace manychain::test::cgroups
