#include "tests/direct/comparison.hpp"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "tests/direct/states.hpp"

namespace manychain::test {
namespace {

using api::Probe;
using Answers = std::vector<Probe::Answer>;

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
/// The error allowed for each unit of a sum's terms, which is 2e-10. A value that is held as a logarithm near 800 has
/// an error of 2^10 epsilons, and so do the incomplete gamma and beta functions. A difference may lose 10 bits more.
constexpr double kRounding = 0x1p20 * kEpsilon;
/// The same for a few plain operations.
constexpr double kFewRoundings = 0x1p5 * kEpsilon;
/// No chain reaches a state whose probability is this far below an ordinary one's, in logarithms.
constexpr double kNegligible = 600;
constexpr double kMeaningful = 0.1;  // the widest tolerance that counts as a check

Probe::Value for_probe(const Wide& x) { return {x.rounded(), x.rounded_log(), (1 - x).rounded_log()}; }

/// The logarithm of the volume about those unknowns over which the density holds.
double log_volume(const WideState& state, std::span<const Vertex> unknowns) {
  double total = 0;
  for (const Vertex unknown : unknowns) total += local_scale(state, unknown).rounded_log();
  return total;
}

/// Only a sum or a logarithm can be small through cancellation. Any other value must keep its relative accuracy.
bool may_cancel(const graph::Form& form) {
  const catalog::Function* const last = form.terms[form.roots[0]].function;
  const std::vector<std::string_view> names{"+", "-", bugs::Expression::kNegate, "sum", "log", "logit"};
  return last != nullptr && std::ranges::count(names, last->name) > 0;
}

/// A state, and what the oracle says of it.
struct Point {
  Point(const Component& component, const WideState& at, std::span<const Vertex> summed) : state(at) {
    std::vector<Vertex> rest;
    std::ranges::set_difference(component.unknowns, summed, std::back_inserter(rest));
    try {
      joint = state.joint(summed);
      level = joint.log.rounded();
      for (const Vertex node : component.predicted) level += state.density(node).log.rounded();
      if (level > -kInf) level += log_volume(state, rest);
      in_range = state.is_in_range() && kRounding * joint.size < 1;
    } catch (const OutOfReach&) {
      level = kNan;
    }
  }

  WideState state;
  WideDensity joint;
  double level = 0;       // roughly the log probability of its neighbourhood; NaN if the oracle cannot tell
  bool in_range = false;  // whether doubles can hold its parameters, and its terms to within 1
};

/// An update, or HMC as far as it concerns one component.
struct Mover {
  std::string method;
  int update = -1;              // its position among the probe's, unless it is HMC
  std::vector<Vertex> members;  // ascending
  std::vector<int> slots;       // of each, in a density's positions
  std::vector<Vertex> summed;

  [[nodiscard]] bool is_hmc() const { return update < 0; }
  [[nodiscard]] const Probe::Density& at_state(const Probe::Answer& answer) const {
    return is_hmc() ? answer.hmc : answer.conditionals[update].current;
  }
  [[nodiscard]] double log_jacobian(const Probe::Density& density) const {
    double total = 0;
    for (const int slot : slots) total += density.positions.empty() ? 0 : density.positions[slot].log_jacobian;
    return total;
  }
};

std::vector<Mover> movers_of(const Subject& subject, const Probe& probe) {
  const auto own = [&](const std::string& method, int update, const std::vector<int>& members) {
    Mover mover{method, update, {}, {}, {}};
    for (const auto& [unknown, position] : subject.unknowns) {
      const auto found = std::ranges::find(members, position);
      if (found == members.end()) continue;
      mover.members.push_back(unknown);
      mover.slots.push_back(static_cast<int>(found - members.begin()));
    }
    return mover;
  };
  std::vector<Mover> movers{own("HMC", -1, probe.hmc_members())};
  movers[0].summed = own("", -1, probe.hmc_summed()).members;
  for (int i = 0; i < std::ssize(probe.updates()); ++i)
    movers.push_back(own(probe.updates()[i].method, i, probe.updates()[i].members));
  std::erase_if(movers, [](const Mover& mover) { return mover.members.empty(); });
  return movers;
}

/// The comparisons of one component, while all others rest at an ordinary state. Questions are gathered first, so that
/// the device answers them at once.
class Examiner {
 public:
  Examiner(const Subject& subject, const Probe& probe, int seed, Findings& findings)
      : subject_(subject),
        component_(subject.component),
        movers_(movers_of(subject, probe)),
        maker_(component_, fmt::format("{} {} {}", seed, subject.name, name(component_.unknowns[0]))),
        findings_(findings) {
    constexpr int kOrdinaryStates = 3;
    for (int attempt = 0; ordinary_.size() < kOrdinaryStates; ++attempt) {
      if (attempt == 1000) throw std::logic_error(subject.name + " has no ordinary state");
      const Point point(component_, maker_.make(all_at(StateMaker::kOrdinary)), {});
      if (point.level > -kInf) ordinary_.push_back(point);
    }
    const Point& best = *std::ranges::max_element(ordinary_, {}, &Point::level);
    floor_ = best.level - kNegligible;
    resting_ = &best;
  }

  [[nodiscard]] const Point& resting() const { return *resting_; }

  void fill(std::vector<Probe::Value>& values, const WideState& state) const {
    for (const auto& [unknown, position] : subject_.unknowns) values[position] = for_probe(state.value(unknown));
  }

  /// `rest` is the state of the whole model. `hmc_error` is the rounding error of its density there.
  const std::vector<Probe::Question>& prepare(const std::vector<Probe::Value>& rest, double hmc_error) {
    rest_ = rest;
    hmc_error_ = hmc_error;
    for (const Point& point : ordinary_) examine(point);
    // One unknown at each of its extremes; all at the same; and then one more beside those that can be reached.
    const std::size_t size = component_.unknowns.size();
    std::vector<StateMaker::Choices> reached{all_at(StateMaker::kOrdinary)};
    const auto visit = [&](const StateMaker::Choices& choices) {
      const Point point = possible_point(choices);
      examine(point);
      if (is_reached(point)) reached.push_back(choices);
    };
    int most = 0;
    for (std::size_t i = 0; i < size; ++i) {
      StateMaker::Choices choices = reached[0];
      const int count = maker_.count_extremes(resting_->state.law(component_.unknowns[i]));
      for (choices[i] = 0; choices[i] < count; ++choices[i]) visit(choices);
      most = std::max(most, count);
    }
    for (int extreme = 0; extreme < most && size > 1; ++extreme) visit(all_at(extreme));
    for (std::size_t turn = 0; turn < 10 * (size - 1); ++turn) {
      StateMaker::Choices choices = reached[maker_.pick(reached.size())];
      const int unknown = maker_.pick(size);
      choices[unknown] = maker_.pick(1000);
      visit(choices);
    }
    return questions_;
  }

  void judge(const Answers& answers) {
    for (const auto& check : checks_) check(answers);
    for (const auto& [what, failure] : failures_) {
      findings_.failures.push_back(fmt::format("{}: {}: {} ({} of {} failed; log probability {:.3g})", label(), what,
                                               failure.message, failure.count, counts_[what],
                                               failure.level - resting_->level));
    }
    if (!is_checked_ && failures_.empty())
      findings_.failures.push_back(label() + ": nothing was checked of " + listed(component_.unknowns));
    checks_ = {};
    questions_ = {};
  }

 private:
  struct Failure {
    int count = 0;
    double level = -kInf;
    std::string message;
  };

  struct Outcome {
    double found = 0;
    double truth = 0;
    double tolerance = 0;
  };

  [[nodiscard]] std::string name(Vertex node) const { return component_.graph->name(node); }
  /// The bounds tell the components of a case apart.
  [[nodiscard]] std::string label() const {
    for (const Vertex node : component_.factors) {
      const WideLaw& law = resting_->state.law(node);
      if (component_.graph->form(node).is_truncated())
        return fmt::format("{} T({}, {})", subject_.name, describe(law.from), describe(law.to));
    }
    return subject_.name;
  }
  [[nodiscard]] StateMaker::Choices all_at(int choice) const {
    return StateMaker::Choices(component_.unknowns.size(), choice);
  }
  [[nodiscard]] bool is_reached(const Point& point) const { return point.level >= floor_ && point.in_range; }

  [[nodiscard]] std::string listed(std::span<const Vertex> nodes, const WideState* state = nullptr) const {
    std::string text;
    for (const Vertex node : nodes)
      text += (text.empty() ? "" : ", ") + name(node) + (state != nullptr ? " = " + describe(state->value(node)) : "");
    return text;
  }

  /// The ordinary values among them may have to fit the data.
  Point possible_point(const StateMaker::Choices& choices) {
    for (int attempt = 1;; ++attempt) {
      Point point(component_, maker_.make(choices), {});
      if (point.level != -kInf || attempt == 4) return point;
    }
  }

  /// Returns the position of the answer.
  std::size_t ask(const WideState& state, const WideState* candidates = nullptr) {
    Probe::Question& question = questions_.emplace_back(Probe::Question{rest_, {}});
    fill(question.state, state);
    question.candidates = question.state;
    if (candidates != nullptr) fill(question.candidates, *candidates);
    return questions_.size() - 1;
  }

  void record(const std::string& check, const std::string& nodes, const Outcome& outcome, double level,
              const std::function<std::string()>& where, bool excused = false) {
    const std::string what = check + " of " + nodes;
    ++counts_[what];
    // Where the data fix a node, all that there is to check is that its other values are impossible.
    if (outcome.truth == -kInf || (!excused && outcome.tolerance < kMeaningful)) {
      ++findings_.made[check];
      is_checked_ = true;
    }
    if (excused || std::abs(outcome.found - outcome.truth) <= outcome.tolerance) return;
    Failure& failure = failures_[what];
    if (++failure.count > 1 && level <= failure.level) return;
    failure.level = level;
    failure.message = fmt::format("{} it is {:.12g}, but should be {:.12g} within {:.1g}", where(), outcome.found,
                                  outcome.truth, outcome.tolerance);
  }

  void examine(const Point& point) {
    if (std::isnan(point.level)) return;
    const std::size_t here = ask(point.state);
    if (is_reached(point)) check_monitors(point, here);
    std::map<Vertex, std::pair<WideState, std::size_t>> neighbours;
    for (const Mover& mover : movers_) {
      const Point at = mover.summed.empty() ? point : Point(component_, point.state, mover.summed);
      const Point ordinary(component_, maker_.with_ordinary(at.state, mover.members), mover.summed);
      if (is_reached(ordinary)) check_move(mover, ordinary, at);
      if (!is_reached(at)) continue;
      if (!mover.is_hmc() || !is_reached(ordinary)) check_move(mover, at, ordinary);
      for (std::size_t i = 0; i < mover.members.size(); ++i) {
        const Vertex member = mover.members[i];
        if (at.state.law(member).is_discrete()) continue;
        if (!neighbours.contains(member)) {
          const WideState near = nudged(point.state, member);
          neighbours.emplace(member, std::pair(near, ask(near)));
        }
        const auto& [near, there] = neighbours.at(member);
        check_jacobian(mover, i, at, near, {here, there});
        if (mover.is_hmc()) check_gradient(mover, i, at, Point(component_, near, mover.summed), {here, there});
      }
    }
  }

  /// The log ratio of the densities, with the Jacobians that the probe claims taken off.
  void check_move(const Mover& mover, const Point& from, const Point& to) {
    if (std::isnan(to.level) || (mover.is_hmc() && !std::isfinite(hmc_error_))) return;
    const double truth = (to.joint.log - from.joint.log).rounded();
    const double growth = log_volume(to.state, mover.members) - log_volume(from.state, mover.members);
    const double level = truth == -kInf ? truth : from.level + truth + growth;
    const bool negligible = level < floor_;
    if (!negligible && !to.in_range) return;
    const std::size_t first = ask(from.state, &to.state);
    const std::size_t second = mover.is_hmc() ? ask(to.state) : first;
    checks_.emplace_back([=, this, &mover](const Answers& answers) {
      const Probe::Density& before = mover.at_state(answers[first]);
      const Probe::Density& after =
          mover.is_hmc() ? answers[second].hmc : answers[first].conditionals[mover.update].candidate;
      const double rise = after.log_density - before.log_density;
      const double jacobians = mover.log_jacobian(after) - mover.log_jacobian(before);
      const double size = 1 + from.joint.size + to.joint.size + std::abs(growth);
      double tolerance = kRounding * size + (mover.is_hmc() ? hmc_error_ : 0);
      if (negligible) tolerance = std::min(tolerance, 1.0);
      const double found_level = from.level + rise + (after.positions.empty() ? growth : 0);
      record(
          mover.method + " log ratio", listed(mover.members), {rise - jacobians, truth, tolerance},
          std::min(from.level, level),
          [&] {
            return fmt::format("from {} to {}", listed(component_.unknowns, &from.state),
                               listed(mover.members, &to.state));
          },
          negligible && std::isfinite(before.log_density) && !(found_level >= floor_));
    });
  }

  /// By the mean value theorem, the quotient of the two steps lies between the slopes at their ends. Where the
  /// slope turns, it misses by the square of the nudge, which is far less than the rounding.
  void check_jacobian(const Mover& mover, std::size_t i, const Point& at, const WideState& near,
                      std::pair<std::size_t, std::size_t> asked) {
    const Vertex member = mover.members[i];
    const Wide step = near.value(member) - at.state.value(member);
    if (step == 0) return;
    checks_.emplace_back([=, this, &mover](const Answers& answers) {
      if (mover.at_state(answers[asked.first]).positions.empty()) return;
      const Probe::Position a = mover.at_state(answers[asked.first]).positions[mover.slots[i]];
      const Probe::Position b = mover.at_state(answers[asked.second]).positions[mover.slots[i]];
      const double truth = abs(step).rounded_log() - std::log(std::abs(b.coordinate - a.coordinate));
      const double tolerance = std::abs(b.log_jacobian - a.log_jacobian) / 2 + kRounding / kNudge;
      record(mover.method + " log Jacobian", name(member), {(a.log_jacobian + b.log_jacobian) / 2, truth, tolerance},
             at.level, [&] { return "at " + listed(component_.unknowns, &at.state); });
    });
  }

  /// Likewise, the true rise of the coordinates' log density lies between those that the two gradients predict. All are
  /// divided by the nudge.
  void check_gradient(const Mover& mover, std::size_t i, const Point& at, const Point& near,
                      std::pair<std::size_t, std::size_t> asked) {
    if (!is_reached(near)) return;
    const double rise = (near.joint.log - at.joint.log).rounded();
    checks_.emplace_back([=, this, &mover](const Answers& answers) {
      const Probe::Answer& a = answers[asked.first];
      const Probe::Answer& b = answers[asked.second];
      Outcome outcome{0, rise, kRounding * (1 + at.joint.size)};
      for (const int slot : mover.slots) {
        const Probe::Position& from = a.hmc.positions[slot];
        const Probe::Position& to = b.hmc.positions[slot];
        const double step = to.coordinate - from.coordinate;
        if (step == 0 && slot != mover.slots[i]) continue;
        // A child that lies at a bound which has moved may have taken a long step.
        if (slot != mover.slots[i] && std::abs(to.log_jacobian - from.log_jacobian) > 0x1p-8) return;
        outcome.found += step * (a.gradient[slot] + b.gradient[slot]) / 2;
        outcome.truth += to.log_jacobian - from.log_jacobian;
        outcome.tolerance +=
            std::abs(step * (a.gradient[slot] - b.gradient[slot])) / 2 +
            kFewRoundings * (std::abs(a.gradient[slot] * from.coordinate) + std::abs(from.log_jacobian));
      }
      record("HMC slope", name(mover.members[i]),
             {outcome.found / kNudge, outcome.truth / kNudge, outcome.tolerance / kNudge}, at.level,
             [&] { return "at " + listed(component_.unknowns, &at.state); });
    });
  }

  void check_monitors(const Point& at, std::size_t asked) {
    for (const auto& monitor : subject_.monitors) {
      const double truth = at.state.value(monitor.first).rounded();
      if (!(std::abs(truth) < 1e300)) continue;
      const bool cancels = may_cancel(component_.graph->form(monitor.first));
      const double tolerance = kRounding * (std::abs(truth) + (cancels ? 1 : 0)) + 1e-300;
      checks_.emplace_back([=, this](const Answers& answers) {
        record("monitor", name(monitor.first), {answers[asked].monitors[monitor.second], truth, tolerance}, at.level,
               [&] { return "at " + listed(component_.unknowns, &at.state); });
      });
    }
  }

  const Subject& subject_;
  const Component& component_;
  std::vector<Mover> movers_;
  StateMaker maker_;
  Findings& findings_;
  std::vector<Point> ordinary_;
  const Point* resting_ = nullptr;
  double floor_ = 0;  // the level below which a state is negligible
  std::vector<Probe::Value> rest_;
  double hmc_error_ = 0;
  bool is_checked_ = false;
  std::vector<Probe::Question> questions_;
  std::vector<std::function<void(const Answers&)>> checks_;
  std::map<std::string, Failure> failures_;  // by check and nodes
  std::map<std::string, int> counts_;
};

}  // namespace

Findings compare_with_oracle(const JoinedModel& model, int seed, const std::function<void(Probe::Answer&)>& tamper) {
  const Probe& probe = *model.probe;
  Findings findings{model.omissions, {}};
  std::deque<Examiner> examiners;
  std::vector<Probe::Value> rest(probe.unknowns().size());
  double hmc_error = 0;  // the terms of the other components cancel, but are summed in doubles
  for (const Subject& subject : model.subjects) {
    const Examiner& examiner = examiners.emplace_back(subject, probe, seed, findings);
    examiner.fill(rest, examiner.resting().state);
    hmc_error += kFewRoundings * examiner.resting().joint.size;
  }
  const double at_rest = probe.ask(std::vector{Probe::Question{rest, rest}})[0].hmc.log_density;
  if (!std::isfinite(at_rest)) {
    findings.failures.push_back(
        fmt::format("the HMC log density of all cases is {} at an ordinary state, which hides its ratios", at_rest));
    hmc_error = kInf;
  }
  for (Examiner& examiner : examiners) {
    Answers answers = probe.ask(examiner.prepare(rest, hmc_error));
    if (tamper) std::ranges::for_each(answers, tamper);
    examiner.judge(answers);
  }
  return findings;
}

}  // namespace manychain::test
