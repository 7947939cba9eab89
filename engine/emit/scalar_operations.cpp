// Arithmetic, comparison and conversion of the emitter's scalars.
#include <binaryen-c.h>

#include <array>

#include "base/error.h"
#include "emit/emitter.h"

namespace hotshard {
namespace {

using Kind = Instruction::Kind;
using Opcode = BinaryenOp (*)();
/// For i32, i64, f32 and f64.
using Opcodes = std::array<Opcode, 4>;

// In the order of Binary.
constexpr std::array<Opcodes, 18> binary_opcodes{{
    {BinaryenAddInt32, BinaryenAddInt64, BinaryenAddFloat32, BinaryenAddFloat64},
    {BinaryenSubInt32, BinaryenSubInt64, BinaryenSubFloat32, BinaryenSubFloat64},
    {BinaryenMulInt32, BinaryenMulInt64, BinaryenMulFloat32, BinaryenMulFloat64},
    {BinaryenDivSInt32, BinaryenDivSInt64, BinaryenDivFloat32, BinaryenDivFloat64},
    {BinaryenDivUInt32, BinaryenDivUInt64},
    {BinaryenRemSInt32, BinaryenRemSInt64},
    {BinaryenAndInt32, BinaryenAndInt64},
    {BinaryenOrInt32, BinaryenOrInt64},
    {BinaryenXorInt32, BinaryenXorInt64},
    {BinaryenShlInt32, BinaryenShlInt64},
    {BinaryenShrSInt32, BinaryenShrSInt64},
    {BinaryenShrUInt32, BinaryenShrUInt64},
    {BinaryenEqInt32, BinaryenEqInt64, BinaryenEqFloat32, BinaryenEqFloat64},
    {BinaryenNeInt32, BinaryenNeInt64, BinaryenNeFloat32, BinaryenNeFloat64},
    {BinaryenLtSInt32, BinaryenLtSInt64, BinaryenLtFloat32, BinaryenLtFloat64},
    {BinaryenLeSInt32, BinaryenLeSInt64, BinaryenLeFloat32, BinaryenLeFloat64},
    {BinaryenLtUInt32, BinaryenLtUInt64},
    {BinaryenLeUInt32, BinaryenLeUInt64},
}};

// In the order of Unary.
constexpr std::array<Opcodes, 10> unary_opcodes{{
    {BinaryenEqZInt32, BinaryenEqZInt64},
    {BinaryenCtzInt32, BinaryenCtzInt64},
    {BinaryenClzInt32, BinaryenClzInt64},
    {nullptr, nullptr, BinaryenNegFloat32, BinaryenNegFloat64},
    {nullptr, nullptr, BinaryenAbsFloat32, BinaryenAbsFloat64},
    {nullptr, nullptr, BinaryenCeilFloat32, BinaryenCeilFloat64},
    {nullptr, nullptr, BinaryenFloorFloat32, BinaryenFloorFloat64},
    {nullptr, nullptr, BinaryenTruncFloat32, BinaryenTruncFloat64},
    {nullptr, nullptr, BinaryenNearestFloat32, BinaryenNearestFloat64},
    {nullptr, nullptr, BinaryenSqrtFloat32, BinaryenSqrtFloat64},
}};

// By the result's type, then the operand's.
constexpr std::array<Opcodes, 4> conversion_opcodes{{
    {nullptr, BinaryenWrapInt64, BinaryenTruncSatSFloat32ToInt32, BinaryenTruncSatSFloat64ToInt32},
    {BinaryenExtendSInt32, nullptr, BinaryenTruncSatSFloat32ToInt64,
     BinaryenTruncSatSFloat64ToInt64},
    {BinaryenConvertSInt32ToFloat32, BinaryenConvertSInt64ToFloat32, nullptr,
     BinaryenDemoteFloat64},
    {BinaryenConvertSInt32ToFloat64, BinaryenConvertSInt64ToFloat64, BinaryenPromoteFloat32,
     nullptr},
}};

constexpr Opcodes reinterpret_opcodes{BinaryenReinterpretInt32, BinaryenReinterpretInt64,
                                      BinaryenReinterpretFloat32, BinaryenReinterpretFloat64};

size_t index_of(WasmType type) { return static_cast<size_t>(type) - 1; }

bool is_integer(WasmType type) { return type == WasmType::i32 || type == WasmType::i64; }

uint32_t choose(const Opcodes& opcodes, WasmType type) {
  ensure(index_of(type) < opcodes.size() && opcodes[index_of(type)] != nullptr,
         "an operand type that has this operation");
  return opcodes[index_of(type)]();
}

Scalar apply(const Opcodes& opcodes, Scalar a, WasmType result) {
  return a.emitter->add({Kind::unary, result, 0, choose(opcodes, a.type)}, {a});
}

}  // namespace

Scalar binary(Binary op, Scalar a, Scalar b) {
  ensure(a.type == b.type, "operands of one type");
  return a.emitter->add({Kind::binary, op >= Binary::equal ? WasmType::i32 : a.type, 0,
                         choose(binary_opcodes[static_cast<size_t>(op)], a.type)},
                        {a, b});
}

Scalar binary(Binary op, Scalar a, int64_t b) {
  return binary(op, a, a.emitter->constant(a.type, b));
}

Scalar operator>(Scalar a, int64_t b) { return a.emitter->constant(a.type, b) < a; }
Scalar operator>=(Scalar a, int64_t b) { return a.emitter->constant(a.type, b) <= a; }

Scalar unary(Unary op, Scalar a) {
  return apply(unary_opcodes[static_cast<size_t>(op)], a,
               op == Unary::is_zero ? WasmType::i32 : a.type);
}

Scalar select(Scalar condition, Scalar if_true, Scalar if_false) {
  ensure(condition.type == WasmType::i32 && if_true.type == if_false.type,
         "an i32 condition and choices of one type");
  return condition.emitter->add({Kind::select, if_true.type}, {if_true, if_false, condition});
}

Scalar convert(Scalar a, WasmType type) {
  if (a.type == type) {
    return a;
  }
  if (a.is_constant && is_integer(a.type) && is_integer(type)) {
    return a.emitter->constant(type, a.bits);
  }
  return apply(conversion_opcodes[index_of(type)], a, type);
}

Scalar zero_extend(Scalar a) { return apply({BinaryenExtendUInt32}, a, WasmType::i64); }

Scalar reinterpret(Scalar a) {
  constexpr std::array results{WasmType::f32, WasmType::f64, WasmType::i32, WasmType::i64};
  return apply(reinterpret_opcodes, a, results[index_of(a.type)]);
}

}  // namespace hotshard
