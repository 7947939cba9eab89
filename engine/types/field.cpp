#include "types/field.h"

#include <cstring>

#include "base/error.h"
#include "base/hash.h"
#include "types/numeric/numeric.h"
#include "types/output.h"

namespace hotshard {
namespace {

int64_t word_at(const Field& field, const std::byte* row) {
  return field.form == Form::i32 ? load<int32_t>(row + field.offset)
                                 : load<int64_t>(row + field.offset);
}

double float_at(const Field& field, const std::byte* row) {
  return field.form == Form::f32 ? load<float>(row + field.offset)
                                 : load<double>(row + field.offset);
}

int64_t word_for(const Field& field, const Value& value) {
  if (field.type.id != TypeId::numeric) {
    return std::get<int64_t>(value);
  }
  const auto scaled = to_scaled(unbox_value<Numeric>(value), field.scale);
  ensure(scaled.has_value(), "a numeric that fits its field");
  return *scaled;
}

}  // namespace

Value read_field(const Field& field, const std::byte* row) {
  if (field.is_null(row)) {
    return {};
  }
  if (field.form == Form::bytes) {
    return std::string(load<Bytes>(row + field.offset).view());
  }
  if (is_float(field.type.id)) {
    return float_at(field, row);
  }
  const int64_t word = word_at(field, row);
  return field.type.id == TypeId::numeric ? box_value(Numeric{word, field.scale}) : word;
}

void write_field(const Field& field, std::byte* row, const Value& value, Arena& arena) {
  if (field.null_offset != 0) {
    row[field.null_offset] = std::byte{is_null(value)};
  }
  std::byte* place = row + field.offset;
  if (is_null(value)) {
    std::memset(place, 0, size_of(field.form));
    return;
  }
  switch (field.form) {
    case Form::i32: store(place, static_cast<int32_t>(word_for(field, value))); break;
    case Form::i64: store(place, word_for(field, value)); break;
    case Form::f32: store(place, static_cast<float>(std::get<double>(value))); break;
    case Form::f64: store(place, std::get<double>(value)); break;
    case Form::bytes: {
      const auto& bytes = std::get<std::string>(value);
      char* copy = arena.allocate(bytes.size());
      bytes.copy(copy, bytes.size());
      store(place, Bytes(copy, bytes.size()));
    }
  }
}

uint64_t hash_field(const Field& field, const std::byte* row) {
  if (field.is_null(row)) {
    return 0;
  }
  if (field.form == Form::bytes) {
    return hash_boxed(field.type.id, load<Bytes>(row + field.offset));
  }
  if (is_float(field.type.id)) {
    return hash_float(float_at(field, row));
  }
  const int64_t word = word_at(field, row);
  return field.type.id == TypeId::numeric ? hash_decimal(word, field.scale) : hash_word(word);
}

void append_field_text(std::string& out, const Field& field, const std::byte* row) {
  if (field.form == Form::bytes) {
    append_boxed(out, load<Bytes>(row + field.offset), field.type.id);
  } else if (is_float(field.type.id)) {
    append_float(out, float_at(field, row), field.type.id);
  } else if (field.type.id == TypeId::numeric) {
    append_numeric(out, {word_at(field, row), field.scale});
  } else {
    append_word(out, word_at(field, row), field.type.id);
  }
}

}  // namespace hotshard
