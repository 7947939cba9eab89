#include "types/value.h"

#include <bit>
#include <cmath>

#include "base/hash.h"
#include "types/numeric/numeric.h"
#include "types/output.h"
#include "types/parse.h"
#include "types/text/utf8.h"
#include "types/time/datetime.h"
#include "types/time/interval.h"
#include "types/uuid.h"

namespace hotshard {
namespace {

template <class T>
int order_of(T a, T b) {
  return a < b ? -1 : a > b ? 1 : 0;
}

uint64_t hash_wide(__int128 value, int32_t scale) {
  const auto low = static_cast<int64_t>(value);
  const uint64_t rest = static_cast<uint64_t>(value >> 64) - (low >> 63) + (uint64_t(scale) << 48U);
  return hash_word(low + (rest * hash_finisher));
}

std::string fit_text(std::string_view text, Type type) {
  std::string kept(fit_length(text, type, false));
  if (type.id == TypeId::bpchar && type.length > 0) {
    kept.append(type.length - count_characters(kept), ' ');
  }
  return kept;
}

}  // namespace

Value parse_value(std::string_view text, Type type) {
  const auto parsed = [&]<class T>(std::optional<T> value) {
    if (!value) {
      fail_input(text, type.id);
    }
    return *value;
  };
  switch (type.id) {
    case TypeId::boolean: return int64_t{parsed(parse_boolean(text))};
    case TypeId::int2:
    case TypeId::int4:
    case TypeId::int8: return parsed(parse_integer(text, type.id));
    case TypeId::numeric: {
      const Numeric value = parse_numeric(text);
      return box_value(type.length > 0 ? fit_numeric(value, type.length, type.scale) : value);
    }
    case TypeId::float4: return double{parsed(parse_float4(text))};
    case TypeId::float8: return parsed(parse_float8(text));
    case TypeId::date: return int64_t{parsed(parse_date(text))};
    case TypeId::time: return round_microseconds(parsed(parse_time(text)), type.length);
    case TypeId::timestamp:
    case TypeId::timestamptz:
      return round_microseconds(parsed(parse_timestamp(text, type.id)), type.length);
    case TypeId::interval: {
      Interval interval = parse_interval(text);
      interval.microseconds = round_microseconds(interval.microseconds, type.length);
      return box_value(interval);
    }
    case TypeId::uuid: return box_value(parse_uuid(text));
    default: return fit_text(text, type);
  }
}

std::string format_value(const Value& value, Type type) {
  std::string out;
  if (const auto* word = std::get_if<int64_t>(&value)) {
    append_word(out, *word, type.id);
  } else if (const auto* number = std::get_if<double>(&value)) {
    append_float(out, *number, type.id);
  } else {
    append_boxed(out, Bytes(std::get<std::string>(value)), type.id);
  }
  return out;
}

int compare_values(const Value& a, const Value& b, TypeId type) {
  if (const auto* word = std::get_if<int64_t>(&a)) {
    return order_of(*word, std::get<int64_t>(b));
  }
  if (const auto* left = std::get_if<double>(&a)) {
    const double right = std::get<double>(b);
    // NaN equals itself, and is greater than any number.
    return std::isnan(*left) || std::isnan(right) ? order_of(std::isnan(*left), std::isnan(right))
                                                  : order_of(*left, right);
  }
  return compare_boxed(type, Bytes(std::get<std::string>(a)), Bytes(std::get<std::string>(b)));
}

uint64_t hash_value(const Value& value, TypeId type) {
  if (const auto* word = std::get_if<int64_t>(&value)) {
    return hash_word(*word);
  }
  if (const auto* number = std::get_if<double>(&value)) {
    return hash_float(*number);
  }
  return is_null(value) ? 0 : hash_boxed(type, Bytes(std::get<std::string>(value)));
}

int32_t compare_boxed(TypeId type, Bytes a, Bytes b) {
  switch (type) {
    case TypeId::numeric: return compare_numerics(load<Numeric>(a.data()), load<Numeric>(b.data()));
    case TypeId::interval:
      return order_of(span_of(load<Interval>(a.data())), span_of(load<Interval>(b.data())));
    case TypeId::bpchar: return without_padding(a.view()).compare(without_padding(b.view()));
    default: return a.view().compare(b.view());
  }
}

uint64_t hash_boxed(TypeId type, Bytes value) {
  switch (type) {
    case TypeId::numeric: {
      const Numeric trimmed = trim_numeric(load<Numeric>(value.data()));
      return hash_wide(trimmed.coefficient, trimmed.scale);
    }
    case TypeId::interval: return hash_wide(span_of(load<Interval>(value.data())), 0);
    case TypeId::bpchar: return hash_bytes(Bytes(without_padding(value.view())));
    default: return hash_bytes(value);
  }
}

uint64_t hash_float(double value) {
  // Adding zero turns -0 into 0. The fold brings down the high bits, where round numbers differ.
  const auto bits = std::bit_cast<uint64_t>(std::isnan(value) ? double{NAN} : value + 0.0);
  return hash_word(bits ^ (bits >> 32U));
}

uint64_t hash_decimal(int64_t scaled, int32_t scale) {
  for (; scale > 0 && scaled % 10 == 0; --scale) {
    scaled /= 10;
  }
  return hash_wide(scaled, scale);
}

}  // namespace hotshard
