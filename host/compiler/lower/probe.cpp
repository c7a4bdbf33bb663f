#include "host/compiler/lower/probe.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "host/compiler/lower/gibbs.hpp"
#include "host/compiler/lower/hmc.hpp"
#include "host/compiler/lower/line.hpp"
#include "host/compiler/lower/steps.hpp"

namespace manychain::lower {
namespace {

using ir::Writer;

/// A log density at some values of a target's members, and then each one's coordinate and log Jacobian if it has them.
using Evaluation = std::function<std::vector<Value>(Writer&, const std::vector<Value>& values)>;

Evaluation on_the_line(Writer& /*writer*/, const Target& target) {
  return [&target, line = Line(target)](Writer& body, const std::vector<Value>& values) {
    std::vector<Value> results{0};
    std::vector<Value> coordinates;
    for (int member = 0; member < target.group.size; ++member) {
      const Scale& scale = line.scale(member);
      coordinates.push_back(body.let(scale.to_line(values[member], target.row(member))));
      results.push_back(coordinates.back());
      results.push_back(scale.log_jacobian(coordinates.back()) + scale.log_constant());
    }
    results[0] = line.log_density(body, coordinates);
    return results;
  };
}

Evaluation by_enumeration(Writer& /*writer*/, const Target& target) {
  return [&target](Writer& body, const std::vector<Value>& values) {
    const auto [first, count] = enumerated_values(target.context.graph, target.group, target.now.target);
    const Value x = body.let(values[0]);
    const Value place = x - ir::call(Primitive::to_real, {first});
    return std::vector{target.log_conditional(body, x, {x}) +
                       kernels::barrier<Value>(place >= 0 && place < ir::call(Primitive::to_real, {count}))};
  };
}

Evaluation from_statistics(Writer& writer, const Target& target) {
  return [&target, total = conjugate_statistics(writer, target)](Writer& /*body*/, const std::vector<Value>& values) {
    const Value& x = values[0];
    if (target.group.family == catalog::Family::kNormal) {
      const Value step = x - target.now.members[0];
      return std::vector{(total.second - 0.5 * total.first * step) * step};
    }
    if (target.group.family == catalog::Family::kInverseGamma)
      return std::vector{-(total.first + 1) * log(x) - exp(log(total.second) - log(x))};
    const bool is_gamma = target.group.family == catalog::Family::kGamma;
    return std::vector{weighted(total.first - 1, log(x)) +
                       (is_gamma ? -exp(log(total.second) + log(x)) : weighted(total.second - 1, log1m(x)))};
  };
}

struct ProbedSampler {
  const char* name;
  Evaluation (*prepare)(Writer&, const Target&);
};

/// It has no default, so that the compiler asks about a new method.
std::vector<ProbedSampler> samplers_of(plan::Method method) {
  switch (method) {
    case plan::Method::kConjugate:
      return {{"conjugate", from_statistics}};
    case plan::Method::kBoundedConjugate:
      return {{"conjugate", from_statistics}, {"slice", on_the_line}};
    case plan::Method::kEnumerate:
      return {{"enumeration", by_enumeration}};
    case plan::Method::kSlice:
      return {{"slice", on_the_line}};
    case plan::Method::kMetropolis:
      return {{"Metropolis", on_the_line}};
    case plan::Method::kBlock:
      return {{"block", on_the_line}};
    case plan::Method::kExchange:
    case plan::Method::kShift:
      return {{"pair", on_the_line}};
    case plan::Method::kThinned:
    case plan::Method::kCensored:
    case plan::Method::kTied:
    case plan::Method::kTiedSlice:
    case plan::Method::kFlip:
    case plan::Method::kRidge:
      break;
  }
  return {};
}

class ProbeWriter {
 public:
  ProbeWriter(const Graph& graph, const plan::Plan& plan, const plan::Layout& layout) : context_(graph, plan, layout) {
    reserve(layout.rows.values);
  }

  ProbeProgram finish(const std::vector<Vertex>& monitored) {
    const std::vector<Vertex> stored = sort_nodes();
    context_.define("sweep", 0, [&](Writer writer, const std::vector<Value>&) {
      if (!stored.empty()) {
        writer.run(define_values(context_, "stored_values", stored),
                   {ir::index(0), sized(static_cast<int>(stored.size()))});
      }
      copy_monitors(writer, monitored);
      for (int group = 0; group < std::ssize(context_.plan.groups); ++group) write_conditionals(writer, group);
      if (context_.plan.hmc) write_hmc(writer);  // last, since it changes the values by rounding
    });
    for (const char* name : {"derive", "log_density"}) context_.define(name, 0, [](Writer, const auto&) {});
    context_.program.fixed_tables = {ir::table(context_.constants), ir::table(std::vector<int>{})};
    result_.program = std::move(context_.program);
    return std::move(result_);
  }

 private:
  int reserve(int rows) { return std::exchange(result_.rows, result_.rows + rows); }

  /// Lists the unknowns, even those that a run would draw forward, and returns the nodes that follow from them.
  std::vector<Vertex> sort_nodes() {
    std::vector<Vertex> stored;
    for (Vertex node = 0; node < context_.graph.size(); ++node) {
      const int row = context_.layout.row_of[node];
      if (row == graph::kNone) continue;
      if (context_.graph.is_unknown(node)) {
        const int logarithms = context_.operand_column({node}).logarithms;
        candidate_rows_[node] = reserve(1 + logarithms);
        result_.unknowns.push_back({node, row, candidate_rows_[node], logarithms});
      } else if (context_.graph.is_step(node)) {
        stored.push_back(node);
      }
    }
    return stored;
  }

  void copy_monitors(Writer& writer, const std::vector<Vertex>& monitored) {
    for (std::size_t i = 0; i < monitored.size(); ++i) result_.monitor_rows.push_back(reserve(1));
    writer.loop(ir::index(0), sized(static_cast<int>(monitored.size())), [&](Writer body, const Value& i) {
      store(body, ir::column(ir::table(result_.monitor_rows), i),
            context_.operand_column(monitored).read(i, body.memory()));
    });
  }

  /// An entry of its table is twice a target's position for the member itself, and one more for its candidate.
  [[nodiscard]] OperandColumn both_values(const plan::Group& group, int member) {
    std::vector<Vertex> nodes;
    std::vector<int> rows;
    for (int target = 0; target < group.targets(); ++target) {
      nodes.push_back(group.members_of(target)[member]);
      rows.push_back(context_.layout.row_of[nodes.back()]);
      rows.push_back(candidate_rows_.at(nodes.back()));
    }
    OperandColumn column = context_.operand_column(nodes);
    column.table = ir::table(std::move(rows));
    return column;
  }

  /// Returns the first row of each point, by the entries of `both_values`.
  Value reserve_points(const plan::Group& group, const char* method, int width) {
    std::vector<int> firsts;
    const auto point = [&] {
      ProbeProgram::Point rows{firsts.emplace_back(reserve(width)), {}};
      for (int i = 1; i < width; i += 2) rows.positions.push_back({firsts.back() + i, firsts.back() + i + 1});
      return rows;
    };
    for (int target = 0; target < group.targets(); ++target) {
      const std::span<const Vertex> members = group.members_of(target);
      result_.conditionals.push_back({method, {members.begin(), members.end()}, point(), point()});
    }
    return ir::table(std::move(firsts));
  }

  /// A loop goes over the two points, so that the density is compiled once.
  void write_conditional(Writer& writer, const Target& target, const ProbedSampler& sampler) {
    const Evaluation evaluate = sampler.prepare(writer, target);
    writer.loop(ir::index(0), sized(2), [&](Writer body, const Value& side) {
      const Value entry = ir::offset(ir::offset(target.now.target, target.now.target), side);
      const Value memory = body.memory();
      std::vector<Value> values(target.group.size);
      for (int member = 0; member < target.group.size; ++member)
        values[member] = both_values(target.group, member).read(entry, memory);
      const std::vector<Value> results = evaluate(body, values);
      const int width = static_cast<int>(results.size());
      const Value first = ir::column(reserve_points(target.group, sampler.name, width), entry);
      for (int i = 0; i < width; ++i) store(body, ir::offset(first, i), results[i]);
    });
  }

  void write_conditionals(Writer& sweep, int id) {
    const std::vector<ProbedSampler> samplers = samplers_of(context_.plan.groups[id].method);
    if (samplers.empty()) return;
    Target target(context_, id);
    const int procedure = context_.define(target.name, 0, [&](Writer body, const std::vector<Value>&) {
      body.loop(ir::index(0), sized(target.group.targets()), [&](Writer writer, const Value& position) {
        target.begin(writer, position);
        for (const ProbedSampler& sampler : samplers) write_conditional(writer, target, sampler);
        if (target.group.is_indirect()) target.write(writer, target.now.members);
      });
    });
    sweep.run(procedure, {});
  }

  void write_hmc(Writer& sweep) {
    const plan::Layout& layout = context_.layout;
    const std::vector<Vertex>& members = context_.hmc().members;
    const int first_jacobian = reserve(static_cast<int>(members.size()));
    std::ignore = define_hmc(context_, MarginalCode(context_));
    context_.define("hmc_jacobians", 0, [&](Writer writer, const std::vector<Value>&) {
      store_hmc_jacobians(context_, writer, first_jacobian);
    });
    for (const char* name : {"hmc_enter", "hmc_place", "hmc_log_density", "hmc_jacobians", "hmc_gradient"}) {
      const std::vector<ir::Procedure>& all = context_.program.procedures;
      sweep.run(static_cast<int>(std::ranges::find(all, name, &ir::Procedure::name) - all.begin()), {});
    }

    const auto row = [&](int vector, int i) { return layout.hmc_row + vector * static_cast<int>(members.size()) + i; };
    result_.hmc.log_density_row = row(kernels::kLogDensityRow, 0);
    for (int i = 0; i < std::ssize(members); ++i) {
      result_.hmc.positions.push_back({row(kernels::kCoordinates, i), first_jacobian + i});
      result_.gradient_rows.push_back(row(kernels::kCoordinateSlopes, i));
    }
  }

  Context context_;
  ProbeProgram result_;
  std::map<Vertex, int> candidate_rows_;
};

}  // namespace

ProbeProgram lower_probe(const Graph& graph, const plan::Plan& plan, const plan::Layout& layout,
                         const std::vector<Vertex>& monitored) {
  return ProbeWriter(graph, plan, layout).finish(monitored);
}

}  // namespace manychain::lower
