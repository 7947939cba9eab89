#include "bindings/module_loader.h"

#include <array>

#include "base/error.h"
#include "bindings/linkage.h"

// Defined in module_loader.cjs.
WASM_IMPORT(module_instantiate)
int module_instantiate(const std::byte* wasm, size_t size, const hotshard::FunctionPointer* imports,
                       size_t count, char* error, size_t room);
WASM_IMPORT(module_take_exports) void module_take_exports(hotshard::FunctionPointer* into);
WASM_IMPORT(module_release)
void module_release(const hotshard::FunctionPointer* exports, size_t count);

namespace hotshard {

std::vector<FunctionPointer> load_wasm_module(std::span<const std::byte> wasm,
                                              std::span<const FunctionPointer> imports) {
  std::array<char, 512> error{};
  const int count = module_instantiate(wasm.data(), wasm.size(), imports.data(), imports.size(),
                                       error.data(), error.size() - 1);
  if (count < 0) fail("XX000", concat("could not load the generated module: ", error.data()));
  std::vector<FunctionPointer> exports(count);
  module_take_exports(exports.data());
  return exports;
}

void unload_wasm_module(std::span<const FunctionPointer> exports) {
  module_release(exports.data(), exports.size());
}

}  // namespace hotshard
