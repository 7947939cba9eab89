#include "codegen/operator/column_reader.h"

#include <cstddef>

#include "program/column_view.h"
#include "types/field.h"
#include "types/numeric/numeric.h"

namespace hotshard {
namespace {

/// The largest code of that many bytes. Two shifts, because one of 64 bits would be taken as none.
Scalar largest_code(Scalar width) {
  const Scalar half = zero_extend(width << 2);
  return ((width.emitter->i64(1) << half) << half) - 1;
}

/// The values of a numeric column that is stored in i64 form, and holds NaN.
SqlValue boxed_column(Scalar bits, Type type, std::optional<Scalar> null) {
  Emitter& emitter = *bits.emitter;
  return unless_null(null, [&] {
    return SqlValue{type, Form::bytes,
                    emitter.call("box_stored_decimal", box_stored_decimal, emitter.context(), bits,
                                 emitter.i32(type.scale))};
  });
}

}  // namespace

ColumnReader::ColumnReader(Scalar view, const Shape& shape)
    : emitter_(*view.emitter),
      shape_(shape),
      codes_(emitter_.load(WasmType::i32, view, offsetof(ColumnView, codes))),
      width_(emitter_.load(WasmType::i32, view, offsetof(ColumnView, width))),
      mask_(convert(largest_code(width_), code_type())) {
  if (shape.nullable) {
    nulls_ = emitter_.load(WasmType::i32, view, offsetof(ColumnView, nulls));
  }
  if (shape.form == Form::bytes) {
    offsets_ = emitter_.load(WasmType::i32, view, offsetof(ColumnView, offsets));
    heap_ = emitter_.load(WasmType::i32, view, offsetof(ColumnView, heap));
  } else {
    base_ = emitter_.load(code_type(), view, offsetof(ColumnView, base));
  }
}

WasmType ColumnReader::code_type() const {
  return shape_.form == Form::i64 || shape_.form == Form::f64 ? WasmType::i64 : WasmType::i32;
}

Scalar ColumnReader::code(Scalar row) const {
  return emitter_.load(code_type(), codes_ + (row * width_)) & mask_;
}

std::optional<Scalar> ColumnReader::null(Scalar row) const {
  if (!shape_.nullable) {
    return std::nullopt;
  }
  const Scalar byte = emitter_.load(WasmType::i32, nulls_ + shift_unsigned(row, 3), 0, 1);
  return shift_unsigned(byte, row & 7) & 1;
}

SqlValue ColumnReader::value(Scalar row) const {
  const std::optional<Scalar> is_null = null(row);
  if (shape_.form != Form::bytes) {
    const Scalar bits = base_ + code(row);
    if (is_stored_nan(shape_.bounds.max, shape_.type))
      return boxed_column(bits, shape_.type, is_null);
    return with_shape(shape_, is_float(shape_.type.id) ? reinterpret(bits) : bits, is_null);
  }
  const Scalar entry = offsets_ + (code(row) << 2);
  const Scalar start = emitter_.load(WasmType::i32, entry);
  const Scalar bytes = make_bytes(heap_ + start, emitter_.load(WasmType::i32, entry, 4) - start);
  return with_shape(shape_, is_null ? select(*is_null, emitter_.i64(0), bytes) : bytes, is_null);
}

}  // namespace hotshard
