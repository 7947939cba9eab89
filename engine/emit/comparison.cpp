#include "emit/comparison.h"

#include <optional>
#include <utility>

#include "emit/shape.h"
#include "runtime/kernel_support.h"
#include "types/numeric/numeric.h"

namespace hotshard {
namespace {

std::optional<SqlValue> raise_scale(const SqlValue& value, int32_t scale) {
  const int64_t factor = powers_of_ten[scale - value.scale];
  if (value.bounds.max > INT64_MAX / factor || value.bounds.min < INT64_MIN / factor) {
    return std::nullopt;
  }
  SqlValue raised = value;
  raised.value = factor == 1 ? value.value : value.value * factor;
  return raised;
}

/// Brings both sides to one form, and numerics to one scale.
std::pair<SqlValue, SqlValue> align(SqlValue a, SqlValue b) {
  if (a.type.id == TypeId::numeric) {
    if (a.form == Form::i64 && b.form == Form::i64) {
      const int32_t scale = std::max(a.scale, b.scale);
      const std::optional<SqlValue> raised_a = raise_scale(a, scale);
      const std::optional<SqlValue> raised_b = raise_scale(b, scale);
      if (raised_a && raised_b) {
        return {*raised_a, *raised_b};
      }
    }
    return {boxed(a), boxed(b)};
  }
  if (a.form != b.form) {
    const WasmType wide = is_float(a.type.id) ? WasmType::f64 : WasmType::i64;
    a.value = convert(a.value, wide);
    b.value = convert(b.value, wide);
  }
  return {a, b};
}

Scalar compare_bytes(const SqlValue& a, const SqlValue& b) {
  Emitter& emitter = *a.value.emitter;
  const auto compare = [&] {
    return make_value({.id = TypeId::int4},
                      emitter.call("compare", facts_of(a.type.id).compare, a.value, b.value));
  };
  return unless_null(either(a.null, b.null), compare).value;
}

Scalar equal_strings(Scalar a, Scalar b) {
  Emitter& emitter = *a.emitter;
  const Scalar size = size_of(a);
  const Scalar equal = emitter.variable(size == size_of(b));
  emitter.when(equal, [&] {
    emitter.when(
        at_most(size, 16),
        [&] {
          const auto [a_first, a_last] = load_short_string(a, size);
          const auto [b_first, b_last] = load_short_string(b, size);
          emitter.set(equal, !((a_first ^ b_first) | (a_last ^ b_last)));
        },
        [&] { emitter.set(equal, emitter.call("equal_long_bytes", equal_long_bytes, a, b)); });
  });
  return equal;
}

// As in PostgreSQL, NaN equals itself and is greater than every other float.
Scalar less_aligned(const SqlValue& a, const SqlValue& b) {
  const Scalar less = a.value < b.value;
  return is_float(a.type.id) ? less | (is_nan(b.value) & !is_nan(a.value)) : less;
}

}  // namespace

std::pair<Scalar, Scalar> load_short_string(Scalar bytes, Scalar size) {
  Emitter& emitter = *bytes.emitter;
  const Scalar address = address_of(bytes);
  const Scalar is_long = !at_most(size, 8);
  // Two shifts, because one of 64 bits would be taken as none.
  const Scalar half = zero_extend(size << 2);
  const Scalar mask = select(is_long, emitter.i64(-1), ((emitter.i64(1) << half) << half) - 1);
  const Scalar last = select(is_long, address + size - 8, address);
  return {emitter.load(WasmType::i64, address) & mask, emitter.load(WasmType::i64, last) & mask};
}

Scalar emit_equal(const SqlValue& a, const SqlValue& b) {
  const auto [left, right] = align(a, b);
  // Values of char(n) that are padded to one length are equal only where their bytes are.
  const bool are_padded_alike = left.type.id == TypeId::bpchar && left.type.length >= 0 &&
                                left.type.length == right.type.length;
  if (is_plain_text(left.type.id) || are_padded_alike) {
    return equal_strings(left.value, right.value);
  }
  if (left.form == Form::bytes) {
    return !compare_bytes(left, right);
  }
  const Scalar equal = left.value == right.value;
  return is_float(left.type.id) ? equal | (is_nan(left.value) & is_nan(right.value)) : equal;
}

Scalar emit_less(const SqlValue& a, const SqlValue& b) {
  const auto [left, right] = align(a, b);
  return left.form == Form::bytes ? compare_bytes(left, right) < 0 : less_aligned(left, right);
}

Scalar emit_not_distinct(const SqlValue& a, const SqlValue& b) {
  const Scalar equal = emit_equal(a, b);
  const std::optional<Scalar> null = either(a.null, b.null);
  return null ? select(*null, is_null(a) & is_null(b), equal) : equal;
}

Scalar emit_order(const SqlValue& a, const SqlValue& b, const SortKey& key) {
  const auto [left, right] = key.descending ? align(b, a) : align(a, b);
  const Scalar order = left.form == Form::bytes
                           ? compare_bytes(left, right)
                           : less_aligned(right, left) - less_aligned(left, right);
  const std::optional<Scalar> null = either(a.null, b.null);
  if (!null) {
    return order;
  }
  return select(*null, key.nulls_first ? is_null(b) - is_null(a) : is_null(a) - is_null(b), order);
}

}  // namespace hotshard
