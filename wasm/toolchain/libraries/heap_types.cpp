// Stands in for Binaryen's ir/module-utils.cpp, which walks all code for the types of garbage
// collection and sorts them by use. The engine's modules have only their functions' signatures.
#include "ir/module-utils.h"

namespace wasm::ModuleUtils {

IndexedHeapTypes getOptimizedIndexedHeapTypes(Module& wasm) {
  IndexedHeapTypes indexed;
  for (const auto& function : wasm.functions) {
    if (indexed.indices.emplace(function->type, indexed.types.size()).second) {
      indexed.types.push_back(function->type);
    }
  }
  return indexed;
}

}  // namespace wasm::ModuleUtils
