#include "tests/direct/joined.hpp"

#include <fmt/format.h>

#include <cctype>

#include "manychain/errors.hpp"

namespace manychain::test {
namespace {

/// Puts the prefix before each variable in a model, its data or a list of monitors.
std::string prefixed(const std::string& prefix, const std::string& text) {
  const auto in_word = [&](std::size_t i) { return std::isalnum(text[i]) != 0 || text[i] == '.' || text[i] == '_'; };
  std::string result;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    end = begin + 1;
    while (in_word(begin) && in_word(end)) ++end;
    const std::string word = text.substr(begin, end - begin);
    const bool is_keyword = word == "for" || word == "in" || word == "NA" || word == "Inf";
    result += std::isalpha(word[0]) != 0 && text[end] != '(' && !is_keyword ? prefix + word : word;
  }
  return result;
}

api::Problem read_case(const DirectCase& given, const std::string& relations) {
  api::Sources sources{text::make_source("model.bug", "model {\n" + relations + "\n}")};
  if (!given.data.empty()) sources.data = {text::make_source("data.R", given.data)};
  sources.monitors = {given.monitors.empty() ? "deviance" : given.monitors};  // in place of the default ones
  return api::read_problem(sources);
}

}  // namespace

JoinedModel::JoinedModel(const std::vector<DirectCase>& cases, const RunOptions& options,
                         const std::shared_ptr<backend::Device>& device) {
  DirectCase all{"", "", "", "deviance"};
  std::vector<std::string> names;
  const auto prefix = [](std::size_t i) { return fmt::format("case{}_", i); };
  for (const DirectCase& given : cases) {
    try {
      api::Problem own = read_case(given, given.text);
      references.push_back(given.reference.empty() ? std::move(own) : read_case(given, given.reference));
    } catch (const InputError& error) {
      omissions.push_back(fmt::format("{}: refused: {}", given.name, error.what()));
      continue;
    }
    all.text += prefixed(prefix(names.size()), given.text) + "\n";
    all.data += prefixed(prefix(names.size()), given.data) + "\n";
    if (!given.monitors.empty()) all.monitors += "," + prefixed(prefix(names.size()), given.monitors);
    names.push_back(given.name);
  }
  probe = std::make_unique<api::Probe>(read_case(all, all.text), options, device);

  for (std::size_t i = 0; i < names.size(); ++i) {
    const graph::Graph& graph = references[i].graph;
    for (const Component& component : components_of(graph)) {
      Subject subject{names[i], component, {}, {}};
      const std::size_t before = omissions.size();
      const auto position = [&](const std::vector<std::string>& known, const std::string& name) {
        if (std::ranges::count(known, prefix(i) + name) != 1)
          omissions.push_back(fmt::format("{}: {} is not in use, or its name is taken twice", names[i], name));
        return static_cast<int>(std::ranges::find(known, prefix(i) + name) - known.begin());
      };
      for (const Vertex unknown : component.unknowns)
        subject.unknowns[unknown] = position(probe->unknowns(), graph.name(unknown));
      for (const graph::Monitor& monitor : references[i].monitors) {
        if (std::ranges::count(component.nodes, monitor.vertex) > 0)
          subject.monitors[monitor.vertex] = position(probe->monitors(), monitor.name);
      }
      if (omissions.size() == before) subjects.push_back(std::move(subject));
    }
  }
}

}  // namespace manychain::test
