#include "host/engine/codegen/stages.hpp"

#include <algorithm>
#include <map>

namespace manychain::codegen {
namespace {

using ir::Step;
using ir::Type;
using ir::VariableId;

constexpr int kDelayOfStage = 30;    // in the additions that costs are counted in
constexpr int kDelayOfOperand = 12;  // a slow step that would wait so long begins a stage
constexpr int kMostSteps = 200;      // a longer pass has enough to overlap in itself
constexpr int kMostCost = 130;       // a dearer function is not inlined, or has loops

bool is_scalar(Type type) { return type == Type::kReal || type == Type::kMask || type == Type::kIndex; }

bool can_come_early(const ir::Routine& routine, const Step& step) {
  return step.kind == Step::Kind::kCall && step.results.size() == 1 &&
         is_scalar(routine.variables[step.results[0]].type) && step.callee != ir::Primitive::take_adjoint &&
         row_of(step.callee.primitive).cost <= kMostCost;
}

/// Where each stage but the last ends: after a step whose result is long in coming, and before it if its operands
/// are too.
std::vector<std::size_t> find_cuts(const ir::Routine& routine, const ir::Steps& steps) {
  std::vector<std::size_t> cuts;
  std::map<VariableId, int> ready;  // since the last cut
  int longest = 0;
  for (std::size_t i = 0; i < steps.size() && can_come_early(routine, steps[i]); ++i) {
    int delay = 0;
    for (const VariableId operand : steps[i].operands) {
      if (ready.contains(operand)) delay = std::max(delay, ready[operand]);
    }
    const int cost = row_of(steps[i].callee.primitive).cost;
    if (cost >= kDelayOfStage && delay >= kDelayOfOperand && (cuts.empty() || cuts.back() < i)) {
      cuts.push_back(i);
      ready.clear();
      delay = 0;
    }
    delay += cost + 1;
    ready[steps[i].results[0]] = delay;
    longest = std::max(longest, delay);
    if (delay < kDelayOfStage) continue;
    cuts.push_back(i + 1);
    ready.clear();
    longest = 0;
    if (is_halved(steps[i])) longest = ready[steps[i].results[0]] = kDelayOfStage;
  }
  if (!cuts.empty() && 2 * longest < kDelayOfStage) cuts.pop_back();
  return cuts;
}

}  // namespace

bool is_halved(const Step& step) { return step.callee == ir::Primitive::logistic_tail; }

std::vector<Stage> split_into_stages(const ir::Routine& routine, const Step& loop) {
  const ir::Steps& steps = loop.blocks[0];
  if (steps.size() > kMostSteps || !std::ranges::all_of(steps, &Step::runs_no_others)) return {};
  std::vector<std::size_t> ends = find_cuts(routine, steps);
  if (ends.empty()) return {};
  ends.push_back(steps.size());

  std::vector<Stage> stages(ends.size());
  std::map<VariableId, std::size_t> stage_of;
  const auto add_once = [](std::vector<VariableId>& ids, VariableId id) {
    if (std::ranges::find(ids, id) == ids.end()) ids.push_back(id);
  };
  for (std::size_t stage = 0, begin = 0; stage < ends.size(); begin = ends[stage++]) {
    stages[stage].steps = std::span(steps).subspan(begin, ends[stage] - begin);
    for (const Step& step : stages[stage].steps) {
      for (const VariableId id : step.operands) {
        const auto found = stage_of.find(id);
        if (found == stage_of.end() || found->second == stage) continue;
        add_once(stages[stage].taken, id);
        add_once(stages[found->second].kept, id);
      }
      for (const VariableId id : step.results) stage_of[id] = stage;
    }
  }
  return stages;
}

}  // namespace manychain::codegen
