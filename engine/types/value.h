// One SQL value outside generated code: a literal, a parameter, a statistic. Its type is kept
// beside it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "base/bytes.h"
#include "types/type.h"

namespace hotshard {

/// NULL; any i32 or i64 type but numeric; a float; or the bytes of text or a boxed value. A numeric
/// is always boxed here.
using Value = std::variant<std::monostate, int64_t, double, std::string>;

inline bool is_null(const Value& value) { return value.index() == 0; }

/// The Value of a Numeric, an Interval or a Uuid.
template <class Boxed>
Value box_value(const Boxed& boxed) {
  return std::string(reinterpret_cast<const char*>(&boxed), sizeof boxed);
}
template <class Boxed>
Boxed unbox_value(const Value& value) {
  return load<Boxed>(std::get<std::string>(value).data());
}

/// PostgreSQL's input function, with the typmod applied as on assignment.
Value parse_value(std::string_view text, Type type);
/// PostgreSQL's output function. The value is not NULL.
std::string format_value(const Value& value, Type type);
/// Negative, zero or positive. Neither is NULL.
int compare_values(const Value& a, const Value& b, TypeId type);

/// Equal values hash alike. NULL is 0; an i32 or i64 value is hash_word of it, sign-extended; text
/// is hash_bytes; a numeric that is a whole 64-bit number hashes as that integer.
uint64_t hash_value(const Value& value, TypeId type);

// The same order and hashes for generated code.
int32_t compare_boxed(TypeId type, Bytes a, Bytes b);
uint64_t hash_boxed(TypeId type, Bytes value);
uint64_t hash_float(double value);
uint64_t hash_decimal(int64_t scaled, int32_t scale);

}  // namespace hotshard
