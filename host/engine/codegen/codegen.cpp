#include "host/engine/codegen/codegen.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "host/engine/codegen/stages.hpp"

namespace manychain::codegen {
namespace {

using ir::Primitive;
using ir::Step;
using ir::Type;
using ir::Variable;
using ir::VariableId;

std::string literal(const Variable& variable) {
  const double number = variable.number;
  if (variable.type == Type::kIndex) return fmt::format("{}", static_cast<int>(number));
  if (variable.type == Type::kMask) return fmt::format("Mask<Real>({})", number != 0);
  if (std::isnan(number)) return "Real(kNaN)";
  if (std::isinf(number)) return number > 0 ? "Real(kInfinity)" : "Real(-kInfinity)";
  return fmt::format("Real({:#})", number);  // the shortest digits that read back exactly
}

bool has_work_to_share(const Step& step) {
  if (step.kind != Step::Kind::kCall) return step.is_loop() || step.kind == Step::Kind::kRun;
  return is_procedure(step.callee.primitive) || row_of(step.callee.primitive).op == ir::Op::kMatrix;
}

class Printer {
 public:
  Printer(const ir::Listing& listing, const ir::Routine& routine, Constants constants, std::string& text)
      : listing_(listing), routine_(routine), constants_(constants), text_(text) {}

  void print() {
    std::string parameters;
    for (const VariableId parameter : routine_.parameters) parameters += ", int " + name(parameter);
    open(fmt::format("static MC_LARGE_FN void {}(Chain<Real>& c{}) {{", routine_.name, parameters));
    for (VariableId id = 0; id < std::ssize(routine_.variables); ++id) {
      if (routine_.variables[id].kind != Variable::Kind::kTable) continue;
      postponed_[id] = nullptr;
      if (constants_ == Constants::kAtTheTop) define_postponed(id);
    }
    for (const Step& step : routine_.body) {
      if (constants_ == Constants::kWhereUsed && is_constant(step)) postponed_[step.results[0]] = &step;
    }
    print(routine_.body);
    close("}");
  }

 private:
  void line(const std::string& code) { text_.append(std::size_t{2} * depth_, ' ').append(code) += '\n'; }
  void open(const std::string& code) {
    line(code);
    ++depth_;
  }
  void close(const std::string& code) {
    --depth_;
    line(code);
  }

  [[nodiscard]] std::string name(VariableId id) const {
    const Variable& variable = routine_.variables[id];
    return variable.kind == Variable::Kind::kLiteral ? literal(variable) : 'v' + std::to_string(id);
  }

  [[nodiscard]] std::vector<std::string> names(std::span<const VariableId> ids) const {
    std::vector<std::string> words;
    words.reserve(ids.size() + 2);  // with those that `call` adds
    for (const VariableId id : ids) words.push_back(name(id));
    return words;
  }

  void define(VariableId id, const std::string& expression) {
    const Type type = routine_.variables[id].type;
    const char* spelling = type == Type::kReal ? "Real" : type == Type::kIndex ? "int" : "auto";
    line(fmt::format("const {} {} = {};", spelling, name(id), expression));
  }

  /// Several come as a Point.
  void define(const std::vector<VariableId>& ids, const std::string& expression) {
    if (ids.empty()) return line(expression + ";");
    if (ids.size() == 1) return define(ids[0], expression);
    line(fmt::format("const auto p{} = {};", ids[0], expression));
    for (std::size_t i = 0; i < ids.size(); ++i)
      line(fmt::format("[[maybe_unused]] const Real {} = p{}.at[{}];", name(ids[i]), ids[0], i));
  }

  /// Adds the arguments that a step leaves out.
  static std::string call(ir::Callee callee, std::vector<std::string> arguments, const std::string& density = "") {
    const std::vector<Type>& parameters = row_of(callee.primitive).parameters;
    for (int i = 0; i < std::ssize(parameters); ++i) {
      if (parameters[i] == Type::kChain) arguments.insert(arguments.begin() + i, "c");
      if (parameters[i] == Type::kDensity) arguments.insert(arguments.begin() + i, density);
    }
    const std::string function = callee.name() + (callee == Primitive::sweep_hmc ? "<Model>" : "");
    const std::string code = fmt::format("{}({})", function, fmt::join(arguments, ", "));
    return parts_in(row_of(callee.primitive).result) == 0 ? code : fmt::format("parts_of<Real>({})", code);
  }

  /// Whether it follows from the tables alone.
  [[nodiscard]] bool is_constant(const Step& step) const {
    if (step.kind != Step::Kind::kCall || step.results.size() != 1) return false;
    const ir::PrimitiveRow& row = row_of(step.callee.primitive);
    const bool is_pure = step.callee == Primitive::adjoints_of ||
                         (row.result == Type::kIndex && std::ranges::count(row.parameters, Type::kChain) == 0);
    return is_pure && std::ranges::all_of(step.operands, [&](VariableId id) {
             return postponed_.contains(id) || routine_.variables[id].kind == Variable::Kind::kLiteral;
           });
  }

  void define_postponed(VariableId id) {
    const auto found = postponed_.find(id);
    if (found == postponed_.end() || !in_scope_.insert(id).second) return;
    if (found->second == nullptr) {
      const Variable& table = routine_.variables[id];
      return define(id, fmt::format("c.{}({})", name_of(table.type), static_cast<int>(table.number)));
    }
    for (const VariableId operand : found->second->operands) define_postponed(operand);
    print(*found->second);
  }

  /// Those of a loop come before it, and those of a case inside that.
  void define_postponed(const Step& user) {
    for (const VariableId id : user.operands) define_postponed(id);
    if (user.kind == Step::Kind::kSwitch || user.blocks.empty()) return;
    for (const Step& step : user.blocks[0]) define_postponed(step);
  }

  void print(const ir::Steps& steps) {
    for (const Step& step : steps) {
      if (!step.results.empty() && postponed_.contains(step.results[0])) continue;
      if (constants_ == Constants::kWhereUsed) define_postponed(step);
      print(step);
    }
  }

  void print(const Step& step) {
    std::vector<std::string> operands = names(step.operands);
    switch (step.kind) {
      case Step::Kind::kCall:
        if (is_view(row_of(step.callee.primitive).result)) views_[step.results[0]] = &step;
        return define(step.results, call(step.callee, operands));
      case Step::Kind::kTotal:
        return line(fmt::format("Real {} = 0;", name(step.results[0])));
      case Step::Kind::kAdd:
        return line("if (c.team.writes()) " + addition(operands));
      case Step::Kind::kAddPart:
        return line(addition(operands));
      case Step::Kind::kFor:
      case Step::Kind::kSum:
        return step.is_chunked ? print_chunks(step) : print_loop(step, operands[0], operands[1]);
      case Step::Kind::kSwitch:
        return print_switch(step);
      case Step::Kind::kRun:
        operands.insert(operands.begin(), "c");
        return line(fmt::format("{}({});", listing_.routines[step.routine].name, fmt::join(operands, ", ")));
      case Step::Kind::kSearch:
        return print_search(step);
    }
  }

  static std::string addition(const std::vector<std::string>& operands) {
    if (operands.size() == 2) return fmt::format("{0} = {0} + {1};", operands[0], operands[1]);
    return fmt::format("{0} = multiply_add({1}, {2}, {0});", operands[0], operands[1], operands[2]);
  }

  void print_loop(const Step& step, const std::string& begin, const std::string& end) {
    const auto stages = constants_ == Constants::kAtTheTop ? split_into_stages(routine_, step) : std::vector<Stage>{};
    if (stages.empty()) return print_whole_loop(step, begin, end);
    text_ += "#ifdef MC_STAGES\n";
    print_stages(step, stages, begin, end);
    text_ += "#else\n";
    print_whole_loop(step, begin, end);
    text_ += "#endif\n";
  }

  void print_stages(const Step& step, const std::vector<Stage>& stages, const std::string& begin,
                    const std::string& end) {
    const std::string counter = name(step.parameters[0]);
    open(fmt::format("for (Strip strip({}, {}, {}); strip.next();) {{", begin, end,
                     step.kind == Step::Kind::kFor ? name(step.operands[2]) : "1"));
    std::set<VariableId> half_made;
    for (const Stage& stage : stages) {
      for (const VariableId id : stage.kept) {
        const Type type = routine_.variables[id].type;
        const char* spelling = type == Type::kReal ? "Real" : type == Type::kIndex ? "int" : "Mask<Real>";
        line(fmt::format("Kept<{}> k{};", spelling, id));
      }
      open(fmt::format("for (int {0} = strip.first, pass = 0; {0} < strip.last; ++{0}, ++pass) {{", counter));
      for (const VariableId id : stage.taken) {
        const std::string kept = fmt::format("k{}.at[pass]", id);
        define(id, half_made.contains(id) ? fmt::format("log1p_of_share({})", kept) : kept);
      }
      for (const Step& inner : stage.steps) {
        if (&stage == &stages.back() || !is_halved(inner)) {
          print(inner);
        } else {
          define(inner.results[0], fmt::format("exp(-abs({}))", name(inner.operands[0])));
          half_made.insert(inner.results[0]);
        }
      }
      for (const VariableId id : stage.kept) line(fmt::format("k{}.at[pass] = {};", id, name(id)));
      close("}");
    }
    close("}");
  }

  void print_whole_loop(const Step& step, const std::string& begin, const std::string& end) {
    const std::string counter = name(step.parameters[0]);
    const bool counts_in_passes =
        std::ranges::count(step.blocks[0], ir::Callee(Primitive::count_work), &Step::callee) > 0;
    if (step.kind == Step::Kind::kSum && counts_in_passes) {
      open(fmt::format("MC_FLAT_FOR(c.team, {}, {}, {}, true) {{", counter, begin, end));
    } else if (step.kind == Step::Kind::kSum) {
      open(fmt::format("MC_NO_UNROLL for (int {0} = {1} + c.team.rank(); {0} < {2}; {0} += c.team.size()) {{", counter,
                       begin, end));
    } else {
      bool is_flat = true;
      ir::for_each_step(step.blocks[0], [&](const Step& inner) { is_flat = is_flat && !has_work_to_share(inner); });
      open(fmt::format("MC_{}_FOR(c.team, {}, {}, {}, {}{}) {{", is_flat ? "FLAT" : "SHARED", counter, begin, end,
                       name(step.operands[2]), is_flat ? "" : " * kLongIndependentPasses"));
    }
    print(step.blocks[0]);
    close("}");
  }

  /// A helper runs the body on its own copy of the chain, so the views of that are made again.
  void print_chunks(const Step& step) {
    const std::string body = fmt::format("chunk{}", step.parameters[0]);
    open(fmt::format(
        "const auto {} = [=](Chain<Real>& c, int first, int end, [[maybe_unused]] Real* sums) MC_INLINED_LAMBDA {{",
        body));
    std::set<VariableId> made;
    ir::for_each_step(step.blocks[0], [&](const Step& inner) {
      made.insert(inner.results.begin(), inner.results.end());
      for (const VariableId id : inner.operands) {
        const bool is_defined = !postponed_.contains(id) || in_scope_.contains(id);
        if (views_.contains(id) && is_defined && made.insert(id).second) print(*views_.at(id));
      }
    });
    const std::vector<std::string> totals = names(step.totals);
    for (const std::string& total : totals) line(fmt::format("Real {} = 0;", total));
    print_loop(step, "first", "end");
    for (std::size_t i = 0; i < totals.size(); ++i) line(fmt::format("sums[{}] = {};", i, totals[i]));
    close("};");
    line(fmt::format("run_chunks(c, {}, {}, {} * {}, {}{}{});", name(step.operands[0]), name(step.operands[1]),
                     step.cost_of_pass, step.kind == Step::Kind::kFor ? name(step.operands[2]) : "1", body,
                     totals.empty() ? "" : ", ", fmt::join(totals, ", ")));
  }

  void print_switch(const Step& step) {
    open(fmt::format("switch ({}) {{", name(step.operands[0])));
    for (std::size_t i = 0; i < step.blocks.size(); ++i) {
      open(fmt::format("case {}: {{", i));
      const std::set<VariableId> outside = constants_ == Constants::kWhereUsed ? in_scope_ : std::set<VariableId>{};
      print(step.blocks[i]);
      if (constants_ == Constants::kWhereUsed) in_scope_ = outside;
      close("} break;");
    }
    close("}");
  }

  /// NVRTC takes no `auto` parameter, so the trial's type is spelt out.
  void print_search(const Step& step) {
    const std::size_t size = step.parameters.size();
    const std::string density = fmt::format("f{}", step.results[0]);
    open(fmt::format("const auto {} = [&](const {}& trial{}) {{", density,
                     size == 1 ? "Real" : fmt::format("Point<Real, {}>", size),
                     routine_.counts_work ? ", const Real& work_share = 1" : ""));
    if (routine_.counts_work) line("const double work_before = c.common_work();");
    define(step.parameters, "trial");
    print(step.blocks[0]);
    if (routine_.counts_work) line("c.apportion(work_before, work_share);");
    line(fmt::format("return {};", name(step.operands.back())));
    close("};");

    const std::span operands = std::span(step.operands).first(step.operands.size() - 1);
    std::vector<std::string> arguments = names(operands.first(operands.size() - (size == 1 ? 0 : size)));
    if (size > 1) arguments.push_back(fmt::format("make_point({})", fmt::join(names(operands.last(size)), ", ")));
    define(step.results, call(step.callee, arguments, density));
  }

  const ir::Listing& listing_;
  const ir::Routine& routine_;
  Constants constants_;
  std::string& text_;
  std::map<VariableId, const Step*> postponed_;  // a table has no step
  std::map<VariableId, const Step*> views_;
  std::set<VariableId> in_scope_;  // of those
  int depth_ = 1;
};

}  // namespace

bool is_procedure(Primitive primitive) {
#define MC_IS_IT(name, ...) primitive == Primitive::name ||
  return MC_MARGINALS(MC_IS_IT) primitive == Primitive::sweep_hmc || primitive == Primitive::run_jump_stage ||
         primitive == Primitive::survey_if_due || primitive == Primitive::swap_rungs;
#undef MC_IS_IT
}

std::string print_routine(const ir::Listing& listing, const ir::Routine& routine, Constants constants) {
  std::string text;
  Printer(listing, routine, constants, text).print();
  return text;
}

std::string generate(const ir::Listing& listing) {
  std::string routines;
  for (const ir::Routine& routine : listing.routines) routines += print_routine(listing, routine, Constants::kAtTheTop);
  return fmt::format(
      "#include \"kernels/chain/program.hpp\"\n\nnamespace manychain::kernels {{\n\nstruct Model {{\n{}}};\n\n"
      "}}  // namespace manychain::kernels\n\nMC_ENTRY_POINT(manychain::kernels::Model)\n",
      routines);
}

}  // namespace manychain::codegen
