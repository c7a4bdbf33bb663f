#include "host/compiler/catalog/library.hpp"

#include "host/compiler/bugs/parser.hpp"

namespace manychain::catalog {
namespace {

constexpr const char* kLibraryText =
#include "host/compiler/catalog/library/ecology.inc"
#include "host/compiler/catalog/library/functionals.inc"
#include "host/compiler/catalog/library/helpers.inc"
#include "host/compiler/catalog/library/reliability.inc"
#include "host/compiler/catalog/library/scalars.inc"
    ;

}  // namespace

const bugs::Definitions& library() {
  static const text::SourcePtr source = text::make_source("<library>", kLibraryText);
  static const bugs::Definitions definitions = bugs::parse_built_in_definitions(*source);
  return definitions;
}

const bugs::Definition* find_definition(const bugs::Definitions* own, std::string_view name) {
  for (const bugs::Definitions* definitions : {own, &library()}) {
    if (definitions == nullptr) continue;
    if (const auto found = definitions->find(name); found != definitions->end()) return &found->second;
  }
  return nullptr;
}

std::vector<std::string_view> defined_names(const bugs::Definitions* own, bool of_distributions) {
  std::vector<std::string_view> names;
  for (const bugs::Definitions* definitions : {own, &library()}) {
    if (definitions == nullptr) continue;
    for (const auto& [name, definition] : *definitions) {
      if (definition.support.has_value() == of_distributions && name.find('(') == std::string_view::npos)
        names.push_back(name);
    }
  }
  return names;
}

}  // namespace manychain::catalog
