#include "host/engine/codegen/units.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "host/engine/codegen/codegen.hpp"

namespace manychain::codegen {
namespace {

using ir::Primitive;

/// A routine, or a primitive with much code of its own, that has a unit.
struct Procedure {
  std::string name;
  std::vector<ir::Type> parameters;  // after the chain
  int routine = -1;
  Primitive primitive = Primitive::kNone;
};

/// The sampler whose settings must be on for the primitive to do anything, or 0.
kernels::Word sampler_of(Primitive primitive) {
  if (primitive == Primitive::sweep_hmc) return kernels::kHmcSampler;
  return primitive == Primitive::run_jump_stage || primitive == Primitive::survey_if_due ? kernels::kJumpSampler : 0;
}

std::string parameters_of(const Procedure& procedure, bool with_types) {
  std::string text;
  for (std::size_t i = 0; i < procedure.parameters.size(); ++i) {
    const ir::Type type = procedure.parameters[i];
    const char* spelling = type == ir::Type::kIndex   ? "int "
                           : type == ir::Type::kReals ? "const double* "
                                                      : "const int* ";
    text += fmt::format(", {}a{}", with_types ? spelling : "", i);
  }
  return text;
}

std::string signature_of(const Procedure& procedure) {
  return fmt::format("__device__ Outcome linked_{}(Chain<Real> c{})", procedure.name, parameters_of(procedure, true));
}

/// What one unit holds besides its own procedure.
struct Contents {
  std::set<int> routines;  // which ascend, so that each follows those that it runs
  std::map<std::string, Procedure> imports;
};

class Splitter {
 public:
  Splitter(const ir::Listing& listing, bool has_long_sums) : listing_(listing), has_long_sums_(has_long_sums) {}

  std::vector<backend::Unit> split() {
    Contents entry;
    for (int id = 0; id < std::ssize(listing_.routines); ++id) {
      const std::string& name = listing_.routines[id].name;
      if (name == "sweep" || name == "derive") include(id, false, entry);
      if (name == "log_density" || name == "weigh") entry.imports.emplace(name, procedure_of(id));
    }
    units_.push_back({"sweep", source_of(entry, "") + "MC_ENTRY_POINT(manychain::kernels::Model)\n"});
    add_imports(entry, 0);
    // Only now is it known which units a sampler alone needs.
    for (const Procedure& gate : gates_) add_gate(gate);
    return std::move(units_);
  }

 private:
  [[nodiscard]] Procedure procedure_of(int id) const {
    const ir::Routine& routine = listing_.routines[id];
    return {routine.name, std::vector(routine.parameters.size(), ir::Type::kIndex), id};
  }

  /// A routine with parameters is an update or a part of one, which runs others for each trial.
  void include(int id, bool is_hot, Contents& contents) const {
    if (!contents.routines.insert(id).second) return;
    const ir::Routine& routine = listing_.routines[id];
    contents.imports.erase(routine.name);
    is_hot = is_hot || !routine.parameters.empty();
    ir::for_each_step(routine.body, [&](const ir::Step& step) {
      if (step.kind == ir::Step::Kind::kRun) run(step.routine, is_hot, contents);
      if (step.kind != ir::Step::Kind::kCall || !is_procedure(step.callee.primitive)) return;
      const std::string name = step.callee.name();
      contents.imports.emplace(name, Procedure{name, step.callee.argument_types(), -1, step.callee.primitive});
    });
  }

  void run(int id, bool is_hot, Contents& contents) const {
    if (is_hot || listing_.routines[id].body.empty()) return include(id, true, contents);
    if (!contents.routines.contains(id)) contents.imports.emplace(listing_.routines[id].name, procedure_of(id));
  }

  /// ptxas spills first what inner loops do not use, such as the state of a search around its sums.
  [[nodiscard]] int harmless_spills(const Procedure& procedure) const {
    constexpr int kStateOfSampler = 384;  // with the registers that any call saves
    const bool is_update = procedure.routine >= 0 && !procedure.parameters.empty();
    if (procedure.primitive == Primitive::sweep_hmc) return 2 * kStateOfSampler;
    return is_update && has_long_sums_ ? kStateOfSampler : 0;
  }

  void add_imports(const Contents& contents, kernels::Word sampler) {
    for (const auto& [name, procedure] : contents.imports) {
      if (!added_.insert(name).second) continue;
      if (sampler_of(procedure.primitive) != 0) {
        gates_.push_back(procedure);
      } else {
        add(procedure, sampler);
      }
    }
  }

  void add(const Procedure& procedure, kernels::Word sampler) {
    Contents contents;
    if (procedure.routine >= 0) include(procedure.routine, false, contents);
    std::string call = fmt::format("{}{}(c{})", procedure.routine >= 0 ? "Model::" : "", procedure.name,
                                   parameters_of(procedure, false));
    if (procedure.primitive == Primitive::sweep_hmc) {
      for (int id = 0; id < std::ssize(listing_.routines); ++id) {
        if (listing_.routines[id].name.starts_with("hmc_")) run(id, false, contents);
      }
      call = "result = sweep_hmc<Model>(c, a0)";
    }
    const std::string body = fmt::format(
        "{} {{\n  c.arrive();\n  int result = 0;\n  {};\n  return {{c.common_work(), c.work(), result}};\n}}\n",
        signature_of(procedure), call);
    units_.push_back({procedure.name, source_of(contents, body), sampler, false, harmless_spills(procedure)});
    add_imports(contents, sampler);
  }

  /// With its settings off, HMC only says that the nodes' own updates are due.
  void add_gate(const Procedure& gate) {
    add(gate, sampler_of(gate.primitive));
    const std::string body = signature_of(gate) + " { return {0, 0, 1}; }\n";
    units_.push_back({gate.name, source_of({}, body), sampler_of(gate.primitive), true});
  }

  /// An import is a member of the same name, which hides the primitive.
  [[nodiscard]] std::string source_of(const Contents& contents, const std::string& definition) const {
    std::string declarations;
    std::string members;
    for (const auto& [name, procedure] : contents.imports) {
      declarations += signature_of(procedure) + ";\n";
      members += fmt::format(
          "  template <class = void>\n  static MC_FN int {0}(Chain<Real>& c{1}) {{ return "
          "linked_{0}(c{2}).merge_into(c); }}\n",
          name, parameters_of(procedure, true), parameters_of(procedure, false));
    }
    for (const int id : contents.routines)
      members += print_routine(listing_, listing_.routines[id], Constants::kWhereUsed);
    return fmt::format(
        "#include \"kernels/chain/program.hpp\"\n\nnamespace manychain::kernels {{\n\n{}\nnamespace {{\nstruct Model "
        "{{\n{}}};\n}}\n\n"
        "{}\n}}  // namespace manychain::kernels\n\n",
        declarations, members, definition);
  }

  const ir::Listing& listing_;
  bool has_long_sums_;
  std::vector<backend::Unit> units_;
  std::set<std::string> added_;
  std::vector<Procedure> gates_;  // the primitives by which samplers are entered
};

}  // namespace

std::vector<backend::Unit> split_into_units(const ir::Listing& listing, bool has_long_sums) {
  return Splitter(listing, has_long_sums).split();
}

}  // namespace manychain::codegen
