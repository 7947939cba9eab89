// Binaryen's C API, for the few files that build its expressions.
#pragma once

#include <binaryen-c.h>

#include "emit/emitter.h"
#include "emit/module_builder.h"

namespace hotshard {

BinaryenType binaryen_type(WasmType type);

inline BinaryenModuleRef module_of(const Emitter& emitter) {
  return static_cast<BinaryenModuleRef>(emitter.module().handle());
}

/// A fresh expression that reads the value.
inline BinaryenExpressionRef use(Scalar value) {
  return static_cast<BinaryenExpressionRef>(value.emitter->read(value));
}

}  // namespace hotshard
