#include "host/system/linux/cgroups.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

namespace manychain::system {
namespace {

namespace fs = std::filesystem;

constexpr double kNoLimit = std::numeric_limits<double>::infinity();

/// Version 2 has one hierarchy, whose list of controllers is empty.
bool lists(const std::string& names, const std::string& controller) {
  return ("," + names + ",").find("," + controller + ",") != std::string::npos;
}

/// From the lines `ID:controllers:path`.
fs::path own_group(const fs::path& root, const std::string& controller) {
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, names, path;
       std::getline(groups, id, ':') && std::getline(groups, names, ':') && std::getline(groups, path);) {
    if (lists(names, controller)) return path;
  }
  return "/";
}

struct Mount {
  std::string group;
  fs::path point;
  std::string type;
  std::string options;
};

/// A line of mountinfo has the mounted group and the mount point as its fourth and fifth words, and ends with the type,
/// the source and the options.
std::vector<Mount> read_mounts(const fs::path& root) {
  constexpr std::size_t kFewestWords = 10;
  std::vector<Mount> mounts;
  std::ifstream lines(root / "proc/self/mountinfo");
  for (std::string line; std::getline(lines, line);) {
    std::istringstream stream(line);
    const std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
    if (words.size() >= kFewestWords) mounts.push_back({words[3], words[4], words.end()[-3], words.back()});
  }
  return mounts;
}

/// The folders of the process's group and of those above it, as far as they are mounted.
std::vector<fs::path> group_folders(const fs::path& root, const std::vector<Mount>& mounts,
                                    const std::string& controller) {
  std::vector<fs::path> folders;
  for (const auto& [group, point, type, options] : mounts) {
    if (controller.empty() ? type != "cgroup2" : type != "cgroup" || !lists(options, controller)) continue;
    folders.push_back(root / point.relative_path());
    for (const fs::path& name : own_group(root, controller).lexically_relative(group)) {
      if (name == "..") break;
      folders.push_back(folders.back() / name);
    }
  }
  return folders;
}

/// Without a limit the file holds -1 or the word "max", which fails to read as a number.
double limit_in(const fs::path& file) {
  double number = 0;
  return std::ifstream(file) >> number && number > 0 ? number : kNoLimit;
}

}  // namespace

GroupLimits read_group_limits(const fs::path& root) {
  const std::vector<Mount> mounts = read_mounts(root);
  GroupLimits limits{kNoLimit, kNoLimit};
  const auto lower = [](double& limit, double to) { limit = to > 0 ? std::min(limit, to) : limit; };
  for (const fs::path& folder : group_folders(root, mounts, "")) {
    double quota = 0;
    if (double period = 0; std::ifstream(folder / "cpu.max") >> quota >> period) lower(limits.cores, quota / period);
    lower(limits.bytes, limit_in(folder / "memory.max"));
  }
  for (const fs::path& folder : group_folders(root, mounts, "cpu"))
    lower(limits.cores, limit_in(folder / "cpu.cfs_quota_us") / limit_in(folder / "cpu.cfs_period_us"));
  for (const fs::path& folder : group_folders(root, mounts, "memory"))
    lower(limits.bytes, limit_in(folder / "memory.limit_in_bytes"));
  return limits;
}

}  // namespace manychain::system
