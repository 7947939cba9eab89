#include "emit/function_splitter.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

#include "base/interrupt.h"
#include "program/kernel.h"

namespace hotshard {
namespace {

using Expression = BinaryenExpressionRef;
using Expressions = std::vector<Expression>;

/// Several times the statements that move the locals, which a piece adds.
constexpr uint32_t piece_statements = max_unsplit_statements / 2;
/// The frame starts with the number of the jump, and then has a slot for each local.
constexpr uint32_t slot_bytes = 16;

/// One or more statements.
struct Part {
  void add(const Part& other) {
    statements += other.statements;
    for (const std::string_view label : other.exits) {
      if (!std::ranges::contains(exits, label)) exits.push_back(label);
    }
  }

  Expression code = nullptr;
  uint32_t statements = 0;
  /// The labels outside it that it jumps to. Binaryen keeps their names, with a 0 after each.
  std::vector<std::string_view> exits{};
};

class Splitter {
 public:
  Splitter(ModuleBuilder& builder, uint32_t parameter_count, std::span<const WasmType> locals)
      : builder_(builder),
        module_(module_of(builder)),
        parameter_count_(parameter_count),
        locals_(locals),
        frame_(builder.add_workspace(locals.size() * slot_bytes)) {}

  Expression split_body(Expression body) { return block({find_workspace(), split(body).code}); }

 private:
  Part split(Expression code) {
    const BinaryenExpressionId id = BinaryenExpressionGetId(code);
    if (id == BinaryenBlockId()) return split_block(code);
    if (id == BinaryenBreakId()) return {code, 1, {BinaryenBreakGetName(code)}};
    if (id == BinaryenLoopId()) {
      Part loop = split(BinaryenLoopGetBody(code));
      loop.code = BinaryenLoop(module_, BinaryenLoopGetName(code), loop.code);
      std::erase(loop.exits, BinaryenLoopGetName(code));
      return loop;
    }
    if (id != BinaryenIfId()) return {code, 1};
    Part choice = split(BinaryenIfGetIfTrue(code));
    const Expression if_false = BinaryenIfGetIfFalse(code);
    const Part otherwise = if_false != nullptr ? split(if_false) : Part();
    choice.add(otherwise);
    choice.code = BinaryenIf(module_, BinaryenIfGetCondition(code), choice.code, otherwise.code);
    return choice;
  }

  Part split_block(Expression code) {
    Part whole;
    std::vector<Expressions> runs(1);
    uint32_t run_statements = 0;
    for (BinaryenIndex index = 0; index < BinaryenBlockGetNumChildren(code); ++index) {
      count_work(1);
      const Part child = split(BinaryenBlockGetChildAt(code, index));
      whole.add(child);
      if (run_statements > 0 && run_statements + child.statements > piece_statements) {
        runs.emplace_back();
        run_statements = 0;
      }
      runs.back().push_back(child.code);
      run_statements += child.statements;
    }
    if (whole.statements > piece_statements) {
      runs = {call_pieces(runs, whole.exits)};
      whole.statements = runs.front().size();
    }
    const char* label = BinaryenBlockGetName(code);
    whole.code = block(runs.front(), label);
    if (label != nullptr) std::erase(whole.exits, label);
    return whole;
  }

  Expressions call_pieces(std::span<const Expressions> runs,
                          std::span<const std::string_view> exits) {
    Expressions calls;
    for (const Expressions& run : runs) {
      Expressions arguments;
      for (uint32_t index = 0; index < parameter_count_; ++index) arguments.push_back(get(index));
      calls.push_back(BinaryenCall(module_, builder_.function_name(define_piece(run, exits)),
                                   arguments.data(), arguments.size(), BinaryenTypeNone()));
      calls.push_back(BinaryenBreak(module_, "called", load(0, WasmType::i32), nullptr));
    }
    Expressions code;
    save_locals(code);
    code.push_back(block(calls, "called"));
    restore_locals(code);
    for (uint32_t index = 0; index < exits.size(); ++index) {
      const Expression is_taken =
          BinaryenBinary(module_, BinaryenEqInt32(), load(0, WasmType::i32), number(index + 1));
      code.push_back(BinaryenBreak(module_, exits[index].data(), is_taken, nullptr));
    }
    return code;
  }

  /// In the piece, each label outside the run ends a block that is followed by its number.
  uint32_t define_piece(Expressions run, std::span<const std::string_view> exits) {
    for (uint32_t index = 0;; ++index) {
      run.push_back(store(0, WasmType::i32, number(index)));
      if (index == exits.size()) break;
      run.push_back(BinaryenBreak(module_, "ran", nullptr, nullptr));
      run = {block(run, exits[index].data())};
    }
    Expressions code{find_workspace()};
    restore_locals(code);
    code.push_back(block(run, "ran"));
    save_locals(code);
    const uint32_t function = builder_.declare_function("piece");
    builder_.define_function(function, parameter_count_, WasmType::none, locals_, block(code));
    return function;
  }

  void save_locals(Expressions& code) {
    for (uint32_t index = 0; index + 1 < locals_.size(); ++index) {
      code.push_back(
          store(index + 1, locals_[index], get(parameter_count_ + index, locals_[index])));
    }
  }

  void restore_locals(Expressions& code) {
    for (uint32_t index = 0; index + 1 < locals_.size(); ++index) {
      code.push_back(
          BinaryenLocalSet(module_, parameter_count_ + index, load(index + 1, locals_[index])));
    }
  }

  /// The last local, which stays out of the frame.
  [[nodiscard]] uint32_t workspace_local() const { return parameter_count_ + locals_.size() - 1; }

  Expression find_workspace() {
    return BinaryenLocalSet(module_, workspace_local(),
                            BinaryenLoad(module_, 4, false, offsetof(KernelCall, workspace), 0,
                                         BinaryenTypeInt32(), get(0), nullptr));
  }

  Expression load(uint32_t slot, WasmType type) {
    return BinaryenLoad(module_, size_of(type), false, frame_ + (slot * slot_bytes), 0,
                        binaryen_type(type), get(workspace_local()), nullptr);
  }

  Expression store(uint32_t slot, WasmType type, Expression value) {
    return BinaryenStore(module_, size_of(type), frame_ + (slot * slot_bytes), 0,
                         get(workspace_local()), value, binaryen_type(type), nullptr);
  }

  Expression get(uint32_t local, WasmType type = WasmType::i32) {
    return BinaryenLocalGet(module_, local, binaryen_type(type));
  }

  Expression number(uint32_t value) {
    return BinaryenConst(module_, BinaryenLiteralInt32(static_cast<int32_t>(value)));
  }

  Expression block(Expressions code, const char* label = nullptr) {
    return BinaryenBlock(module_, label, code.data(), code.size(), BinaryenTypeAuto());
  }

  ModuleBuilder& builder_;
  BinaryenModuleRef module_;
  uint32_t parameter_count_;
  std::span<const WasmType> locals_;
  uint32_t frame_;
};

}  // namespace

BinaryenExpressionRef split_function(ModuleBuilder& module, BinaryenExpressionRef body,
                                     uint32_t parameter_count, std::vector<WasmType>& locals) {
  locals.push_back(WasmType::i32);
  return Splitter(module, parameter_count, locals).split_body(body);
}

}  // namespace hotshard
