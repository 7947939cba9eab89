#include "emit/instructions.h"

#include <array>
#include <bit>
#include <span>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"
#include "emit/binaryen_api.h"
#include "emit/function_splitter.h"

namespace hotshard {
namespace {

using Expression = BinaryenExpressionRef;
using Kind = Instruction::Kind;

/// Binaryen writes an expression by recursion.
constexpr uint32_t most_nesting = 12;

BinaryenLiteral literal_of(Argument value) {
  switch (value.type) {
    case WasmType::i32: return BinaryenLiteralInt32(static_cast<int32_t>(value.bits));
    case WasmType::f32:
      return BinaryenLiteralFloat32(static_cast<float>(std::bit_cast<double>(value.bits)));
    case WasmType::f64: return BinaryenLiteralFloat64Bits(value.bits);
    default: return BinaryenLiteralInt64(value.bits);
  }
}

/// Goes through each sequence from its end, so that a reader is met before what it reads.
class Translator {
 public:
  Translator(const Instructions& code, ModuleBuilder& builder, uint32_t nesting)
      : code_(code),
        builder_(builder),
        module_(module_of(builder)),
        nesting_(nesting),
        local_of_home_(code.local_count, Instruction::none) {}

  Expression sequence(const Instruction& list, const char* label = nullptr) {
    std::span<const uint32_t> before = std::span(code_.nested).subspan(list.first, list.count);
    std::vector<Expression> statements(before.size());
    auto first = statements.end();
    while (!before.empty()) {
      count_work(1);
      const Instruction& last = take_last(before);
      *--first = assign(last.target, translate(last, before, nesting_));
    }
    // To work out the type of a block with a label, Binaryen would walk all that is in it.
    return BinaryenBlock(module_, label, std::to_address(first), statements.end() - first,
                         label != nullptr ? BinaryenTypeNone() : BinaryenTypeAuto());
  }

  Expression read(Argument argument) {
    return argument.is_constant ? BinaryenConst(module_, literal_of(argument))
                                : load(static_cast<uint32_t>(argument.bits));
  }

  std::vector<WasmType> locals;  ///< those that are still used

 private:
  const Instruction& take_last(std::span<const uint32_t>& list) const {
    const uint32_t last = list.back();
    list = list.first(list.size() - 1);
    return code_.all[last];
  }

  uint32_t local_of(Home home) {
    if (home.place < code_.parameter_count) return home.place;
    uint32_t& local = local_of_home_[home.place];
    if (local == Instruction::none) {
      local = code_.parameter_count + locals.size();
      locals.push_back(home.type);
    }
    return local;
  }

  Expression load(uint32_t variable) {
    const Home home = code_.variables[variable].home;
    const BinaryenType type = binaryen_type(home.type);
    if (home.is_local) return BinaryenLocalGet(module_, local_of(home), type);
    return BinaryenLoad(module_, size_of(home.type), false, home.place, 0, type,
                        load(code_.workspace), nullptr);
  }

  Expression assign(uint32_t variable, Expression value) {
    if (variable == Instruction::none) return value;
    const Home home = code_.variables[variable].home;
    if (home.is_local) return BinaryenLocalSet(module_, local_of(home), value);
    return BinaryenStore(module_, size_of(home.type), home.place, 0, load(code_.workspace), value,
                         binaryen_type(home.type), nullptr);
  }

  /// What is nested keeps its order and sets no variable, so every argument keeps its value.
  Expression take(Argument argument, std::span<const uint32_t>& before, uint32_t nesting) {
    const auto variable = static_cast<uint32_t>(argument.bits);
    const bool nests = !argument.is_constant && nesting > 0 && !before.empty() &&
                       code_.all[before.back()].target == variable &&
                       code_.variables[variable].reads == 1;
    if (!nests) return read(argument);
    const Instruction& source = take_last(before);
    return translate(source, before, nesting - 1);
  }

  Expression translate(const Instruction& step, std::span<const uint32_t>& before,
                       uint32_t nesting) {
    const auto label = [&] { return concat('l', step.detail); };
    if (step.kind == Kind::block) return sequence(step, label().c_str());
    if (step.kind == Kind::loop) return BinaryenLoop(module_, label().c_str(), sequence(step));
    // The stack holds the arguments of the instructions that this one is nested in.
    const size_t base = stack_.size();
    stack_.resize(base + step.count);
    for (uint32_t i = step.count; i-- > 0;) {
      const Expression taken = take(code_.arguments[step.first + i], before, nesting);
      stack_[base + i] = taken;
    }
    const Expression result = step.kind == Kind::branch ? branch(step, stack_[base])
                              : step.kind == Kind::jump
                                  ? BinaryenBreak(module_, label().c_str(),
                                                  step.count > 0 ? stack_[base] : nullptr, nullptr)
                                  : apply(step, std::span(stack_).subspan(base));
    stack_.resize(base);
    return result;
  }

  Expression branch(const Instruction& step, Expression condition) {
    const Expression then = sequence(code_.all[step.detail]);
    return BinaryenIf(
        module_, condition, then,
        step.otherwise == Instruction::none ? nullptr : sequence(code_.all[step.otherwise]));
  }

  Expression apply(const Instruction& step, std::span<Expression> of) const {
    const BinaryenType type = binaryen_type(step.type);
    const auto op = static_cast<BinaryenOp>(step.detail);
    switch (step.kind) {
      case Kind::copy: return of[0];
      case Kind::unary: return BinaryenUnary(module_, op, of[0]);
      case Kind::binary: return BinaryenBinary(module_, op, of[0], of[1]);
      case Kind::select: return BinaryenSelect(module_, of[2], of[0], of[1], type);
      case Kind::load:
        return BinaryenLoad(module_, step.size, false, step.detail, 0, type, of[0], nullptr);
      case Kind::store:
        return BinaryenStore(module_, step.size, step.detail, 0, of[0], of[1],
                             binaryen_type(code_.arguments[step.first + 1].type), nullptr);
      case Kind::fill: return BinaryenMemoryFill(module_, of[0], of[1], of[2], nullptr);
      case Kind::call: return BinaryenCall(module_, step.callee, of.data(), of.size(), type);
      case Kind::call_kernel:
        return BinaryenCall(module_, builder_.function_name(step.detail), of.data(), 1, type);
      default: return BinaryenUnreachable(module_);
    }
  }

  const Instructions& code_;
  ModuleBuilder& builder_;
  BinaryenModuleRef module_;
  uint32_t nesting_;
  std::vector<uint32_t> local_of_home_;
  std::vector<Expression> stack_;
};

}  // namespace

void Instructions::define(ModuleBuilder& module, uint32_t function, uint32_t body,
                          std::optional<Argument> result) const {
  // The splitter measures a function by its statements.
  const bool is_long = all.size() > max_unsplit_statements;
  Translator translator(*this, module, is_long ? 0 : most_nesting);
  std::array<Expression, 2> parts{translator.sequence(all[body])};
  if (result) parts[1] = translator.read(*result);
  if (is_long) parts[0] = split_function(module, parts[0], parameter_count, translator.locals);
  module.define_function(
      function, parameter_count, result ? result->type : WasmType::none, translator.locals,
      BinaryenBlock(module_of(module), nullptr, parts.data(), result ? 2 : 1, BinaryenTypeAuto()));
}

}  // namespace hotshard
