#include "host/api/identity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "host/engine/backend/digest.hpp"
#include "host/text/lexer.hpp"
#include "manychain/detail/words.hpp"

namespace manychain::api {

std::string digest_of_model(const text::Source& source) {
  backend::Digest sum;
  for (text::Lexer lexer(source); lexer.peek().kind != text::TokenKind::kEnd;) {
    sum.add(lexer.take().text());
    sum.add(" ");
  }
  return sum.finish();
}

std::string digest_of_arrays(const data::Arrays& arrays) {
  backend::Digest sum;
  for (const auto& [name, array] : arrays) {
    if (!array.numeric) continue;
    sum.add(fmt::format("{} {} ", name, fmt::join(array.extents, " ")));
    std::array<double, 1024> part{};
    for (std::span rest = array.values; !rest.empty();) {
      const std::span values = rest.first(std::min(rest.size(), part.size()));
      std::ranges::replace_copy_if(
          values, part.begin(), [](double x) { return std::isnan(x); }, data::kMissing);
      sum.add(backend::bytes_of<double>(std::span(part).first(values.size())));
      rest = rest.subspan(values.size());
    }
  }
  return sum.finish();
}

checkpoint::Identity identity_of(const Problem& problem, const std::vector<graph::Monitor>& monitors,
                                 const RunOptions& options, const Output& output) {
  checkpoint::Identity identity{
      digest_of_model(*problem.graph.program->source), problem.data_digest, problem.inits_digest, {}, {}};
  for (const graph::Monitor& monitor : problem.watched_with(monitors)) identity.watched.push_back(monitor.name);
  auto& flags = identity.flags;
  flags["--seed"] = fmt::to_string(options.seed);
  flags["--method"] = detail::word_for(options.method);
  flags["--sampler"] = detail::word_for(options.sampler);
  flags["--scan"] = detail::word_for(options.scan);
  if (const Dialect dialect = problem.graph.program->dialect;
      dialect == Dialect::kWinbugs || dialect == Dialect::kNimble)
    flags["--dialect"] = detail::word_for(dialect);
  if (!options.sum_out) flags["--no-sum-out"] = "";
  if (options.warmup) flags["--warmup"] = fmt::to_string(*options.warmup);
  if (options.is_scripted) flags["RunOptions::is_scripted"] = "";
  if (options.keep > 0) flags["RunOptions::keep"] = fmt::to_string(options.keep);
  if (problem.predict != Predict::kNone) flags["--predict"] = detail::word_for(problem.predict);
  if (!problem.extras.likelihoods.empty()) flags["--criteria"] = "";
  if (saves_draws(output)) flags["--output or --coda"] = "";
  if (output.thin) flags["--thin"] = fmt::to_string(*output.thin);
  if (output.chains) flags["--keep-chains"] = fmt::to_string(*output.chains);
  return identity;
}

}  // namespace manychain::api
