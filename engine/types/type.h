// SQL types, and the forms that their values take in generated code, rows and chunks.
#pragma once

#include <cstdint>
#include <string>

namespace hotshard {

enum class TypeId : uint8_t {
  unknown,  ///< an untyped literal or NULL, in the binder only
  boolean,
  int2,
  int4,
  int8,
  numeric,
  float4,
  float8,
  date,         ///< days since 2000-01-01
  time,         ///< microseconds since midnight
  timestamp,    ///< microseconds since 2000-01-01
  timestamptz,  ///< the same, in UTC
  interval,
  text,
  varchar,
  bpchar,  ///< char(n), kept padded; it compares and hashes without its trailing blanks
  uuid,
};

struct Type {
  TypeId id = TypeId::unknown;
  int32_t length = -1;  ///< of varchar(n) and char(n), or a number's or time's precision; or -1
  int32_t scale = 0;    ///< of numeric(p,s)

  bool operator==(const Type&) const = default;
};

/// Every value is one wasm value. `bytes` is a Bytes word that points at text, or at a boxed
/// Numeric, Interval or uuid. A numeric is `i64`, times 10^scale, wherever it is known to fit.
enum class Form : uint8_t { i32, i64, f32, f64, bytes };

inline constexpr int max_narrow_precision = 18;

/// The form in which a column of this type is stored.
constexpr Form form_of(Type type) {
  switch (type.id) {
    case TypeId::boolean:
    case TypeId::int2:
    case TypeId::int4:
    case TypeId::date: return Form::i32;
    case TypeId::int8:
    case TypeId::time:
    case TypeId::timestamp:
    case TypeId::timestamptz: return Form::i64;
    case TypeId::float4: return Form::f32;
    case TypeId::float8: return Form::f64;
    case TypeId::numeric:
      return type.length > 0 && type.length <= max_narrow_precision && type.scale >= 0 &&
                     type.scale <= max_narrow_precision
                 ? Form::i64
                 : Form::bytes;
    default: return Form::bytes;
  }
}

constexpr uint32_t size_of(Form form) { return form == Form::i32 || form == Form::f32 ? 4 : 8; }

constexpr bool is_integer(TypeId id) { return id >= TypeId::int2 && id <= TypeId::int8; }
constexpr bool is_float(TypeId id) { return id == TypeId::float4 || id == TypeId::float8; }
constexpr bool is_string(TypeId id) { return id >= TypeId::text && id <= TypeId::bpchar; }

/// As PostgreSQL spells it, but for `varchar(40)` and `char(5)`: `integer`, `numeric(15,2)`.
std::string type_name(Type type);

/// A guaranteed range of an i32 or i64 value, ends included. Never an estimate.
struct Bounds {
  int64_t min = INT64_MIN;
  int64_t max = INT64_MAX;
};

/// Of int2, int4 or int8.
constexpr Bounds integer_range(TypeId id) {
  return id == TypeId::int2   ? Bounds{INT16_MIN, INT16_MAX}
         : id == TypeId::int4 ? Bounds{INT32_MIN, INT32_MAX}
                              : Bounds{};
}

}  // namespace hotshard
