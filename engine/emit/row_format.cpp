#include "emit/row_format.h"

#include <algorithm>

namespace hotshard {

uint32_t RowFormat::add(std::span<const Shape> shapes) {
  const uint32_t first = shapes_.size();
  uint32_t null_offset = add_bytes(std::ranges::count(shapes, true, &Shape::nullable));
  for (const Shape& shape : shapes) {
    shapes_.push_back(shape);
    layout_.fields.push_back({.type = shape.type,
                              .form = shape.form,
                              .scale = shape.scale,
                              .offset = add_bytes(size_of(shape.form)),
                              .null_offset = shape.nullable ? null_offset++ : 0});
  }
  return first;
}

uint32_t RowFormat::add_values(Scalar row, std::span<const SqlValue> values) {
  const uint32_t first = add(shapes_of(values));
  for (uint32_t i = 0; i < values.size(); ++i) {
    store(row, first + i, values[i]);
  }
  return first;
}

uint32_t RowFormat::add_bytes(uint32_t size) {
  const uint32_t offset = layout_.stride;
  layout_.stride += (size + 3) / 4 * 4;
  return offset;
}

SqlValue RowFormat::load(Scalar row, uint32_t field) const {
  Emitter& emitter = *row.emitter;
  const Field& place = layout_.fields[field];
  std::optional<Scalar> null;
  if (place.null_offset != 0) {
    null = emitter.load(WasmType::i32, row, place.null_offset, 1);
  }
  // The runtime writes every count as an i64, though its column may be an integer.
  Shape shape = shapes_[field];
  shape.form = is_integer(shape.type.id) ? form_of(shape.type) : shape.form;
  return with_shape(shape, emitter.load(wasm_type(shape.form), row, place.offset), null);
}

std::vector<SqlValue> RowFormat::load_values(Scalar row, uint32_t first, uint32_t count) const {
  std::vector<SqlValue> values(count);
  std::ranges::generate(values, [&] { return load(row, first++); });
  return values;
}

void RowFormat::store(Scalar row, uint32_t field, const SqlValue& value) const {
  Emitter& emitter = *row.emitter;
  const size_t mark = emitter.mark();
  const Field& place = layout_.fields[field];
  const SqlValue stored = reshape(value, shapes_[field]);
  emitter.store(row, place.offset, value.null ? zero_if_null(stored) : stored.value);
  if (stored.null) {
    emitter.store(row, place.null_offset, *stored.null, 1);
  }
  emitter.release(mark, {});
}

}  // namespace hotshard
