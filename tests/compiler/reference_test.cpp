// Keeps the tables of docs/language.md in step with the code, in both directions.
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

#include "host/compiler/catalog/library.hpp"
#include "host/compiler/graph/evaluator.hpp"
#include "host/engine/backend/files.hpp"

namespace manychain::test::reference {
namespace {

using Spellings = std::set<std::string>;
using testing::ContainerEq;

/// The code spans in the first column of the tables under a heading of the second level.
Spellings first_column(const std::string& heading) {
  // A copy lies beside this program, so that the build folder can be moved.
  const std::filesystem::path path = std::filesystem::canonical("/proc/self/exe").replace_filename("language.md");
  std::istringstream page(backend::read_file(path).value());
  Spellings found;
  bool inside = false;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("## ")) inside = line.substr(3) == heading;
    if (!inside || !line.starts_with("| `")) continue;
    std::istringstream cell(line.substr(0, line.find(" | ")));
    for (std::string span; std::getline(cell, span, '`') && std::getline(cell, span, '`');) {
      std::erase(span, '\\');
      found.insert(span);
    }
  }
  return found;
}

/// With "[]" after the name of a scalar distribution's list.
void add_signature(Spellings& spellings, const auto& row, const std::vector<catalog::Takes>& kinds = {}) {
  std::string text(row.name);
  for (std::size_t i = 0; i < row.parameter_names.size(); ++i) {
    text.append(i == 0 ? "(" : ", ").append(row.parameter_names[i]);
    if (!kinds.empty() && kinds[i] == catalog::Takes::kList) text += "[]";
  }
  spellings.insert(text + ")");
  if (!row.alias.empty()) spellings.emplace(row.alias);
}

TEST(ReferenceTest, ListsEveryDistributionWithItsParametersAndAlias) {
  Spellings scalar;
  Spellings observable{"dsum(a, b, ...)", "sum(a, ...)"};
  for (const catalog::Distribution& row : catalog::distributions())
    add_signature(row.observable ? observable : scalar, row, row.parameters);
  Spellings multivariate;
  for (const catalog::Multivariate& row : catalog::multivariates()) add_signature(multivariate, row);
  EXPECT_THAT(first_column("Scalar distributions"), ContainerEq(scalar));
  EXPECT_THAT(first_column("Observable functions"), ContainerEq(observable));
  EXPECT_THAT(first_column("Multivariate distributions"), ContainerEq(multivariate));
}

TEST(ReferenceTest, ListsEveryFunctionAndOperator) {
  Spellings listed;
  for (const char* heading : {"Operators", "Functions", "Observable functions"}) {
    for (const std::string& call : first_column(heading)) listed.insert(call.substr(0, call.find('(')));
  }
  // The parser turns these into `pow`.
  EXPECT_EQ(listed.erase("^") + listed.erase("**"), 2);
  // The page gives these by a rule.
  const auto add_family = [&](const char* heading, const std::vector<std::string>& prefixes) {
    for (const std::string& call : first_column(heading)) {
      if (!call.ends_with(')')) continue;
      const std::string name = call.substr(0, call.find('('));
      for (const std::string& prefix : prefixes) listed.insert(prefix + std::string(catalog::stem_of(name)));
    }
  };
  add_family("Scalar distributions", {"d", "p", "q", "logdensity."});
  add_family("Multivariate distributions", {"logdensity."});
  const std::vector<std::string> names = graph::Evaluator::function_names();
  EXPECT_THAT(listed, ContainerEq(Spellings(names.begin(), names.end())));
}

TEST(ReferenceTest, NamesAllOfTheLibrary) {
  std::string pages;
  for (const char* name : {"language.md", "nimble.md", "winbugs.md"})
    pages += backend::read_file(std::filesystem::canonical("/proc/self/exe").replace_filename(name)).value();
  for (const std::string_view name : catalog::defined_names(nullptr, true)) {
    const std::string span = "`" + std::string(name);
    EXPECT_THAT(pages, testing::AnyOf(testing::HasSubstr(span + "("), testing::HasSubstr(span + "`"))) << name;
  }
}

}  // namespace
}  // namespace manychain::test::reference
