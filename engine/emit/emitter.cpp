#include "emit/emitter.h"

#include <algorithm>
#include <bit>
#include <cstddef>

#include "base/error.h"
#include "base/interrupt.h"
#include "emit/binaryen_api.h"
#include "emit/function_splitter.h"
#include "program/kernel.h"
#include "runtime/kernel_support.h"

namespace hotshard {
namespace {

// V8 allows 50,000 locals, but its baseline compiler copies them all at every branch. Past the
// first number, values that last are kept in the workspace; past the second, all new ones are.
constexpr size_t max_lasting_locals = 160;
constexpr size_t max_locals = 320;

BinaryenLiteral literal_of(Scalar value) {
  switch (value.type) {
    case WasmType::i32: return BinaryenLiteralInt32(static_cast<int32_t>(value.bits));
    case WasmType::f32:
      return BinaryenLiteralFloat32(static_cast<float>(std::bit_cast<double>(value.bits)));
    case WasmType::f64: return BinaryenLiteralFloat64Bits(value.bits);
    default: return BinaryenLiteralInt64(value.bits);
  }
}

std::string name_of(Label label) { return concat('l', label.number); }

BinaryenExpressionRef as_expression(void* expression) {
  return static_cast<BinaryenExpressionRef>(expression);
}

}  // namespace

uint32_t size_of(WasmType type) { return type == WasmType::i32 || type == WasmType::f32 ? 4 : 8; }

Emitter::Emitter(ModuleBuilder& module, uint32_t parameter_count)
    : module_(module), parameter_count_(parameter_count) {}

Scalar Emitter::constant(WasmType type, int64_t value) {
  if (type == WasmType::f32 || type == WasmType::f64) {
    return floating(type, static_cast<double>(value));
  }
  return {this, type, Scalar::Place::constant,
          type == WasmType::i32 ? static_cast<int32_t>(value) : value};
}

Scalar Emitter::floating(WasmType type, double value) {
  return {this, type, Scalar::Place::constant, std::bit_cast<int64_t>(value)};
}

Scalar Emitter::parameter(uint32_t index) {
  return {this, WasmType::i32, Scalar::Place::local, index};
}

Scalar Emitter::new_local(WasmType type) {
  locals_.push_back(type);
  return {this, type, Scalar::Place::local, parameter_count_ + locals_.size() - 1};
}

Scalar Emitter::new_slot(WasmType type) {
  return {this, type, Scalar::Place::workspace, module_.add_workspace(size_of(type))};
}

Scalar Emitter::lasting(Scalar value) {
  if (live_.size() <= max_lasting_locals || value.place != Scalar::Place::local) {
    return value;
  }
  const Scalar slot = new_slot(value.type);
  set(slot, value);
  return slot;
}

Scalar Emitter::variable(WasmType type) {
  std::vector<Scalar>& unused = free_[static_cast<size_t>(type)];
  if (!unused.empty()) {
    live_.push_back(unused.back());
    unused.pop_back();
  } else if (locals_.size() < max_locals) {
    live_.push_back(new_local(type));
  } else {
    live_.push_back(new_slot(type));
  }
  return live_.back();
}

Scalar Emitter::variable(Scalar initial) { return keep(initial.type, read(initial)); }

void Emitter::release(size_t mark, std::span<const Scalar> kept) {
  size_t end = mark;
  for (const Scalar local : std::span(live_).subspan(mark)) {
    const auto is_same = [&](Scalar other) {
      return other.place == local.place && other.bits == local.bits;
    };
    if (std::ranges::any_of(kept, is_same)) {
      live_[end++] = local;
    } else {
      free_[static_cast<size_t>(local.type)].push_back(local);
    }
  }
  live_.resize(end);
}

void* Emitter::read(Scalar value) {
  BinaryenModuleRef module = module_of(*this);
  const BinaryenType type = binaryen_type(value.type);
  switch (value.place) {
    case Scalar::Place::constant: return BinaryenConst(module, literal_of(value));
    case Scalar::Place::local: return BinaryenLocalGet(module, value.bits, type);
    case Scalar::Place::workspace: break;
  }
  return BinaryenLoad(module, size_of(value.type), false, value.bits, 0, type, use(workspace()),
                      nullptr);
}

void Emitter::append(void* statement) {
  module_.count_statement();
  ++statement_count_;
  code_->push_back(statement);
}

void Emitter::assign(Scalar variable, void* expression) {
  ensure(variable.place != Scalar::Place::constant, "a variable to assign to");
  BinaryenModuleRef module = module_of(*this);
  if (variable.place == Scalar::Place::local) {
    append(BinaryenLocalSet(module, variable.bits, as_expression(expression)));
  } else {
    append(BinaryenStore(module, size_of(variable.type), variable.bits, 0, use(workspace()),
                         as_expression(expression), binaryen_type(variable.type), nullptr));
  }
}

Scalar Emitter::keep(WasmType type, void* expression) {
  count_work(units_per_node);
  const Scalar result = variable(type);
  assign(result, expression);
  return result;
}

void Emitter::set(Scalar variable, Scalar value) {
  ensure(variable.type == value.type, "a value of the variable's type");
  assign(variable, read(value));
}

Scalar Emitter::load(WasmType type, Scalar address, uint32_t offset, uint32_t size) {
  return keep(type, BinaryenLoad(module_of(*this), size == 0 ? size_of(type) : size, false, offset,
                                 0, binaryen_type(type), use(address), nullptr));
}

void Emitter::store(Scalar address, uint32_t offset, Scalar value, uint32_t size) {
  append(BinaryenStore(module_of(*this), size == 0 ? size_of(value.type) : size, offset, 0,
                       use(address), use(value), binaryen_type(value.type), nullptr));
}

void Emitter::fill_zero(Scalar address, Scalar size) {
  append(BinaryenMemoryFill(module_of(*this), use(address), use(i32(0)), use(size), nullptr));
}

void* Emitter::sequence(const Code& code, const char* label) {
  // Binaryen only reads the list, though its C API does not say so.
  auto* statements = reinterpret_cast<BinaryenExpressionRef*>(const_cast<void**>(code.data()));
  // To work out the type of a block with a label, Binaryen would walk all that is in it.
  return BinaryenBlock(module_of(*this), label, statements, code.size(),
                       label != nullptr ? BinaryenTypeNone() : BinaryenTypeAuto());
}

void* Emitter::sequence(const Body& body, const char* label) {
  Code code;
  capture(code, body);
  return sequence(code, label);
}

void Emitter::capture(Code& code, const Body& body) {
  Code* outer = std::exchange(code_, &code);
  body();
  code_ = outer;
}

void Emitter::insert(const Code& code) { code_->insert(code_->end(), code.begin(), code.end()); }

void Emitter::when(Scalar condition, const Body& then, const Body& otherwise) {
  void* if_true = sequence(then);
  void* if_false = otherwise ? sequence(otherwise) : nullptr;
  append(BinaryenIf(module_of(*this), use(condition), as_expression(if_true),
                    as_expression(if_false)));
}

void Emitter::block(const FunctionRef<void(Label end)>& body) {
  const Label end{label_count_++};
  append(sequence([&] { body(end); }, name_of(end).c_str()));
}

void Emitter::loop(const FunctionRef<void(Label again)>& body) {
  const Label again{label_count_++};
  void* statements = sequence([&] { body(again); });
  append(BinaryenLoop(module_of(*this), name_of(again).c_str(), as_expression(statements)));
}

void Emitter::count_up(Scalar index, Scalar end, uint32_t step, const Body& body) {
  when(below(index, end), [&] {
    loop([&](Label again) {
      body();
      set(index, index + step);
      jump_if(below(index, end), again);
    });
  });
}

void Emitter::jump(Label label) {
  append(BinaryenBreak(module_of(*this), name_of(label).c_str(), nullptr, nullptr));
}

void Emitter::jump_if(Scalar condition, Label label) {
  append(BinaryenBreak(module_of(*this), name_of(label).c_str(), use(condition), nullptr));
}

Scalar Emitter::call_import(std::string_view name, void (*function)(), WasmType result,
                            std::span<const WasmType> parameters,
                            std::span<const Scalar> arguments) {
  ensure(std::ranges::equal(parameters, arguments, {}, {}, &Scalar::type),
         "arguments of the parameters' types");
  std::vector<BinaryenExpressionRef> operands(arguments.size());
  std::ranges::transform(arguments, operands.begin(), use);
  BinaryenExpressionRef call =
      BinaryenCall(module_of(*this), module_.import_function(name, function, result, parameters),
                   operands.data(), operands.size(), binaryen_type(result));
  if (result != WasmType::none) {
    return keep(result, call);
  }
  append(call);
  return {};
}

void Emitter::call_kernel(uint32_t function) {
  BinaryenExpressionRef kernel_call = use(parameter(0));
  append(BinaryenCall(module_of(*this), module_.function_name(function), &kernel_call, 1,
                      BinaryenTypeNone()));
}

void Emitter::fail_if(Scalar condition, const char* sqlstate, const char* message) {
  if (condition.as_constant() == 0) {
    return;
  }
  // A literal has one address on every worker, since all run the same engine.
  const auto address = [&](const char* text) {
    return constant(WasmType::i32, reinterpret_cast<intptr_t>(text));
  };
  when(condition, [&] {
    call("raise_error", raise_error, address(sqlstate), address(message));
    // Never reached. It tells V8 that no register has to survive the call.
    append(BinaryenUnreachable(module_of(*this)));
  });
}

Scalar Emitter::call_member(uint32_t offset, WasmType type) {
  for (const auto& [known_offset, value] : call_members_) {
    if (known_offset == offset) {
      return value;
    }
  }
  const Scalar value = new_local(type);
  at_start([&] {
    assign(value, BinaryenLoad(module_of(*this), size_of(type), false, offset, 0,
                               binaryen_type(type), use(parameter(0)), nullptr));
  });
  call_members_.emplace_back(offset, value);
  return value;
}

Scalar Emitter::context() {
  ++context_uses_;
  return call_member(offsetof(KernelCall, context));
}

Scalar Emitter::workspace() { return call_member(offsetof(KernelCall, workspace)); }

Scalar Emitter::data(std::string_view bytes) {
  return call_member(offsetof(KernelCall, constants)) + module_.add_constant(bytes);
}

Scalar Emitter::bytes(std::string_view bytes) {
  return zero_extend(data(bytes)) | (uint64_t{bytes.size()} << 32U);
}

void Emitter::finish(uint32_t function, std::optional<Scalar> result) {
  // Reading the result may add to the prologue.
  void* value = result ? read(*result) : nullptr;
  Code code = prologue_;
  code.insert(code.end(), body_.begin(), body_.end());
  if (statement_count_ > max_unsplit_statements) {
    code = {split_function(module_, sequence(code), parameter_count_, locals_)};
  }
  if (result) {
    code.push_back(value);
  }
  module_.define_function(function, parameter_count_, result ? result->type : WasmType::none,
                          locals_, sequence(code));
}

}  // namespace hotshard
