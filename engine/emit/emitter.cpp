#include "emit/emitter.h"

#include <algorithm>
#include <bit>
#include <cstddef>

#include "base/error.h"
#include "base/interrupt.h"
#include "emit/module_builder.h"
#include "program/kernel.h"
#include "runtime/kernel_support.h"

namespace hotshard {
namespace {

// V8 allows 50,000 locals, but its baseline compiler copies them all at every branch. Past the
// first number, values that last are kept in the workspace; past the second, all new ones are.
constexpr size_t max_lasting_locals = 160;
constexpr size_t max_locals = 320;

using Kind = Instruction::Kind;

}  // namespace

uint32_t size_of(WasmType type) { return type == WasmType::i32 || type == WasmType::f32 ? 4 : 8; }

Emitter::Emitter(ModuleBuilder& module, uint32_t parameter_count) : module_(module) {
  function_.parameter_count = parameter_count;
  for (uint32_t index = 0; index < parameter_count; ++index) new_variable(new_local(WasmType::i32));
}

Scalar Emitter::constant(WasmType type, int64_t value) {
  if (type == WasmType::f32 || type == WasmType::f64) {
    return floating(type, static_cast<double>(value));
  }
  return {this, type, true, type == WasmType::i32 ? static_cast<int32_t>(value) : value};
}

Scalar Emitter::floating(WasmType type, double value) {
  return {this, type, true, std::bit_cast<int64_t>(value)};
}

Scalar Emitter::parameter(uint32_t index) { return {this, WasmType::i32, false, index}; }

Home Emitter::new_slot(WasmType type) {
  // Counting two reads keeps the address in its local.
  read(workspace());
  function_.workspace = read(workspace()).bits;
  return {type, false, module_.add_workspace(size_of(type))};
}

Scalar Emitter::new_variable(Home home) {
  function_.variables.push_back({home});
  return {this, home.type, false, static_cast<int64_t>(function_.variables.size() - 1)};
}

Home Emitter::home_of(Scalar variable) const { return function_.variables[variable.bits].home; }

Scalar Emitter::lasting(Scalar value) {
  if (live_.size() <= max_lasting_locals || value.is_constant || !home_of(value).is_local) {
    return value;
  }
  const Scalar slot = new_variable(new_slot(value.type));
  set(slot, value);
  return slot;
}

Scalar Emitter::variable(WasmType type) {
  std::vector<Home>& unused = free_[static_cast<size_t>(type)];
  if (unused.empty())
    unused.push_back(function_.local_count < max_locals ? new_local(type) : new_slot(type));
  live_.push_back(new_variable(unused.back()));
  unused.pop_back();
  return live_.back();
}

Scalar Emitter::variable(Scalar initial) { return add({Kind::copy, initial.type}, {initial}); }

void Emitter::release(size_t mark, std::span<const Scalar> kept) {
  size_t end = mark;
  for (const Scalar variable : std::span(live_).subspan(mark)) {
    const auto is_same = [&](Scalar other) {
      return !other.is_constant && other.bits == variable.bits;
    };
    if (std::ranges::any_of(kept, is_same)) {
      live_[end++] = variable;
    } else {
      free_[static_cast<size_t>(variable.type)].push_back(home_of(variable));
    }
  }
  live_.resize(end);
}

Argument Emitter::read(Scalar value) {
  if (!value.is_constant) {
    ensure(value.emitter == this, "a variable of this function");
    ++function_.variables[value.bits].reads;
  }
  return {value.type, value.is_constant, value.bits};
}

uint32_t Emitter::record(const Instruction& instruction) {
  function_.all.push_back(instruction);
  return function_.all.size() - 1;
}

Scalar Emitter::add(Instruction instruction, std::span<const Scalar> arguments) {
  module_.count_statement();
  Scalar result;
  if (instruction.type != WasmType::none && instruction.target == Instruction::none) {
    count_work(units_per_node);
    result = variable(instruction.type);
    instruction.target = result.bits;
  }
  instruction.first = function_.arguments.size();
  instruction.count = arguments.size();
  for (const Scalar argument : arguments) function_.arguments.push_back(read(argument));
  code_->push_back(record(instruction));
  return result;
}

void Emitter::set(Scalar variable, Scalar value) {
  ensure(!variable.is_constant && variable.type == value.type, "a variable of the value's type");
  add({.kind = Kind::copy, .target = static_cast<uint32_t>(variable.bits)}, {value});
}

Scalar Emitter::load(WasmType type, Scalar address, uint32_t offset, uint32_t size) {
  return add({Kind::load, type, static_cast<uint8_t>(size == 0 ? size_of(type) : size), offset},
             {address});
}

void Emitter::store(Scalar address, uint32_t offset, Scalar value, uint32_t size) {
  add({.kind = Kind::store,
       .size = static_cast<uint8_t>(size == 0 ? size_of(value.type) : size),
       .detail = offset},
      {address, value});
}

void Emitter::fill_zero(Scalar address, Scalar size) { add({Kind::fill}, {address, i32(0), size}); }

uint32_t Emitter::record_list(Instruction list, const Code& code) {
  list.first = function_.nested.size();
  list.count = code.size();
  function_.nested.append_range(code);
  return record(list);
}

uint32_t Emitter::record_list(Instruction list, const Body& body) {
  Code code;
  capture(code, body);
  return record_list(list, code);
}

void Emitter::capture(Code& code, const Body& body) {
  Code* outer = std::exchange(code_, &code);
  body();
  code_ = outer;
}

void Emitter::insert(const Code& code) { code_->insert(code_->end(), code.begin(), code.end()); }

void Emitter::when(Scalar condition, const Body& then, const Body& otherwise) {
  Instruction branch{.kind = Kind::branch, .detail = record_list({Kind::sequence}, then)};
  if (otherwise) branch.otherwise = record_list({Kind::sequence}, otherwise);
  add(branch, {condition});
}

void Emitter::add_labelled(Kind kind, const FunctionRef<void(Label)>& body) {
  module_.count_statement();
  const Label label{label_count_++};
  const uint32_t list = record_list({.kind = kind, .detail = label.number}, [&] { body(label); });
  code_->push_back(list);
}

void Emitter::block(const FunctionRef<void(Label end)>& body) { add_labelled(Kind::block, body); }

void Emitter::loop(const FunctionRef<void(Label again)>& body) { add_labelled(Kind::loop, body); }

void Emitter::count_up(Scalar index, Scalar end, uint32_t step, const Body& body) {
  when(below(index, end), [&] {
    loop([&](Label again) {
      body();
      set(index, index + step);
      jump_if(below(index, end), again);
    });
  });
}

void Emitter::jump(Label label) { add({.kind = Kind::jump, .detail = label.number}, {}); }

void Emitter::jump_if(Scalar condition, Label label) {
  add({.kind = Kind::jump, .detail = label.number}, {condition});
}

Scalar Emitter::call_import(std::string_view name, void (*function)(), WasmType result,
                            std::span<const WasmType> parameters,
                            std::span<const Scalar> arguments) {
  ensure(std::ranges::equal(parameters, arguments, {}, {}, &Scalar::type),
         "arguments of the parameters' types");
  return add({.kind = Kind::call,
              .type = result,
              .callee = module_.import_function(name, function, result, parameters)},
             arguments);
}

void Emitter::call_kernel(uint32_t function) {
  add({.kind = Kind::call_kernel, .detail = function}, {parameter(0)});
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
    add({Kind::unreachable}, {});
  });
}

Scalar Emitter::call_member(uint32_t offset, WasmType type) {
  for (const auto& [known_offset, value] : call_members_) {
    if (known_offset == offset) {
      return value;
    }
  }
  const Scalar value = new_variable(new_local(type));
  at_start([&] {
    add({.kind = Kind::load,
         .type = type,
         .size = static_cast<uint8_t>(size_of(type)),
         .detail = offset,
         .target = static_cast<uint32_t>(value.bits)},
        {parameter(0)});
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
  prologue_.append_range(body_);
  function_.define(module_, function, record_list({Kind::sequence}, prologue_),
                   result ? std::optional(read(*result)) : std::nullopt);
}

}  // namespace hotshard
