// Draws as ArviZ's InferenceData: a group `posterior` whose variables have the dimensions chain and draw first.
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <mutex>
#include <numeric>

#include "host/io/output/draws.hpp"
#include "host/io/output/names.hpp"
#include "host/system/file.hpp"
#include "host/system/shared_library.hpp"
#include "manychain/errors.hpp"

namespace manychain::output {
namespace {

// From netcdf.h.
constexpr int kNetcdf4 = 0x1000;
constexpr int kGlobal = -1;
constexpr int kInt = 4;
constexpr int kDouble = 6;

system::SharedLibrary open_netcdf() {
  if (const std::optional<std::string> cause = system::why_no_libraries()) {
    throw MachineError(
        fmt::format("NetCDF cannot be written, because {}\nhelp: end the name of the draws in .csv", *cause));
  }
  for (const std::string& name : system::library_files("netcdf", {22, 19, 18})) {
    try {
      return system::SharedLibrary(name, system::SharedLibrary::Unload::kNever);
    } catch (const MachineError&) {
      continue;
    }
  }
  throw MachineError("the NetCDF library is not installed (Debian's libnetcdf-dev and Homebrew's netcdf have it)");
}

class NetcdfWriter {
 public:
  NetcdfWriter(const std::filesystem::path& staged, std::filesystem::path file) : file_(std::move(file)) {
    call("nc_create", staged.string().c_str(), kNetcdf4, &root_);
  }

  void write(const Draws& draws) {
    call("nc_def_grp", root_, "posterior", &group_);
    for (const auto& [key, value] : draws.about)
      call("nc_put_att_text", group_, kGlobal, key.c_str(), value.size(), value.c_str());
    std::vector<std::size_t> numbers(std::max<std::size_t>(draws.selection.chains, draws.selection.draws));
    std::iota(numbers.begin(), numbers.end(), 0);
    const std::vector<int> leading{dimension("chain", std::span(numbers).first(draws.selection.chains)),
                                   dimension("draw", std::span(numbers).first(draws.selection.draws))};
    for (const Family& family : families_of(draws.names)) write_variable(draws, family, leading);
    call("nc_close", root_);
  }

 private:
  template <class... Arguments>
  void call(const char* function, Arguments... arguments) const {
    if (const int status = library_.function<int(Arguments...)>(function)(arguments...); status != 0) {
      throw write_error(file_, library_.function<const char*(int)>("nc_strerror")(status));
    }
  }

  int dimension(const std::string& name, std::span<const std::size_t> labels) {
    int id = 0;
    int variable = 0;
    call("nc_def_dim", group_, name.c_str(), labels.size(), &id);
    call("nc_def_var", group_, name.c_str(), kInt, 1, &id, &variable);
    call("nc_put_var_int", group_, variable, std::vector<int>(labels.begin(), labels.end()).data());
    return id;
  }

  /// Each dimension has the indices that are monitored for its labels. A combination that is not monitored is NaN.
  void write_variable(const Draws& draws, const Family& family, std::vector<int> dimensions) {
    std::vector<std::size_t> counts{1, 1};
    std::vector<std::size_t> cells(family.values.size());
    std::size_t size = 1;
    for (std::size_t axis = 0; axis < family.indices[0].size(); ++axis) {
      std::vector<std::size_t> labels;
      labels.reserve(cells.size());
      for (const std::vector<std::size_t>& index : family.indices) labels.push_back(index[axis]);
      std::ranges::sort(labels);
      labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
      for (std::size_t i = 0; i < cells.size(); ++i)
        cells[i] =
            cells[i] * labels.size() + (std::ranges::lower_bound(labels, family.indices[i][axis]) - labels.begin());
      dimensions.push_back(dimension(fmt::format("{}_dim_{}", family.name, axis), labels));
      counts.push_back(labels.size());
      size *= labels.size();
    }
    const std::string name = family.name == "chain" || family.name == "draw" ? family.name + "_" : family.name;
    int variable = 0;
    call("nc_def_var", group_, name.c_str(), kDouble, static_cast<int>(dimensions.size()), dimensions.data(),
         &variable);

    const auto each = static_cast<std::size_t>(draws.selection.draws);
    const std::size_t batch = std::max<std::size_t>(1, (1 << 18) / size);
    std::vector<std::size_t> starts(counts.size());
    for (starts[0] = 0; starts[0] < static_cast<std::size_t>(draws.selection.chains); ++starts[0]) {
      for (starts[1] = 0; starts[1] < each; starts[1] += batch) {
        counts[1] = std::min(batch, each - starts[1]);
        std::vector<double> block(counts[1] * size, std::numeric_limits<double>::quiet_NaN());
        for (std::size_t draw = 0; draw < counts[1]; ++draw) {
          for (std::size_t i = 0; i < cells.size(); ++i)
            block[draw * size + cells[i]] =
                draws.at(static_cast<std::int64_t>(starts[1] + draw), static_cast<int>(starts[0]), family.values[i]);
        }
        call("nc_put_vara_double", group_, variable, starts.data(), counts.data(), block.data());
      }
    }
  }

  system::SharedLibrary library_ = open_netcdf();
  std::filesystem::path file_;
  int root_ = 0;
  int group_ = 0;
};

}  // namespace

std::optional<std::string> why_no_netcdf() {
  try {
    open_netcdf();
    return std::nullopt;
  } catch (const MachineError& error) {
    return error.what();
  }
}

void write_netcdf(StagedFiles& files, const std::filesystem::path& file, const Draws& draws) {
  static std::mutex library_lock;  // the library is not safe for threads
  const std::scoped_lock lock(library_lock);
  const std::filesystem::path staged = files.stage(file);
  // HDF5 can crash at exit after a failed write, so a full disk is found first.
  writing(file, [&] { system::File::open(staged).reserve(draws.numbers.size_bytes() + (1 << 16)); });
  NetcdfWriter(staged, file).write(draws);
}

}  // namespace manychain::output
