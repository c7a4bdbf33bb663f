#include "host/compiler/graph/frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "host/compiler/graph/named_law.hpp"
#include "host/text/lexer.hpp"
#include "manychain/errors.hpp"

namespace manychain::graph {
namespace {

/// A value is written out wherever it is used, which is quicker than storing it, unless it has more terms than this.
constexpr int kMostRepeatedTerms = 32;

constexpr std::size_t kMostSteps = 20'000'000;
constexpr std::size_t kStepsOfCall = 40;

/// For memoising a call. It is empty if that is not worth it, or if an argument is a pending call.
std::vector<std::uint64_t> key_of(const Arguments& arguments) {
  constexpr std::size_t kLongestKey = 512;
  std::vector<std::uint64_t> key;
  if (std::ranges::all_of(arguments, [](const Shaped& array) { return array.elements.size() <= 1; })) return {};
  for (const Shaped& array : arguments) {
    if (key.size() + 2 * array.elements.size() > kLongestKey) return {};
    key.push_back(array.extents.size());
    key.insert(key.end(), array.extents.begin(), array.extents.end());
    for (const Scalar& x : array.elements) {
      if (x.kind == Term::Kind::kCall) return {};
      key.insert(key.end(),
                 {static_cast<std::uint64_t>(x.is_known() ? kNone : x.id), std::bit_cast<std::uint64_t>(x.number)});
    }
  }
  return key;
}

/// Of element `offset` of an array with the extents `own`, whose position in dimension d is there `moved(d, position)`.
template <class Move>
std::size_t offset_in(const data::Extents& extents, std::size_t offset, const data::Extents& own, const Move& moved) {
  std::size_t result = 0;
  std::size_t stride = 1;
  for (std::size_t d = 0; d < extents.size(); ++d) {
    result += moved(d, offset % own[d]) * stride;
    offset /= own[d];
    stride *= extents[d];
  }
  return result;
}

}  // namespace

Arguments evaluate_arguments(Evaluator& evaluator, std::span<const Expression> written) {
  Arguments arguments;
  for (const Expression& each : written)
    arguments.push_back(each.is_empty() ? Shaped{{}, {}} : evaluator.evaluate(each));
  return arguments;
}

Frame::Frame(const Evaluator& caller, const bugs::Definitions* definitions)
    : work_(caller.workspace()),
      origin_{caller.origin().relation, caller.origin().loops, caller.origin().recursive},
      definitions_(definitions) {}

bool Frame::has(std::string_view name) const { return std::ranges::count(locals_, name, &Local::name) > 0; }

Frame::Local& Frame::local(std::string_view name) {
  const auto found = std::ranges::find(locals_, name, &Local::name);
  return found != locals_.end() ? *found : locals_.emplace_back(Local{name});
}

int Frame::find(const Expression& variable) {
  const auto found = std::ranges::find(locals_, variable.name, &Local::name);
  if (found != locals_.end()) return static_cast<int>(found - locals_.begin());
  std::vector<std::string_view> names;
  for (const Local& known : locals_) names.push_back(known.name);
  const std::string guess = text::did_you_mean(variable.name, names);
  text::fail(variable.span, fmt::format("`{}` is no parameter, and has not been given a value above", variable.name),
             {.help = guess.empty() ? "a definition sees nothing of the model, so pass it as an argument" : guess});
}

text::Advice Frame::advice_on_missing(int /*variable*/) {
  return {.help = "the statements of a definition run in order, so give it a value first"};
}

/// In a loop all is stored, so that every pass has the same form.
Scalar Frame::settled(Scalar value) {
  if (value.is_known()) value.id = kNone;
  const bool is_stored =
      value.kind == Term::Kind::kCall && (loops_ > 0 || work_.forms.terms(value) > kMostRepeatedTerms);
  return is_stored ? work_.forms.store(value, origin_) : value;
}

void Frame::set(std::string_view name, Shaped value) {
  Local& array = local(name);
  array.extents = std::move(value.extents);
  array.elements.clear();
  for (const Scalar& element : value.elements) array.elements.emplace_back(settled(element));
}

Shaped Frame::get(std::string_view name) {
  const Local& array = local(name);
  Shaped result{array.extents, {}};
  for (const std::optional<Scalar>& element : array.elements) result.elements.push_back(element.value_or(Scalar{}));
  return result;
}

void Frame::pass(const bugs::Definition& definition, Arguments arguments, const text::Span& call) {
  const std::span parameters = std::span(definition.parameters).last(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto& [name, rank, otherwise] = parameters[i];
    Shaped value = arguments[i].extents.empty() ? evaluator().evaluate(otherwise) : std::move(arguments[i]);
    if (rank > 0 || definition.support) {
      if (std::ssize(value.extents) != rank) value.extents = dropped(value.extents);
      if (rank == 0 ? value.elements.size() != 1 : std::ssize(value.extents) > rank) {
        text::fail(call, fmt::format("`{}` of `{}` must be {}, but is {}", name, definition.name,
                                     rank == 0 ? "a scalar" : "of " + text::counted(rank, "index", "indices"),
                                     data::describe(value.extents)));
      }
      value.extents.resize(std::max(rank, 1), 1);
    }
    set(name, std::move(value));
  }
}

Shaped Frame::run(const bugs::Definition& definition, bool may_draw) {
  may_draw_ = may_draw;
  std::optional<Shaped> result = run(definition.body);
  if (!result) {
    text::fail(definition.span, fmt::format("`{}` ends without a result", definition.name),
               {.help = "end it with `return(...)`"});
  }
  return std::move(*result);
}

void Frame::spend(const text::Span& span, std::size_t steps) {
  work_.steps += steps;
  if (work_.steps > kMostSteps)
    text::fail(span, fmt::format("one call takes more than {} steps", kMostSteps),
               {.note = fmt::format("each value is a step, and each call inside it is {}", kStepsOfCall)});
}

std::optional<Shaped> Frame::run(const std::vector<bugs::Statement>& block) {
  std::optional<Shaped> result;
  bool holds = false;
  ++work_.depth;
  for (auto statement = block.begin(); statement != block.end() && !result; ++statement) {
    const auto& [relation, loop] = *statement;
    if (loop && loop->is_conditional()) {
      // The first body may have changed what the condition reads.
      holds = loop->range.calls(bugs::Loop::kOtherwise) ? !holds : evaluator().holds(loop->range);
      if (holds) result = run(loop->body);
    } else if (loop) {
      result = run(*loop);
    }
    if (!relation) continue;
    spend(relation->span, 1);
    if (relation->target.name == bugs::Definition::kResult) {
      result = evaluator().evaluate(relation->value);
    } else {
      assign(*relation);
    }
  }
  --work_.depth;
  return result;
}

std::optional<Shaped> Frame::run(const bugs::Loop& loop) {
  const std::vector<int> values = evaluator().whole_numbers(loop.range, "a loop's range");
  spend(loop.range.span, values.size());
  std::optional<Shaped> result;
  ++loops_;
  for (auto value = values.begin(); value != values.end() && !result; ++value) {
    set(loop.counter, as_array(Scalar::constant(*value)));
    result = run(loop.body);
  }
  --loops_;
  return result;
}

/// An array grows to the largest indices that it is given values at.
void Frame::widen(Local& array, const Expression& target, const Grid& grid) {
  data::Extents extents = array.extents;
  for (std::size_t d = 0; d < extents.size(); ++d) {
    for (const int index : grid[d]) extents[d] = std::max(extents[d], index);
  }
  evaluator().check_size(target, static_cast<double>(data::element_count(extents)));
  if (!std::equal(extents.begin(), extents.end() - 1, array.extents.begin())) {
    spend(target.span, data::element_count(extents));
    const auto old = std::exchange(array.elements, {});
    array.elements.resize(data::element_count(extents));
    for (std::size_t from = 0; from < old.size(); ++from)
      array.elements[offset_in(extents, from, array.extents, [](std::size_t, std::size_t at) { return at; })] =
          old[from];
  }
  array.elements.resize(data::element_count(extents));
  array.extents = std::move(extents);
}

Frame::Grid Frame::grid_of(const Local& array, const Expression& target) {
  if (array.extents.size() != target.arguments.size()) {
    text::fail(target.span, fmt::format("`{}` is {}, so it takes {}", target.name, data::describe(array.extents),
                                        text::counted(array.extents.size(), "index", "indices")));
  }
  Grid grid;
  for (const Expression& index : target.arguments) {
    std::vector<int> indices(index.is_empty() ? array.extents[grid.size()] : 0);
    std::iota(indices.begin(), indices.end(), 1);
    if (!index.is_empty()) indices = evaluator().whole_numbers(index, "an index on the left");
    if (indices.empty() || std::ranges::min(indices) < 1)
      text::fail(index.span, fmt::format("this index of `{}` must have values, from 1 up", target.name));
    grid.push_back(std::move(indices));
  }
  return grid;
}

void Frame::assign(const bugs::Relation& relation) {
  const Expression& target = relation.target;
  Evaluator own = evaluator();
  if (relation.stochastic && !may_draw_) {
    text::fail(relation.span, "only the function rfoo of a distribution dfoo can draw with `~`, and only as that",
               {.help = "give the node its distribution in the model"});
  }
  if (target.arguments.empty()) {
    Shaped value = relation.stochastic ? draw_anew(own, relation, {1}) : own.evaluate(relation.value);
    spend(relation.span, value.elements.size());
    return set(target.name, std::move(value));
  }
  Local& array = local(target.name);
  if (array.elements.empty()) array.extents.assign(target.arguments.size(), 0);
  const Grid grid = grid_of(array, target);
  data::Extents shape;
  for (const std::vector<int>& indices : grid) shape.push_back(static_cast<int>(indices.size()));
  const Shaped value = relation.stochastic ? draw_anew(own, relation, dropped(shape)) : own.evaluate(relation.value);
  if (value.elements.size() != 1 && dropped(shape) != dropped(value.extents)) {
    text::fail(relation.span, fmt::format("`{}` is {}, but its value is {}", target.span.text(),
                                          data::describe(dropped(shape)), data::describe(dropped(value.extents))));
  }
  spend(relation.span, data::element_count(shape));
  widen(array, target, grid);
  for (std::size_t i = 0; i < data::element_count(shape); ++i) {
    const std::size_t offset =
        offset_in(array.extents, i, shape, [&](std::size_t d, std::size_t at) { return grid[d][at] - 1; });
    array.elements[offset] = settled(value.elements[value.elements.size() == 1 ? 0 : i]);
  }
}

void in_frame(Evaluator& caller, const bugs::Definition& definition, const text::Span& call,
              const std::function<void(Frame&)>& body) {
  Workspace& work = caller.workspace();
  const bugs::Definition* const outer = work.running;
  if (outer == nullptr) work.depth_at_call = work.depth;
  work.steps = outer == nullptr ? 0 : work.steps + kStepsOfCall;
  if (work.depth - work.depth_at_call > text::kMaxNesting)
    text::fail(call,
               fmt::format("calls of `{}` and others nest more than {} deep", definition.name, text::kMaxNesting));
  Frame frame(caller, definition.is_built_in ? nullptr : caller.scope().definitions());
  work.running = &definition;
  try {
    body(frame);
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    // The library's text is of no use to whoever made the call.
    if (message.starts_with("<library>") && (outer == nullptr || !outer->is_built_in)) {
      constexpr std::string_view kSeverity = "error: ";
      const std::string_view heading = message.substr(0, message.find('\n'));
      text::fail(
          call, fmt::format("the arguments do not fit: {}", heading.substr(heading.find(kSeverity) + kSeverity.size())),
          {.note = caller.counters().note(),
           .help =
               definition.name.ends_with(')') ? "" : "it is " + definition.signature(definition.support.has_value())});
    }
    if (outer != nullptr || definition.is_built_in) throw;
    const std::string counters = caller.counters().note();
    throw InputError(fmt::format("{}\nnote: `{}` is called at {}{}{}", message, definition.name, call.place(),
                                 counters.empty() ? "" : "; ", counters));
  }
  work.running = outer;
}

Shaped run_definition(Evaluator& caller, const bugs::Definition& definition, const text::Span& call,
                      Arguments arguments, bool may_draw) {
  // Animals with the same history share one sum over their states.
  Workspace& work = caller.workspace();
  std::pair key{&definition, may_draw ? std::vector<std::uint64_t>{} : key_of(arguments)};
  if (const auto known = work.results.find(key); known != work.results.end()) return known->second;
  Shaped result;
  in_frame(caller, definition, call, [&](Frame& frame) {
    frame.pass(definition, std::move(arguments), call);
    result = frame.run(definition, may_draw);
    if (definition.support && result.elements.size() != 1)
      text::fail(definition.span,
                 fmt::format("a log density must be a scalar, but is {}", data::describe(result.extents)));
    if (definition.support && !definition.is_scalar() && !key.second.empty())
      result.elements[0] = work.forms.store(result.elements[0], frame.evaluator().origin());
  });
  if (!key.second.empty() && std::ranges::count(result.elements, Term::Kind::kCall, &Scalar::kind) == 0)
    work.results.emplace(std::move(key), result);
  return result;
}

Shaped call_with(Evaluator& caller, std::string_view function, const text::Span& call, Arguments arguments) {
  Frame frame(caller, caller.scope().definitions());
  std::vector<std::string> names(arguments.size());
  Expression made = bugs::make_call(call, function);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    names[i] = std::to_string(i);
    const bool is_left_out = arguments[i].extents.empty();
    made.arguments.push_back(
        bugs::make_node(is_left_out ? Expression::Kind::kEmpty : Expression::Kind::kVariable, call, names[i]));
    frame.set(names[i], std::move(arguments[i]));
  }
  return frame.evaluator().evaluate(made);
}

}  // namespace manychain::graph
