#include "emit/sql_value.h"

#include "emit/shape.h"
#include "types/numeric/numeric.h"

namespace hotshard {
namespace {

Bounds bounds_of(Type type) {
  if (type.id == TypeId::numeric && form_of(type) == Form::i64) {
    const int64_t largest = powers_of_ten[type.length] - 1;
    return {-largest, largest};
  }
  return facts_of(type.id).bounds;
}

}  // namespace

WasmType wasm_type(Form form) {
  switch (form) {
    case Form::i32: return WasmType::i32;
    case Form::f32: return WasmType::f32;
    case Form::f64: return WasmType::f64;
    default: return WasmType::i64;
  }
}

SqlValue make_value(Type type, Scalar value) {
  const Form form = form_of(type);
  return {.type = type,
          .form = form,
          .value = value,
          .scale = type.id == TypeId::numeric && form == Form::i64 ? type.scale : 0,
          .bounds = bounds_of(type)};
}

Scalar address_of(Scalar bytes) { return convert(bytes, WasmType::i32); }

Scalar size_of(Scalar bytes) { return convert(shift_unsigned(bytes, 32), WasmType::i32); }

Scalar make_bytes(Scalar address, Scalar size) {
  return zero_extend(address) | (zero_extend(size) << 32);
}

SqlValue boxed(const SqlValue& value) {
  if (value.type.id != TypeId::numeric || value.form == Form::bytes) {
    return value;
  }
  Emitter& emitter = *value.value.emitter;
  return unless_null(value.null, [&] {
    return SqlValue{
        .type = value.type,
        .form = Form::bytes,
        .value = emitter.call("box_decimal", box_decimal, emitter.context(), value.value,
                              value.value >> 63, emitter.i32(value.scale))};
  });
}

}  // namespace hotshard
