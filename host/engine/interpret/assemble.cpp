#include "host/engine/interpret/assemble.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "host/engine/interpret/liveness.hpp"

namespace manychain::interpret {
namespace {

using ir::Primitive;
using ir::Step;
using ir::Type;
using ir::VariableId;
using Words = std::vector<int>;
using StepList = std::vector<const Step*>;

/// In the order of Header.
constexpr std::array<std::string_view, kRealRegisters> kEntryNames{
    "",          "sweep",     "derive",          "log_density",  "weigh",
    "hmc_enter", "hmc_place", "hmc_log_density", "hmc_gradient", "hmc_refresh"};

template <class Code>
Instruction make_instruction(Code opcode, std::span<const int> operands) {
  if (operands.size() > kMostOperands) throw std::logic_error("bug in manychain: an instruction has too many operands");
  Instruction instruction{static_cast<short>(opcode)};
  std::ranges::copy(operands, instruction.operands);
  return instruction;
}

class RegisterFile {
 public:
  RegisterFile(int bytes, int first) : bytes_(bytes), end_(first) {}

  /// The one that was freed last is likeliest to be in the cache.
  int take() {
    if (free_.empty()) return bytes_ * end_++;
    const int offset = free_.back();
    free_.pop_back();
    return offset;
  }
  void give_back(int offset) { free_.push_back(offset); }
  [[nodiscard]] int end() const { return end_; }

 private:
  int bytes_;
  int end_;
  Words free_;
};

/// What its callers need to know of a routine. Their registers lie above its own.
struct Assembled {
  int position = 0;
  Words parameters;
  int real_registers = 0;
  int index_registers = 0;
};

/// What all routines share.
struct Assembly {
  Bytecode code{Instruction{}};
  std::vector<Assembled> routines;
  std::map<std::uint64_t, int> real_constants;  // by their bits
  std::map<int, int> index_constants;

  int constant(Type type, double number) {
    const auto next = [](const auto& constants, int bytes) {
      return -bytes * (1 + static_cast<int>(constants.size()));
    };
    if (type == Type::kIndex)
      return index_constants.emplace(static_cast<int>(number), next(index_constants, kIndexRegisterBytes))
          .first->second;
    const std::uint64_t mask = number != 0 ? ~std::uint64_t{0} : 0;
    const std::uint64_t bits = type == Type::kMask ? mask : std::bit_cast<std::uint64_t>(number);
    return real_constants.emplace(bits, next(real_constants, kRealRegisterBytes)).first->second;
  }
};

bool adds_to_adjoints(const Step* step) {
  const ir::PrimitiveRow& row = row_of(step->callee.primitive);
  return row.result == Type::kNone && std::ranges::count(row.parameters, Type::kAdjoints) > 0;
}

class Assembler {
 public:
  Assembler(const ir::Listing& listing, const ir::Routine& routine, Assembly& assembly)
      : listing_(listing),
        routine_(routine),
        assembly_(assembly),
        code_(assembly.code),
        liveness_(listing, routine),
        reals_(kRealRegisterBytes, registers_of_callees(&Assembled::real_registers)),
        indices_(kIndexRegisterBytes, registers_of_callees(&Assembled::index_registers)),
        registers_(routine.variables.size()) {}

  Assembled run() {
    const Words parameters = allocate(routine_.parameters);
    const int position = emit(Opcode::kRoutine, {});
    assemble(emitted_steps(routine_.body));
    close(position);
    return {position, parameters, reals_.end(), indices_.end()};
  }

 private:
  [[nodiscard]] int registers_of_callees(int Assembled::*count) const {
    int most = 0;
    ir::for_each_step(routine_.body, [&](const Step& step) {
      if (step.kind == Step::Kind::kRun) most = std::max(most, assembly_.routines[step.routine].*count);
      if (step.callee != Primitive::sweep_hmc) return;
      for (const Assembled& earlier : assembly_.routines) most = std::max(most, earlier.*count);
    });
    return most;
  }

  [[nodiscard]] int here() const { return static_cast<int>(code_.size()); }
  template <class Code>
  int emit(Code opcode, const Words& operands) {
    code_.push_back(make_instruction(opcode, operands));
    return here() - 1;
  }
  /// Makes an instruction hold all that have followed it.
  void close(int position) { code_[position].length = here() - position; }

  [[nodiscard]] bool is_index(VariableId id) const { return routine_.variables[id].type == Type::kIndex; }
  RegisterFile& file_of(VariableId id) { return is_index(id) ? indices_ : reals_; }

  Words allocate(const std::vector<VariableId>& ids) {
    Words words;
    for (const VariableId id : ids) words.push_back(registers_[id] = file_of(id).take());
    return words;
  }

  int word_of(VariableId id) {
    const ir::Variable& variable = routine_.variables[id];
    if (variable.kind == ir::Variable::Kind::kTable) return listing_.indices[static_cast<std::size_t>(variable.number)];
    const std::optional<double> number = liveness_.constant(id);
    return number ? assembly_.constant(variable.type, *number) : registers_[id];
  }

  Words operands_of(const Step& step) {
    Words words;
    for (const VariableId id : liveness_.operands_of(step)) words.push_back(word_of(id));
    return words;
  }

  [[nodiscard]] StepList emitted_steps(const ir::Steps& steps) const {
    StepList list;
    for (const Step& step : steps) {
      if (!liveness_.is_elided(step)) list.push_back(&step);
    }
    return list;
  }

  void assemble(const StepList& steps) {
    for (const Step* step : steps) assemble(*step);
  }

  void assemble(const Step& step) {
    if (step.kind == Step::Kind::kCall) return assemble_call(step);
    emit_structure(step);
    for (const VariableId id : liveness_.dying_at(step)) file_of(id).give_back(registers_[id]);
  }

  /// A result may take the register of an operand.
  void assemble_call(const Step& step) {
    const Words operands = operands_of(step);
    const auto release = [&](bool results) {
      for (const VariableId id : liveness_.dying_at(step)) {
        if ((std::ranges::count(step.results, id) > 0) == results) file_of(id).give_back(registers_[id]);
      }
    };
    release(false);
    Words words = allocate(step.results);
    words.insert(words.end(), operands.begin(), operands.end());
    if (const std::optional<TableLoad> load = liveness_.as_table_load(step)) {
      words.push_back(load->shift);
      emit(Opcode::kLoadAt, words);
    } else {
      emit(step.callee.primitive, words);
      code_.back().distribution = static_cast<short>(step.callee.distribution);
    }
    release(true);
  }

  void emit_structure(const Step& step) {
    switch (step.kind) {
      case Step::Kind::kTotal:
        emit(Opcode::kZero, allocate(step.results));
        return;
      case Step::Kind::kAdd:
      case Step::Kind::kAddPart:
        emit(step.operands.size() == 2 ? Opcode::kAccumulate : Opcode::kAccumulateProduct, operands_of(step));
        return;
      case Step::Kind::kFor:
      case Step::Kind::kSum:
        return step.is_chunked ? emit_chunks(step) : emit_loop(step);
      case Step::Kind::kSwitch:
        return emit_switch(step);
      case Step::Kind::kRun:
        return emit_run(step);
      default:
        return emit_search(step);
    }
  }

  void emit_run(const Step& step) {
    const Assembled& callee = assembly_.routines[step.routine];
    Words words{callee.position, static_cast<int>(callee.parameters.size())};
    for (std::size_t i = 0; i < callee.parameters.size(); ++i)
      words.insert(words.end(), {callee.parameters[i], word_of(step.operands[i])});
    emit(Opcode::kRun, words);
  }

  void emit_switch(const Step& step) {
    const int position = emit(Opcode::kSwitch, operands_of(step));
    for (std::size_t i = 0; i < step.blocks.size(); ++i) emit(Opcode::kOperands, {});
    for (std::size_t i = 0; i < step.blocks.size(); ++i) {
      const int begin = here();
      assemble(emitted_steps(step.blocks[i]));
      code_[position + 1 + i] = make_instruction(Opcode::kOperands, Words{begin - position, here() - position});
    }
    close(position);
  }

  /// Passes that run together must still add to each total in their own order.
  [[nodiscard]] bool can_be_batched(const Step& loop, const StepList& body) const {
    if (loop.kind == Step::Kind::kFor && liveness_.constant(loop.operands[2]) == 0.0) return false;
    std::set<VariableId> totals;
    return std::ranges::all_of(body, [&](const Step* step) {
      return step->adds_to_total() ? totals.insert(step->operands[0]).second : step->kind == Step::Kind::kCall;
    });
  }

  void emit_loop(const Step& step) {
    const StepList body = emitted_steps(step.blocks[0]);
    const Words words{allocate(step.parameters)[0], word_of(step.operands[0]), word_of(step.operands[1]),
                      step.kind == Step::Kind::kFor ? word_of(step.operands[2]) : assembly_.constant(Type::kIndex, 1)};
    const bool is_batched = can_be_batched(step, body);
    const int position = emit(is_batched ? Opcode::kBatchedLoop : Opcode::kLoop, words);
    if (is_batched) {
      for (const VariableId id : liveness_.captured_by(step))
        emit(is_index(id) ? Opcode::kRepeatIndex : Opcode::kRepeatReal, {registers_[id]});
      code_[position].operands[words.size()] = here() - position - 1;
      assemble_batched(body);
    } else {
      assemble(body);
    }
    close(position);
  }

  void emit_chunks(const Step& step) {
    const int position = emit(Opcode::kChunks, {});
    Words spares;
    for (const VariableId total : step.totals)
      emit(Opcode::kOperands, {registers_[total], spares.emplace_back(reals_.take())});
    Words reals;
    Words indices;
    if (step.kind == Step::Kind::kFor) indices.push_back(word_of(step.operands[2]));
    for (const VariableId id : liveness_.captured_by(step)) (is_index(id) ? indices : reals).push_back(registers_[id]);
    for (const Words* registers : {&reals, &indices}) {
      for (const int offset : *registers) emit(Opcode::kOperands, {offset});
    }
    emit_loop(step);
    code_[position] =
        make_instruction(Opcode::kChunks, Words{static_cast<int>(spares.size()), static_cast<int>(reals.size()),
                                                static_cast<int>(indices.size()), step.cost_of_pass});
    close(position);
    for (const int spare : spares) reals_.give_back(spare);
  }

  /// Two steps may add to the same adjoint in different passes, so from the first such on the passes take turns.
  void assemble_batched(const StepList& body) {
    if (std::ranges::count_if(body, adds_to_adjoints) < 2) return assemble(body);
    const auto first = std::ranges::find_if(body, adds_to_adjoints);
    assemble(StepList(body.begin(), first));
    const int position = emit(Opcode::kPassByPass, {});
    assemble(StepList(first, body.end()));
    close(position);
  }

  /// The packs of a slice or a flip finish at different times. Its density gets its own copy of what it reads, in which
  /// the packs that are left can be compacted.
  void emit_search(const Step& step) {
    constexpr int kWordsOfView = 2;
    const auto views = kWordsOfView * std::ranges::count_if(step.callee.argument_types(), ir::is_view);
    const bool ends_unevenly = step.callee == Primitive::slice || step.callee == Primitive::slice_unless ||
                               step.callee == Primitive::flip_and_redraw;
    Words words = operands_of(step);
    words.pop_back();
    const int position = emit(step.callee.primitive, Words(words.begin(), words.begin() + views));
    emit(Opcode::kOperands, Words(words.begin() + views, words.end()));
    emit(Opcode::kOperands, allocate(step.parameters));
    emit(Opcode::kOperands, allocate(step.results));

    std::map<VariableId, int> originals;
    const int copies = emit(Opcode::kOperands, {});
    for (const VariableId id : liveness_.captured_by(step)) {
      if (is_index(id) || !ends_unevenly) continue;
      originals[id] = registers_[id];
      emit(Opcode::kOperands, {allocate({id})[0], originals[id]});
    }
    close(copies);
    assemble(emitted_steps(step.blocks[0]));
    code_[position].operands[kSearchSize] = static_cast<int>(step.parameters.size());
    code_[position].operands[kSearchLogDensity] = operands_of(step).back();
    close(position);
    for (const auto& [id, original] : originals) reals_.give_back(std::exchange(registers_[id], original));
  }

  const ir::Listing& listing_;
  const ir::Routine& routine_;
  Assembly& assembly_;
  Bytecode& code_;
  Liveness liveness_;
  RegisterFile reals_;
  RegisterFile indices_;
  Words registers_;  // by variable
};

/// Appends the routine that fills the constants' registers, and returns its position.
int add_set_up(Assembly& assembly) {
  Bytecode& code = assembly.code;
  const std::size_t position = code.size();
  code.push_back(make_instruction(Opcode::kRoutine, {}));
  for (const auto& [bits, offset] : assembly.real_constants)
    code.push_back(
        make_instruction(Opcode::kSetReal, Words{offset, static_cast<int>(bits), static_cast<int>(bits >> 32)}));
  for (const auto& [number, offset] : assembly.index_constants)
    code.push_back(make_instruction(Opcode::kSetIndex, Words{offset, number}));
  code[position].length = static_cast<int>(code.size() - position);
  return static_cast<int>(position);
}

}  // namespace

Bytecode assemble(const ir::Listing& listing) {
  Assembly assembly;
  Words header(kMostOperands);
  for (const ir::Routine& routine : listing.routines) {
    const Assembled done = Assembler(listing, routine, assembly).run();
    const auto* const entry = std::ranges::find(kEntryNames, routine.name);
    if (entry != kEntryNames.end()) header[entry - kEntryNames.begin()] = done.position;
    header[kRealRegisters] = std::max(header[kRealRegisters], done.real_registers);
    header[kIndexRegisters] = std::max(header[kIndexRegisters], done.index_registers);
    assembly.routines.push_back(done);
  }
  header[kSetUpEntry] = add_set_up(assembly);
  header[kRealRegisters] = std::max(header[kRealRegisters], static_cast<int>(assembly.real_constants.size()));
  header[kIndexRegisters] = std::max(header[kIndexRegisters], static_cast<int>(assembly.index_constants.size()));
  assembly.code[0] = make_instruction(Opcode::kOperands, header);
  return std::move(assembly.code);
}

Bytecode finite_chain_bytecode() {
  Bytecode code{make_instruction(Opcode::kOperands, {})};
  for (const auto& [entry, opcode] :
       {std::pair(kSweepEntry, Opcode::kMarkovSweep), {kDeriveEntry, Opcode::kMarkovDerive}}) {
    code[0].operands[entry] = static_cast<int>(code.size());
    code.push_back(make_instruction(Opcode::kRoutine, {}));
    code.back().length = 2;
    code.push_back(make_instruction(opcode, {}));
  }
  return code;
}

}  // namespace manychain::interpret
