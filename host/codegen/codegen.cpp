#include "host/codegen/codegen.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <limits>
#include <map>
#include <unordered_map>
#include <utility>

#include "host/codegen/work.hpp"
#include "host/text/source.hpp"
#include "kernels/lanes/team.hpp"

namespace manychain::codegen {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;
using Kind = ir::Statement::Kind;

constexpr ir::BinderId kTopOfProcedure = -1;

std::string_view spelling(Type type) {
  if (type == Type::kReal) return "Real";
  return type == Type::kIndex ? "int" : "auto";
}

std::string literal(const Value& value) {
  const double number = value->number;
  if (value->type == Type::kIndex) return fmt::format("{}", static_cast<int>(number));
  if (value->type == Type::kMask) return fmt::format("Mask<Real>({})", number != 0);
  if (std::isnan(number)) return "Real(kNaN)";
  if (std::isinf(number)) return number > 0 ? "Real(kInfinity)" : "Real(-kInfinity)";
  return fmt::format("Real({:#})", number);  // the shortest digits that read back exactly
}

class Printer {
 public:
  explicit Printer(const ir::Program& program) : counts_work_(program.counts_work) {
    for (const Value& table : program.fixed_tables) number_of(table);
  }

  void print(const ir::Procedure& procedure) {
    scopes_.clear();
    names_.clear();
    next_name_ = 0;
    std::string parameters;
    for (const Value& parameter : procedure.parameters) parameters += ", int " + bind(parameter);
    line(1, fmt::format("static MC_LARGE_FN void {}(Chain<Real>& c{}) {{", procedure.name, parameters));
    Work work = 0;
    work_ = &work;
    open(kTopOfProcedure, 2);
    for (const Value& parameter : procedure.parameters) open(parameter->free[0], 2);
    print(procedure.body, 2);
    pieces_.push_back(counting(2, work));
    line(1, "}");
  }

  Code finish() {
    Code code;
    code.source = fmt::format(
        "#include \"kernels/chain/program.hpp\"\n\nnamespace manychain::kernels {{\n\nstruct Model {{\n{}}};\n\n"
        "}}  // namespace manychain::kernels\n\nMC_ENTRY_POINT(manychain::kernels::Model)\n",
        fmt::join(pieces_, ""));
    code.indices.resize(tables_.size());
    for (std::size_t i = 0; i < tables_.size(); ++i) {
      const ir::Table& table = *tables_[i];
      code.indices[i] = static_cast<int>(table.type == Type::kReal ? code.reals.size() : code.indices.size());
      code.reals.insert(code.reals.end(), table.reals.begin(), table.reals.end());
      code.indices.insert(code.indices.end(), table.indices.begin(), table.indices.end());
      if (std::max(code.reals.size(), code.indices.size()) > std::numeric_limits<int>::max()) {
        text::fail(fmt::format("the model's tables exceed the limit of {} entries", std::numeric_limits<int>::max()));
      }
    }
    return code;
  }

 private:
  /// The operations in one pass through a block, apart from its inner blocks.
  using Work = int;

  /// The place right after a binder, where the values that it is innermost for are added as they are needed.
  struct Scope {
    std::string* text = nullptr;
    int depth = 0;
    Work* work = nullptr;
    std::unordered_map<const ir::Node*, std::string> by_node = {};
    std::unordered_map<std::string, std::string> by_expression = {};
  };

  static std::string indented(int depth, const std::string& text) {
    return fmt::format("{:{}}{}\n", "", 2 * depth, text);
  }
  void line(int depth, const std::string& text) { pieces_.push_back(indented(depth, text)); }
  void open(ir::BinderId binder, int depth) { scopes_[binder] = {&pieces_.emplace_back(), depth, work_}; }
  [[nodiscard]] std::string counting(int depth, Work work, const std::string& times = "1") const {
    return counts_work_ && work > 0 ? indented(depth, fmt::format("c.count({}.0 * ({}));", work, times)) : "";
  }
  std::string passes(const Value& begin, const Value& end) { return name(end) + " - " + name(begin); }

  /// Prints an inner block, after whatever `binder` it has, and returns its work.
  template <class Print>
  Work inner(const Value* binder, int depth, const Print& print_body) {
    Work work = 0;
    Work* const outer = std::exchange(work_, &work);
    if (binder != nullptr) open((*binder)->free[0], depth);
    print_body();
    work_ = outer;
    return work;
  }

  /// A function of a list also takes time for each element.
  std::string count_operation(const Value& value, Work& work, int depth) {
    work += work_of(value);
    const auto list = std::ranges::find(value->arguments, Type::kList, [](const Value& x) { return x->type; });
    return list == value->arguments.end() ? "" : counting(depth, 3, name(*list) + ".size()");
  }
  std::string fresh_name(char prefix) { return fmt::format("{}{}", prefix, next_name_++); }
  std::string bind(const Value& binder) {
    return names_[binder->free[0]] = fresh_name(binder->type == Type::kIndex ? 'i' : 'b');
  }

  std::size_t number_of(const Value& table) {
    const auto [entry, is_new] = table_numbers_.emplace(table->table.get(), tables_.size());
    if (is_new) tables_.push_back(table->table.get());
    return entry->second;
  }

  void print(const ir::Block& block, int depth) {
    for (const ir::Statement& statement : block) print(statement, depth);
  }

  void print(const ir::Statement& statement, int depth) {
    const auto& [kind, binders, values, blocks] = statement;
    if (kind == Kind::kDo) {
      line(depth, expression(values[0]) + ";");
      pieces_.push_back(count_operation(values[0], *work_, depth));
    } else if (kind == Kind::kTotal) {
      line(depth, fmt::format("Real {} = 0;", bind(binders[0])));
    } else if (kind == Kind::kLet) {
      const std::string value = expression(values[0]);
      line(depth, fmt::format("const {} {} = {};", spelling(binders[0]->type), bind(binders[0]), value));
      pieces_.push_back(count_operation(values[0], *work_, depth));
    } else if (kind == Kind::kFor) {
      const std::array bounds{name(values[0]), name(values[1]), name(values[2])};
      line(depth, fmt::format("MC_SHARED_FOR(c.team, {}, {}) {{", bind(binders[0]), fmt::join(bounds, ", ")));
      const Work work = inner(&binders[0], depth + 1, [&] { print(statement.blocks[0], depth + 1); });
      line(depth, "}");
      pieces_.push_back(counting(depth, work, passes(values[0], values[1])));
    } else if (kind == Kind::kSwitch) {
      print_switch(statement, depth);
    } else if (kind == Kind::kFunction) {
      const std::string function = bind(binders[0]);
      line(depth, fmt::format("const auto {} = [&](const {}& {}) {{", function, binders[1]->format, bind(binders[1])));
      constexpr int kWorkOfTrial = 45;  // what a sampler spends around each call
      std::string result;
      const Work work = inner(&binders[1], depth + 1, [&] {
        print(statement.blocks[0], depth + 1);
        result = name(statement.values[0]);
      });
      pieces_.push_back(counting(depth + 1, work + kWorkOfTrial));
      line(depth + 1, fmt::format("return {};", result));
      line(depth, "};");
    }
    if (kind == Kind::kLet || kind == Kind::kMemory || kind == Kind::kFunction) open(binders[0]->free[0], depth);
  }

  void print_switch(const ir::Statement& statement, int depth) {
    line(depth, fmt::format("switch ({}) {{", name(statement.values[0])));
    for (std::size_t i = 0; i < statement.blocks.size(); ++i) {
      line(depth + 1, fmt::format("case {}: {{", i));
      const Work work = inner(nullptr, depth + 2, [&] { print(statement.blocks[i], depth + 2); });
      pieces_.push_back(counting(depth + 2, work));
      line(depth + 1, "} break;");
    }
    line(depth, "}");
  }

  std::string sum_header(const Value& counter, const Value& begin, const Value& end) {
    const std::string from = name(begin);
    const std::string to = name(end);
    return fmt::format("MC_NO_UNROLL for (int {0} = {1} + c.team.rank(); {0} < {2}; {0} += c.team.size()) {{",
                       bind(counter), from, to);
  }

  /// A literal or a variable that holds the value.
  std::string name(const Value& value) {
    if (value.is(Op::kLiteral)) return literal(value);
    if (value.is(Op::kBinder)) return names_.at(value->free[0]);
    if (value.is(Op::kCarry)) return name(value[0]);
    Scope& scope = scopes_.at(value->free.empty() ? kTopOfProcedure : value->free.back());
    if (const auto found = scope.by_node.find(value.get()); found != scope.by_node.end()) return found->second;
    if (value.is(Op::kSums)) return scope.by_node[value.get()] = print_sums(value, scope);
    const auto [entry, is_new] = scope.by_expression.try_emplace(expression(value));
    if (is_new) {
      entry->second = fresh_name(value.is(Op::kTable) ? 't' : 'v');
      *scope.text +=
          indented(scope.depth, fmt::format("const {} {} = {};", spelling(value->type), entry->second, entry->first));
      *scope.text += count_operation(value, *scope.work, scope.depth);
    }
    return scope.by_node[value.get()] = entry->second;
  }

  /// The value's own operation on the names of its arguments.
  std::string expression(const Value& value) {
    if (value.is(Op::kTable))
      return fmt::format("c.{}({})", value->table->type == Type::kReal ? "reals" : "indices", number_of(value));
    std::string text;
    std::string_view rest = value->format;
    for (const Value& argument : value->arguments) {
      const std::size_t hole = rest.find("{}");
      text.append(rest.substr(0, hole)).append(name(argument));
      rest.remove_prefix(hole + 2);
    }
    return text.append(rest);
  }

  std::string print_sums(const Value& sums, Scope& outer) {
    constexpr std::size_t kFirstTerm = 3;
    const std::string header = sum_header(sums[0], sums[1], sums[2]);
    std::string totals = fresh_name('s');
    std::string body;
    Work work = static_cast<int>(sums->arguments.size() - kFirstTerm);
    scopes_[sums[0]->free[0]] = {&body, outer.depth + 1, &work};
    for (std::size_t i = kFirstTerm; i < sums->arguments.size(); ++i) {
      const std::string term = name(sums[i]);
      body += indented(outer.depth + 1, fmt::format("{0}[{1}] = {0}[{1}] + {2};", totals, i - kFirstTerm, term));
    }
    scopes_.erase(sums[0]->free[0]);
    *outer.text +=
        indented(outer.depth, fmt::format("Real {}[{}] = {{}};", totals, sums->arguments.size() - kFirstTerm)) +
        indented(outer.depth, header) + body + indented(outer.depth, "}") +
        counting(outer.depth, work, passes(sums[1], sums[2]));
    for (std::size_t i = kFirstTerm; i < sums->arguments.size(); ++i)
      *outer.text += indented(outer.depth, fmt::format("{0}[{1}] = c.team.sum({0}[{1}]);", totals, i - kFirstTerm));
    return totals;
  }

  bool counts_work_;
  Work* work_ = nullptr;  // of the block being printed
  std::deque<std::string> pieces_;
  std::map<ir::BinderId, Scope> scopes_;
  std::unordered_map<ir::BinderId, std::string> names_;
  int next_name_ = 0;
  std::vector<const ir::Table*> tables_;
  std::unordered_map<const ir::Table*, std::size_t> table_numbers_;
};

}  // namespace

std::string for_teams(const std::string& source) {
  return fmt::format("#define MC_TEAM {}\n{}", kernels::kWarpSize, source);
}

Code generate(const ir::Program& program) {
  Printer printer(program);
  for (const ir::Procedure& procedure : program.procedures) printer.print(procedure);
  return printer.finish();
}

}  // namespace manychain::codegen
