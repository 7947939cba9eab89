#include "emit/simd.h"

#include <vector>

#include "emit/binaryen_api.h"

namespace hotshard {
namespace {

struct LaneOpcodes {
  BinaryenOp splat;
  BinaryenOp subtract;
  BinaryenOp at_most;
  BinaryenOp narrow;  ///< two vectors of these lanes into one of half-width lanes
};

LaneOpcodes opcodes_for(uint32_t width) {
  if (width == 1) {
    return {BinaryenSplatVecI8x16(), BinaryenSubVecI8x16(), BinaryenLeUVecI8x16(), 0};
  }
  if (width == 2) {
    return {BinaryenSplatVecI16x8(), BinaryenSubVecI16x8(), BinaryenLeUVecI16x8(),
            BinaryenNarrowSVecI16x8ToVecI8x16()};
  }
  return {BinaryenSplatVecI32x4(), BinaryenSubVecI32x4(), BinaryenLeUVecI32x4(),
          BinaryenNarrowSVecI32x4ToVecI16x8()};
}

Scalar splat(uint32_t width, Scalar value) {
  return value.emitter->keep(WasmType::v128, BinaryenUnary(module_of(*value.emitter),
                                                           opcodes_for(width).splat, use(value)));
}

}  // namespace

SimdRange::SimdRange(uint32_t width, Scalar lowest, Scalar span)
    : width_(width), lowest_(splat(width, lowest)), span_(splat(width, span)) {}

Scalar SimdRange::test(Scalar address) const {
  Emitter& emitter = *address.emitter;
  BinaryenModuleRef module = module_of(emitter);
  const LaneOpcodes opcodes = opcodes_for(width_);
  std::vector<BinaryenExpressionRef> masks(width_);
  for (uint32_t i = 0; i < width_; ++i) {
    BinaryenExpressionRef codes = use(emitter.load(WasmType::v128, address, i * 16));
    masks[i] =
        BinaryenBinary(module, opcodes.at_most,
                       BinaryenBinary(module, opcodes.subtract, codes, use(lowest_)), use(span_));
  }
  for (uint32_t width = width_; width > 1; width /= 2) {
    for (size_t i = 0; i < width / 2; ++i) {
      masks[i] =
          BinaryenBinary(module, opcodes_for(width).narrow, masks[2 * i], masks[(2 * i) + 1]);
    }
  }
  return emitter.keep(WasmType::i32, BinaryenUnary(module, BinaryenBitmaskVecI8x16(), masks[0]));
}

}  // namespace hotshard
