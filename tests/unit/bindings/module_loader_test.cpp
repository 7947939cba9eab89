#include "bindings/module_loader.h"

#include <binaryen-c.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <stdexcept>

namespace hotshard {
namespace {

using Unary = int (*)(int);

int twice(int value) {
  if (value < 0) throw std::range_error("negative");
  return 2 * value;
}

/// Loads a module whose one export returns twice(x) + 1.
std::vector<FunctionPointer> load_twice_plus_one() {
  auto* module = BinaryenModuleCreate();
  const auto i32 = BinaryenTypeInt32();
  BinaryenAddMemoryImport(module, "0", "env", "memory", 0);
  BinaryenAddFunctionImport(module, "twice", "env", "twice", i32, i32);
  auto* argument = BinaryenLocalGet(module, 0, i32);
  auto* body =
      BinaryenBinary(module, BinaryenAddInt32(), BinaryenCall(module, "twice", &argument, 1, i32),
                     BinaryenConst(module, BinaryenLiteralInt32(1)));
  BinaryenAddFunction(module, "run", i32, i32, nullptr, 0, body);
  BinaryenAddFunctionExport(module, "run", "run");
  const auto written = BinaryenModuleAllocateAndWrite(module, nullptr);
  BinaryenModuleDispose(module);
  const std::unique_ptr<void, decltype(&std::free)> owner(written.binary, std::free);
  const std::array imports{reinterpret_cast<FunctionPointer>(twice)};
  return load_wasm_module({static_cast<std::byte*>(written.binary), written.binaryBytes}, imports);
}

TEST(ModuleLoader, CallsImportsAndLetsTheirExceptionsThrough) {
  const auto exports = load_twice_plus_one();
  ASSERT_EQ(exports.size(), 1);
  const auto run = reinterpret_cast<Unary>(exports[0]);
  EXPECT_EQ(run(20), 41);
  EXPECT_THROW(run(-1), std::range_error);
  unload_wasm_module(exports);
}

TEST(ModuleLoader, ReusesReleasedSlots) {
  const auto first = load_twice_plus_one();
  unload_wasm_module(first);
  const auto second = load_twice_plus_one();
  EXPECT_EQ(first, second);
  unload_wasm_module(second);
}

TEST(ModuleLoader, RefusesADamagedModule) {
  const std::array<std::byte, 4> damaged{};
  EXPECT_ANY_THROW(load_wasm_module(damaged, {}));
}

}  // namespace
}  // namespace hotshard
