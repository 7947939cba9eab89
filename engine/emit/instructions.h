// One function as the emitter has recorded it, and the Binaryen expressions that it becomes.
//
// The emitter keeps every result in a variable, since it cannot know who will read it. Most are
// read once, by the very next instruction. Those are nested in their reader and need no local,
// which makes the module about a quarter smaller.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace hotshard {

class ModuleBuilder;

enum class WasmType : uint8_t { none, i32, i64, f32, f64 };

uint32_t size_of(WasmType type);

/// Where a variable is kept. Variables that never live at the same time share one.
struct Home {
  WasmType type = WasmType::none;
  bool is_local = true;
  uint32_t place = 0;  ///< the local's number, or an offset into the workspace
};

struct Argument {
  WasmType type = WasmType::none;
  bool is_constant = true;
  int64_t bits = 0;  ///< the constant (a float as a double's bits), or the variable's number
};

struct Instruction {
  enum class Kind : uint8_t {
    copy,
    unary,   ///< `detail` is a BinaryenOp
    binary,  ///< the same
    select,  ///< if true, if false, and the condition
    load,    ///< `detail` is the offset
    store,   ///< the same
    fill,
    call,         ///< of the import `callee`
    call_kernel,  ///< `detail` is the function
    sequence,     ///< its arguments are instructions
    block,        ///< the same, and `detail` is the label
    loop,         ///< the same
    branch,       ///< `detail` is a sequence, and `otherwise` another
    jump,         ///< `detail` is the label; it may have a condition
    unreachable,
  };
  static constexpr uint32_t none = UINT32_MAX;

  Kind kind = Kind::copy;
  WasmType type = WasmType::none;  ///< of its result
  uint8_t size = 0;                ///< of a load or a store
  uint32_t detail = 0;
  uint32_t otherwise = none;
  const char* callee = nullptr;
  uint32_t target = none;  ///< the variable that takes its result
  // In Instructions::arguments, or Instructions::nested.
  uint32_t first = 0;
  uint32_t count = 0;
};

struct Instructions {
  struct Variable {
    Home home;
    uint32_t reads = 0;
  };

  /// Adds the function to the module. `body` is a sequence.
  void define(ModuleBuilder& module, uint32_t function, uint32_t body,
              std::optional<Argument> result) const;

  std::vector<Instruction> all;
  std::vector<Argument> arguments;
  std::vector<uint32_t> nested;
  std::vector<Variable> variables;  ///< the parameters come first
  uint32_t parameter_count = 0;
  uint32_t local_count = 0;  ///< with the parameters
  uint32_t workspace = 0;    ///< the variable with its address, if any home is there
};

}  // namespace hotshard
