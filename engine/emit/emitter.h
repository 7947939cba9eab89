// The lowest layer of code generation: typed wasm values and structured control flow. It is eager:
// each operation is appended at once and its result kept in a variable, so a value can be read any
// number of times, anywhere after it was made.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/bytes.h"
#include "base/function_ref.h"
#include "emit/instructions.h"

namespace hotshard {

class Emitter;

/// A constant or a variable. The operators below are signed and wrap, and a comparison gives an
/// i32. Both sides have one type; a plain number takes the type of the other side.
struct Scalar {
  Emitter* emitter = nullptr;
  WasmType type = WasmType::none;
  // As in Argument.
  bool is_constant = true;
  int64_t bits = 0;

  [[nodiscard]] std::optional<int64_t> as_constant() const {
    return is_constant ? std::optional(bits) : std::nullopt;
  }
};

// clang-format off
enum class Binary : uint8_t {
  add, subtract, multiply, divide, divide_unsigned, remainder, bit_and, bit_or, bit_xor,
  shift_left, shift_right, shift_right_unsigned,
  equal, not_equal, less, less_equal, less_unsigned, less_equal_unsigned,
};
enum class Unary : uint8_t {
  is_zero, trailing_zeros, leading_zeros, negate, absolute, ceiling, floor, truncate, nearest,
  square_root,
};
// clang-format on

/// Integer division traps on zero and on overflow: check first.
Scalar binary(Binary op, Scalar a, Scalar b);
Scalar binary(Binary op, Scalar a, int64_t b);
/// The first three are for integers, the others for floats.
Scalar unary(Unary op, Scalar a);
Scalar select(Scalar condition, Scalar if_true, Scalar if_false);
/// Numeric conversion, signed. From a float to an integer it truncates and saturates.
Scalar convert(Scalar a, WasmType type);
Scalar zero_extend(Scalar a);
/// The same bits, as a float or an integer.
Scalar reinterpret(Scalar a);

template <class T>
concept Operand = std::is_same_v<T, Scalar> || std::is_integral_v<T>;

// clang-format off
Scalar operator+(Scalar a, Operand auto b) { return binary(Binary::add, a, b); }
Scalar operator-(Scalar a, Operand auto b) { return binary(Binary::subtract, a, b); }
Scalar operator*(Scalar a, Operand auto b) { return binary(Binary::multiply, a, b); }
Scalar operator/(Scalar a, Operand auto b) { return binary(Binary::divide, a, b); }
Scalar operator%(Scalar a, Operand auto b) { return binary(Binary::remainder, a, b); }
Scalar operator&(Scalar a, Operand auto b) { return binary(Binary::bit_and, a, b); }
Scalar operator|(Scalar a, Operand auto b) { return binary(Binary::bit_or, a, b); }
Scalar operator^(Scalar a, Operand auto b) { return binary(Binary::bit_xor, a, b); }
Scalar operator<<(Scalar a, Operand auto b) { return binary(Binary::shift_left, a, b); }
Scalar operator>>(Scalar a, Operand auto b) { return binary(Binary::shift_right, a, b); }
Scalar operator==(Scalar a, Operand auto b) { return binary(Binary::equal, a, b); }
Scalar operator!=(Scalar a, Operand auto b) { return binary(Binary::not_equal, a, b); }
Scalar operator<(Scalar a, Operand auto b) { return binary(Binary::less, a, b); }
Scalar operator<=(Scalar a, Operand auto b) { return binary(Binary::less_equal, a, b); }
inline Scalar operator>(Scalar a, Scalar b) { return b < a; }
inline Scalar operator>=(Scalar a, Scalar b) { return b <= a; }
Scalar operator>(Scalar a, int64_t b);
Scalar operator>=(Scalar a, int64_t b);
inline Scalar operator!(Scalar a) { return unary(Unary::is_zero, a); }
inline Scalar is_nan(Scalar a) { return binary(Binary::not_equal, a, a); }
Scalar shift_unsigned(Scalar a, Operand auto b) { return binary(Binary::shift_right_unsigned, a, b); }
Scalar below(Scalar a, Operand auto b) { return binary(Binary::less_unsigned, a, b); }
Scalar at_most(Scalar a, Operand auto b) { return binary(Binary::less_equal_unsigned, a, b); }
// clang-format on

/// How wasm passes a C++ parameter or result. References are addresses.
template <class T>
consteval WasmType wasm_type_of() {
  if constexpr (std::is_void_v<T>) {
    return WasmType::none;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? WasmType::f32 : WasmType::f64;
  } else if constexpr (std::is_reference_v<T>) {
    return WasmType::i32;
  } else {
    static_assert(std::is_same_v<T, Bytes> || (std::is_scalar_v<T> && sizeof(T) <= 8));
    return sizeof(T) == 8 ? WasmType::i64 : WasmType::i32;
  }
}

/// Statements that are not yet part of a function.
using Code = std::vector<uint32_t>;

/// Where a jump goes: the end of a block, or the start of a loop.
struct Label {
  uint32_t number = 0;
};

/// Emits one function. Its first parameter is always the KernelCall.
class Emitter {
 public:
  using Body = FunctionRef<void()>;

  Emitter(ModuleBuilder& module, uint32_t parameter_count);
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;

  Scalar constant(WasmType type, int64_t value);
  Scalar i32(int32_t value) { return constant(WasmType::i32, value); }
  Scalar i64(int64_t value) { return constant(WasmType::i64, value); }
  Scalar floating(WasmType type, double value);
  Scalar parameter(uint32_t index);

  /// A local that `set` may change. Copying the Scalar does not copy the value.
  Scalar variable(Scalar initial);
  /// The same, holding anything until it is set.
  Scalar variable(WasmType type);
  void set(Scalar variable, Scalar value);

  /// Lets later code reuse the locals made since the mark, but for those that are kept.
  [[nodiscard]] size_t mark() const { return live_.size(); }
  void release(size_t mark, std::span<const Scalar> kept);
  /// The same value, moved out of its local if many are in use.
  Scalar lasting(Scalar value);

  /// With `size`, reads that many bytes as an unsigned integer, or writes the low ones.
  Scalar load(WasmType type, Scalar address, uint32_t offset = 0, uint32_t size = 0);
  void store(Scalar address, uint32_t offset, Scalar value, uint32_t size = 0);
  void fill_zero(Scalar address, Scalar size);

  void when(Scalar condition, const Body& then, const Body& otherwise = {});
  void block(const FunctionRef<void(Label end)>& body);
  /// Runs the body once, and again whenever it jumps to the label.
  void loop(const FunctionRef<void(Label again)>& body);
  /// Runs the body for `index` from its value up to `end`, unsigned, which it does not reach.
  void count_up(Scalar index, Scalar end, uint32_t step, const Body& body);
  void jump(Label label);
  void jump_if(Scalar condition, Label label);

  /// Appends to `code` instead of the current place. It lets a caller finish one branch after it
  /// has seen the others. Such code jumps only to labels that also enclose its final place.
  void capture(Code& code, const Body& body);
  void insert(const Code& code);
  /// Appends to the start of the function, where no value made so far may be read.
  void at_start(const Body& body) { capture(prologue_, body); }

  /// Calls a precompiled function, which may throw. `name` is a literal, for the module's text.
  template <class Result, class... Parameters>
  Scalar call(std::string_view name, Result (*function)(Parameters...),
              std::span<const Scalar> arguments) {
    static constexpr std::array<WasmType, sizeof...(Parameters)> types{
        wasm_type_of<Parameters>()...};
    return call_import(name, reinterpret_cast<void (*)()>(function), wasm_type_of<Result>(), types,
                       arguments);
  }
  template <class Result, class... Parameters>
  Scalar call(std::string_view name, Result (*function)(Parameters...),
              std::same_as<Scalar> auto... arguments) {
    static_assert(sizeof...(arguments) == sizeof...(Parameters));
    return call(name, function, std::array<Scalar, sizeof...(arguments)>{arguments...});
  }
  Scalar call_import(std::string_view name, void (*function)(), WasmType result,
                     std::span<const WasmType> parameters, std::span<const Scalar> arguments);
  /// Calls a function of this module that takes only the KernelCall.
  void call_kernel(uint32_t function);

  /// Fails the statement when the condition holds. Both strings are literals.
  void fail_if(Scalar condition, const char* sqlstate, const char* message);

  /// The FunctionContext, for a precompiled function that allocates.
  Scalar context();
  /// How often context() was asked for, which tells whether some code may use scratch memory.
  [[nodiscard]] uint32_t context_uses() const { return context_uses_; }
  /// Puts bytes in the program's constants, aligned to 8, and gives their address.
  Scalar data(std::string_view bytes);
  /// The same, as a Bytes word.
  Scalar bytes(std::string_view bytes);
  Scalar workspace();
  /// A member of the KernelCall that no kernel changes, read once at the function's start.
  Scalar call_member(uint32_t offset, WasmType type = WasmType::i32);

  /// Adds the function to the module, under a number from ModuleBuilder::declare_function.
  void finish(uint32_t function, std::optional<Scalar> result = std::nullopt);

  [[nodiscard]] ModuleBuilder& module() const { return module_; }

  /// Appends an instruction, and gives a new variable with its result if it has one.
  Scalar add(Instruction instruction, std::span<const Scalar> arguments);
  Scalar add(Instruction instruction, std::initializer_list<Scalar> arguments) {
    return add(instruction, std::span(arguments));
  }

 private:
  uint32_t record(const Instruction& instruction);
  uint32_t record_list(Instruction list, const Code& code);
  uint32_t record_list(Instruction list, const Body& body);
  void add_labelled(Instruction::Kind kind, const FunctionRef<void(Label)>& body);
  Argument read(Scalar value);
  Home new_local(WasmType type) { return {type, true, function_.local_count++}; }
  Home new_slot(WasmType type);
  Scalar new_variable(Home home);
  [[nodiscard]] Home home_of(Scalar variable) const;

  ModuleBuilder& module_;
  Instructions function_;
  std::vector<Scalar> live_;
  std::array<std::vector<Home>, static_cast<size_t>(WasmType::f64) + 1> free_;
  Code prologue_;
  Code body_;
  Code* code_ = &body_;
  uint32_t label_count_ = 0;
  uint32_t context_uses_ = 0;
  std::vector<std::pair<uint32_t, Scalar>> call_members_;
};

}  // namespace hotshard
