#include "host/engine/codegen/codegen.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "kernels/lanes/team.hpp"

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

class Printer {
 public:
  Printer(const ir::Listing& listing, const ir::Routine& routine, std::string& text)
      : listing_(listing), routine_(routine), text_(text) {}

  void print() {
    std::string parameters;
    for (const VariableId parameter : routine_.parameters) parameters += ", int " + name(parameter);
    open(fmt::format("static MC_LARGE_FN void {}(Chain<Real>& c{}) {{", routine_.name, parameters));
    for (VariableId id = 0; id < std::ssize(routine_.variables); ++id) {
      const auto& [type, kind, number] = routine_.variables[id];
      if (kind == Variable::Kind::kTable) define(id, fmt::format("c.{}({})", name_of(type), static_cast<int>(number)));
    }
    print(routine_.body);
    close("}");
  }

 private:
  void line(const std::string& code) { text_ += fmt::format("{:{}}{}\n", "", 2 * depth_, code); }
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
    return variable.kind == Variable::Kind::kLiteral ? literal(variable) : fmt::format("v{}", id);
  }

  [[nodiscard]] std::vector<std::string> names(std::span<const VariableId> ids) const {
    std::vector<std::string> words;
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

  void print(const ir::Steps& steps) {
    for (const Step& step : steps) print(step);
  }

  void print(const Step& step) {
    std::vector<std::string> operands = names(step.operands);
    switch (step.kind) {
      case Step::Kind::kCall:
        return define(step.results, call(step.callee, operands));
      case Step::Kind::kTotal:
        return line(fmt::format("Real {} = 0;", name(step.results[0])));
      case Step::Kind::kAdd:
        return line("if (c.team.writes()) " + addition(operands));
      case Step::Kind::kAddPart:
        return line(addition(operands));
      case Step::Kind::kFor:
        open(fmt::format("MC_SHARED_FOR(c.team, {}, {}) {{", name(step.parameters[0]), fmt::join(operands, ", ")));
        print(step.blocks[0]);
        return close("}");
      case Step::Kind::kSum:
        open(fmt::format("MC_NO_UNROLL for (int {0} = {1} + c.team.rank(); {0} < {2}; {0} += c.team.size()) {{",
                         name(step.parameters[0]), operands[0], operands[1]));
        print(step.blocks[0]);
        return close("}");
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

  void print_switch(const Step& step) {
    open(fmt::format("switch ({}) {{", name(step.operands[0])));
    for (std::size_t i = 0; i < step.blocks.size(); ++i) {
      open(fmt::format("case {}: {{", i));
      print(step.blocks[i]);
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
  std::string& text_;
  int depth_ = 1;
};

}  // namespace

std::string for_teams(const std::string& source) {
  return fmt::format("#define MC_TEAM {}\n{}", kernels::kWarpSize, source);
}

std::string generate(const ir::Listing& listing) {
  std::string routines;
  for (const ir::Routine& routine : listing.routines) Printer(listing, routine, routines).print();
  return fmt::format(
      "#include \"kernels/chain/program.hpp\"\n\nnamespace manychain::kernels {{\n\nstruct Model {{\n{}}};\n\n"
      "}}  // namespace manychain::kernels\n\nMC_ENTRY_POINT(manychain::kernels::Model)\n",
      routines);
}

}  // namespace manychain::codegen
