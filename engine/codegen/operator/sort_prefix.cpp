#include "codegen/operator/sort_prefix.h"

#include <algorithm>
#include <bit>

#include "emit/shape.h"
#include "runtime/kernel_support.h"
#include "types/numeric/numeric.h"

namespace hotshard {
namespace {

constexpr int prefix_bits = 64;

/// An unsigned number in the order of the value. Only one of 64 bits may tie for unequal values.
struct Ordinal {
  Scalar number;
  int bits = prefix_bits;
};

Ordinal ascending(const SqlValue& value) {
  Emitter& emitter = *value.value.emitter;
  if (is_string(value.type.id) || value.type.id == TypeId::enumeration ||
      value.type.id == TypeId::bytea) {
    return {emitter.call("string_prefix", string_prefix,
                         emitter.i32(static_cast<int32_t>(value.type.id)), value.value)};
  }
  if (value.form == Form::bytes) {
    return {value.type.id == TypeId::numeric
                ? emitter.call("numeric_prefix", numeric_prefix, value.value)
                : emitter.i64(0)};
  }
  if (is_float(value.type.id)) {
    const Scalar bits = reinterpret(convert(value.value, WasmType::f64) + 0);  // -0 + 0 is 0
    return {select(is_nan(value.value), emitter.i64(-1), bits ^ ((bits >> 63) | INT64_MIN))};
  }
  const Bounds form = value.form == Form::i32 ? facts_of(TypeId::int4).bounds : Bounds{};
  const int64_t min = std::max(value.bounds.min, form.min);
  const int64_t max = std::min(value.bounds.max, form.max);
  return {convert(value.value, WasmType::i64) - min,
          std::bit_width(static_cast<uint64_t>(max) - static_cast<uint64_t>(min))};
}

}  // namespace

Scalar emit_ordinal(const SqlValue& value) {
  const bool is_whole = value.form <= Form::i64 && value.type.id != TypeId::numeric;
  return is_whole ? convert(value.value, WasmType::i64) ^ INT64_MIN
                  : ascending(boxed(value)).number;
}

SortPrefix emit_sort_prefix(Emitter& emitter, std::span<const SqlValue> values,
                            std::span<const SortKey> keys, int taken_bits) {
  Scalar prefix = emitter.i64(0);
  int free_bits = prefix_bits - taken_bits;
  bool is_exact = true;
  const auto append = [&](Ordinal part, bool reversed) {
    const int taken = std::min(part.bits, free_bits);
    is_exact &= taken == part.bits;
    if (taken > 0) {
      const Scalar at_top = (reversed ? part.number ^ -1 : part.number)
                            << (prefix_bits - part.bits);
      free_bits -= taken;
      prefix = prefix | (shift_unsigned(at_top, prefix_bits - taken) << free_bits);
    }
  };
  for (size_t i = 0; i < keys.size() && (free_bits > 0 || is_exact); ++i) {
    is_exact &= values[i].form != Form::bytes;
    Ordinal part = ascending(values[i]);
    if (const std::optional<Scalar> null = values[i].null) {
      append({zero_extend(*null), 1}, keys[i].nulls_first);
      part.number = select(*null, emitter.i64(0), part.number);
    }
    append(part, keys[i].descending);
  }
  return {prefix, is_exact};
}

}  // namespace hotshard
