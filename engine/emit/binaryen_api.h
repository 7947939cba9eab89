// Binaryen's C API, for the few files that build its expressions.
#pragma once

#include <binaryen-c.h>

#include "emit/module_builder.h"

namespace hotshard {

BinaryenType binaryen_type(WasmType type);

inline BinaryenModuleRef module_of(const ModuleBuilder& builder) {
  return static_cast<BinaryenModuleRef>(builder.handle());
}

}  // namespace hotshard
