// The public Simulator, and the files that it writes.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/api/study/design.hpp"
#include "host/io/output/staged.hpp"

namespace manychain {
namespace {

/// Outer index first, with the digits that give the same doubles back.
void write_nested(std::ostream& out, const Array& array, std::size_t axis, std::size_t offset, std::size_t stride) {
  const std::size_t rank = array.extents.empty() ? (array.values.size() == 1 ? 0 : 1) : array.extents.size();
  if (axis == rank) {
    const double x = array.values[offset];
    out << (std::isnan(x) ? "null" : std::isinf(x) ? (x > 0 ? R"("Inf")" : R"("-Inf")") : fmt::to_string(x));
    return;
  }
  const std::size_t count = array.extents.empty() ? array.values.size() : array.extents[axis];
  out << '[';
  for (std::size_t i = 0; i < count; ++i) {
    if (i > 0) out << ',';
    write_nested(out, array, axis + 1, offset + i * stride, stride * count);
  }
  out << ']';
}

/// The model's names need no escapes.
void write_json(std::ostream& out, const Arrays& arrays) {
  const char* separator = "{\n";
  for (const auto& [name, array] : arrays) {
    out << std::exchange(separator, ",\n") << "  \"" << name << "\": ";
    write_nested(out, array, 0, 0, 1);
  }
  out << "\n}\n";
}

/// Files of an earlier simulation would be taken for a part of this one.
void make_empty_folder(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  try {
    fs::create_directories(folder);
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      if (entry.path().filename().native().starts_with('.')) continue;
      text::fail(fmt::format("the folder {} is not empty", folder.string()), {.help = "name a new one"});
    }
  } catch (const fs::filesystem_error& error) {
    text::fail(fmt::format("cannot write to the folder {}: {}", folder.string(), error.code().message()));
  }
}

}  // namespace

Simulator::Simulator(std::shared_ptr<const Loaded> loaded) : loaded_(std::move(loaded)) {}

Simulator Simulator::load(const ModelFiles& files, const Simulation& simulation) {
  return Simulator(std::make_shared<const Loaded>(files, simulation));
}

const std::vector<std::string>& Simulator::warnings() const { return loaded_->warnings(); }
const std::vector<std::string>& Simulator::names() const { return loaded_->names(); }

std::vector<std::string> Simulator::responses() const {
  std::vector<std::string> result(loaded_->responses().size());
  std::ranges::transform(loaded_->responses(), result.begin(), &study::Response::name);
  return result;
}

SimulatedSet Simulator::draw(std::size_t number, std::uint64_t seed) const {
  if (number < 1 || number > kMostSets)
    text::fail(fmt::format("sets are numbered from 1 to {}, so there is no set {}", kMostSets, number));
  SimulatedSet set = loaded_->draw(number, seed);
  set.data.insert(loaded_->shared().arrays.begin(), loaded_->shared().arrays.end());
  return set;
}

void Simulator::write(const std::filesystem::path& folder, std::size_t sets, std::uint64_t seed) const {
  loaded_->require_drawable(sets, seed);
  make_empty_folder(folder);
  output::require_writable(folder / "truth.csv");
  const std::size_t digits = std::max<std::size_t>(4, fmt::formatted_size("{}", sets));
  output::StagedFiles last;
  last.write(folder / "truth.csv", [&](std::ostream& table) {
    table << "data";
    for (const std::string& name : names()) table << ",\"" << name << '"';
    for (std::size_t number = 1; number <= sets; ++number) {
      const SimulatedSet set = draw(number, seed);
      const std::string file = fmt::format("data-{:0{}}.json", number, digits);
      output::StagedFiles own;
      own.write(folder / file, [&](std::ostream& out) { write_json(out, set.data); });
      own.commit();
      table << '\n' << file;
      for (const double x : set.truth) table << ',' << (std::isnan(x) ? "NA" : fmt::to_string(x));
    }
    table << '\n';
  });
  last.commit();
}

}  // namespace manychain
