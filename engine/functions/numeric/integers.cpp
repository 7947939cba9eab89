// Integer arithmetic, emitted inline with only the checks that the operands' bounds leave.
#include <numeric>

#include "base/error.h"
#include "functions/definition.h"
#include "functions/native.h"
#include "functions/ranges.h"

namespace hotshard {
namespace {

bool product_overflows(int64_t a, int64_t b) {
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product);
}

void check_bigint(Binary op, Scalar a, Scalar b, Scalar result) {
  if (op == Binary::multiply) {
    const Bounds half = facts_of(TypeId::int4).bounds;
    a.emitter->when(is_outside(a, half) | is_outside(b, half), [&] {
      fail_integer_range(a.emitter->call("product_overflows", product_overflows, a, b),
                         TypeId::int8);
    });
  } else {
    fail_integer_range(((a ^ result) & (op == Binary::add ? b ^ result : a ^ b)) < 0, TypeId::int8);
  }
}

SqlValue emit_arithmetic(Binary op, TypeId type, const SqlValue& a, const SqlValue& b) {
  const Range range = range_of(op, range_of(a), range_of(b));
  const Bounds limit = facts_of(type).bounds;
  const WasmType width = range.is_within(limit) ? wasm_type(form_of({type})) : WasmType::i64;
  const Scalar left = convert(a.value, width);
  const Scalar right = convert(b.value, width);
  const Scalar result = binary(op, left, right);
  if (range.is_within({})) {
    return checked_integer(type, result, range);
  }
  check_bigint(op, left, right, result);
  return bounded_value(type, result, range.clamped(limit));
}

template <Binary op>
SqlValue arithmetic(const FunctionCall& call) {
  return emit_arithmetic(op, call.function.result, call.arguments[0], call.arguments[1]);
}

template <Binary op>
SqlValue division(const FunctionCall& call) {
  const SqlValue& a = call.arguments[0];
  const SqlValue& b = call.arguments[1];
  const TypeId type = call.function.result;
  const Bounds limit = facts_of(type).bounds;
  if (range_of(b).contains(0)) {
    call.emitter.fail_if(!b.value, "22012", "division by zero");
  }
  if (op == Binary::divide && range_of(a).contains(limit.min) && range_of(b).contains(-1)) {
    fail_integer_range((a.value == limit.min) & (b.value == -1), type);
  }
  return bounded_value(type, binary(op, a.value, b.value),
                       range_of(op, range_of(a), range_of(b)).clamped(limit));
}

SqlValue negate(const FunctionCall& call) {
  const TypeId type = call.function.result;
  return emit_arithmetic(Binary::subtract, type, bounded_value(type, call.emitter.i32(0), {0, 0}),
                         call.arguments[0]);
}

SqlValue absolute_value(const FunctionCall& call) {
  const SqlValue& value = call.arguments[0];
  const TypeId type = call.function.result;
  return bounded_value(type, select(value.value < 0, negate(call).value, value.value),
                       absolute(range_of(value)).clamped(facts_of(type).bounds));
}

template <Binary op>
SqlValue bitwise(const FunctionCall& call) {
  const Scalar a = call.arguments[0].value;
  Scalar result = binary(op, a, convert(call.arguments[1].value, a.type));
  if (op == Binary::shift_left && call.function.result == TypeId::int2) {
    result = (result << 16) >> 16;
  }
  return make_value({call.function.result}, result);
}

SqlValue complement(const FunctionCall& call) {
  return make_value({call.function.result}, call.arguments[0].value ^ -1);
}

int64_t checked(__int128 value, TypeId type) {
  if (value > facts_of(type).bounds.max) {
    fail("22003", concat(type_name({type}), " out of range"));
  }
  return value;
}

uint64_t magnitude(int64_t value) { return value < 0 ? -static_cast<uint64_t>(value) : value; }

template <TypeId type>
int64_t greatest_divisor(int64_t a, int64_t b) {
  return checked(std::gcd(magnitude(a), magnitude(b)), type);
}

template <TypeId type>
int64_t least_multiple(int64_t a, int64_t b) {
  const uint64_t divisor = std::gcd(magnitude(a), magnitude(b));
  return divisor == 0 ? 0 : checked(__int128{magnitude(a) / divisor} * magnitude(b), type);
}

/// An oid is held as a bigint. It takes the bits of a negative integer, but of no negative bigint.
constexpr FunctionDefinition definitions[] = {
    {"+(anyint, anyint) anyint", arithmetic<Binary::add>},
    {"-(anyint, anyint) anyint", arithmetic<Binary::subtract>},
    {"*(anyint, anyint) anyint", arithmetic<Binary::multiply>},
    {"/(anyint, anyint) anyint", division<Binary::divide>},
    {"% mod(anyint, anyint) anyint", division<Binary::remainder>},
    {"+(anyint) anyint", same_value, branch_free},
    {"-(anyint) anyint", negate},
    {"@ abs(anyint) anyint", absolute_value},
    {"&(anyint, anyint) anyint", bitwise<Binary::bit_and>, branch_free},
    {"|(anyint, anyint) anyint", bitwise<Binary::bit_or>, branch_free},
    {"#(anyint, anyint) anyint", bitwise<Binary::bit_xor>, branch_free},
    {"<<(anyint, int4) anyint", bitwise<Binary::shift_left>, branch_free},
    {">>(anyint, int4) anyint", bitwise<Binary::shift_right>, branch_free},
    {"~(anyint) anyint", complement, branch_free},
    {"gcd(int4, int4) int4", native<greatest_divisor<TypeId::int4>>},
    {"gcd(int8, int8) int8", native<greatest_divisor<TypeId::int8>>},
    {"lcm(int4, int4) int4", native<least_multiple<TypeId::int4>>},
    {"lcm(int8, int8) int8", native<least_multiple<TypeId::int8>>},
};

}  // namespace

FunctionDefinitions integer_functions() { return definitions; }

}  // namespace hotshard
