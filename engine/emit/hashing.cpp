#include "emit/hashing.h"

#include "base/hash.h"
#include "emit/comparison.h"
#include "emit/shape.h"
#include "program/kernel.h"
#include "runtime/kernel_support.h"

namespace hotshard {
namespace {

/// Keeps NULL keys out of the bucket of the common key 0.
constexpr int32_t null_row_hash = 0x5BD1E995;
/// Between a row's keys. The filters' multiplier would line up with itself.
constexpr uint32_t key_multiplier = 0x85EBCA6B;

Scalar emit_hash_word(Scalar word) {
  const Scalar product = word * hash_multiplier;
  return (product ^ shift_unsigned(product, 32)) * hash_finisher;
}

Scalar hash_string(Scalar bytes) {
  Emitter& emitter = *bytes.emitter;
  const Scalar size = size_of(bytes);
  const Scalar hash = emitter.variable(WasmType::i64);
  emitter.when(
      at_most(size, 8),
      [&] {
        emitter.set(hash, emit_hash_word(load_short_string(bytes, size).first + zero_extend(size)));
      },
      [&] { emitter.set(hash, emitter.call("hash_bytes", hash_bytes, bytes)); });
  return hash;
}

Scalar hash_present(const SqlValue& value) {
  Emitter& emitter = *value.value.emitter;
  if (is_plain_text(value.type.id)) {
    return hash_string(value.value);
  }
  if (value.form == Form::bytes) {
    return emitter.call("hash_boxed", facts_of(value.type.id).hash, value.value);
  }
  if (is_float(value.type.id)) {
    return emitter.call("hash_float", hash_float, convert(value.value, WasmType::f64));
  }
  if (value.scale != 0) {
    return emitter.call("hash_decimal", hash_decimal, value.value, emitter.i32(value.scale));
  }
  return emit_hash_word(convert(value.value, WasmType::i64));
}

bool is_integral(const Shape& key) {
  return key.form <= Form::i64 && key.type.id != TypeId::numeric;
}

bool fits_32_bits(const Shape& key) {
  return key.form == Form::i32 || (key.bounds.min >= INT32_MIN && key.bounds.max <= INT32_MAX);
}

/// The key itself where it fits 32 bits, whatever its form.
Scalar integer_row_hash(const SqlValue& key) {
  const Scalar low = convert(key.value, WasmType::i32);
  Scalar hash = low;
  if (!fits_32_bits(shape_of(key))) {
    const Scalar high = (key.value - convert(low, WasmType::i64)) >> 32;
    hash = low + (convert(high, WasmType::i32) * scatter_multiplier);
  }
  return key.null ? select(*key.null, low.emitter->i32(null_row_hash), hash) : hash;
}

/// Any other key. Two words hold most strings, and need no call.
Scalar other_row_hash(const SqlValue& key) {
  Emitter& emitter = *key.value.emitter;
  const auto high_half = [](Scalar word) {
    return convert(shift_unsigned(word, 32), WasmType::i32);
  };
  if (!is_string(key.type.id)) return high_half(emit_hash(key));
  const auto by_call = [&] { return emitter.call("string_row_hash", string_row_hash, key.value); };
  if (key.type.id == TypeId::bpchar) return by_call();
  const Scalar size = size_of(key.value);
  const Scalar hash = emitter.variable(WasmType::i32);
  emitter.when(
      at_most(size, 16),
      [&] {
        const auto [first, last] = load_short_string(key.value, size);
        const Scalar product = last * hash_finisher;
        emitter.set(hash, high_half(emit_hash_word(first + zero_extend(size) +
                                                   (product ^ shift_unsigned(product, 32)))));
      },
      [&] { emitter.set(hash, by_call() + size); });
  return hash;
}

}  // namespace

Scalar emit_hash(const SqlValue& value) {
  return unless_null(value.null,
                     [&] { return make_value({.id = TypeId::int8}, hash_present(value)); })
      .value;
}

Scalar combined_hash(std::span<const SqlValue> keys) {
  Scalar hash = emit_hash(keys.front());
  Emitter& emitter = *hash.emitter;
  const size_t mark = emitter.mark();
  for (const SqlValue& key : keys.subspan(1)) {
    hash = (hash * hash_multiplier) + emit_hash(key);
    emitter.release(mark, {&hash, 1});
  }
  return hash;
}

Scalar emit_placement(std::span<const SqlValue> keys) {
  return convert(shift_unsigned(combined_hash(keys), 48), WasmType::i32);
}

Scalar emit_row_hash(Emitter& emitter, std::span<const SqlValue> keys, HashUse use) {
  if (keys.empty() || use == HashUse::constant) {
    return emitter.i32(0);
  }
  std::optional<Scalar> hash;
  const size_t mark = emitter.mark();
  for (SqlValue key : keys) {
    if (use == HashUse::group && key.form == Form::i64) {
      key.type = {.id = TypeId::int8};
      key.scale = 0;
    }
    const Scalar part = is_integral(shape_of(key)) ? integer_row_hash(key) : other_row_hash(key);
    hash = hash ? (*hash * key_multiplier) + part : part;
    emitter.release(mark, {&*hash, 1});
  }
  return *hash;
}

bool is_own_row_hash(const Shape& key) { return is_integral(key) && fits_32_bits(key); }

Scalar emit_bucket_address(Scalar hash, Scalar directory, Scalar mask) {
  const Scalar scattered = shift_unsigned(hash, 10) * scatter_multiplier;
  return directory + (((hash + (scattered ^ shift_unsigned(scattered, 15))) & mask) << 2);
}

}  // namespace hotshard
