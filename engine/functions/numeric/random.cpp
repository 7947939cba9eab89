// Volatile functions, which draw on their pipeline's own generator.
#include <bit>
#include <cmath>
#include <numbers>

#include "base/error.h"
#include "base/hash.h"
#include "functions/definition.h"
#include "functions/native.h"
#include "types/uuid.h"

namespace hotshard {
namespace {

/// SplitMix64.
uint64_t next_word(FunctionContext& context) {
  uint64_t word = context.random_state += 0x9E3779B97F4A7C15;
  word = (word ^ (word >> 30U)) * 0xBF58476D1CE4E5B9;
  word = (word ^ (word >> 27U)) * 0x94D049BB133111EB;
  return word ^ (word >> 31U);
}

double random_fraction(FunctionContext& context) {
  return static_cast<double>(next_word(context) >> 11U) * 0x1p-53;
}

/// The Box-Muller transform.
double random_normal(FunctionContext& context) {
  const double radius = std::sqrt(-2 * std::log(1 - random_fraction(context)));
  return radius * std::sin(2 * std::numbers::pi * random_fraction(context));
}

/// setseed makes the pipeline's generator repeat itself, so the worker's own count is mixed in.
Uuid random_uuid(FunctionContext& context) {
  static auto drawn = std::bit_cast<uint64_t>(context.wall_ms());
  Uuid uuid;
  store(uuid.bytes.data(), next_word(context) ^ hash_word(++drawn));
  store(uuid.bytes.data() + 8, next_word(context));
  uuid.bytes[6] = (uuid.bytes[6] & 0x0FU) | 0x40U;  // version 4
  uuid.bytes[8] = (uuid.bytes[8] & 0x3FU) | 0x80U;  // the variant
  return uuid;
}

int64_t between(double fraction, int64_t least, int64_t most) {
  if (least > most) {
    fail("22023", "lower bound must be less than or equal to upper bound");
  }
  const __int128 count = __int128{most} - least + 1;
  return least + (count * static_cast<int64_t>(fraction * 0x1p53) >> 53);
}

constexpr FunctionDefinition definitions[] = {
    {"$between(float8, int8, int8) int8", native<between>},
    {"random() float8", native<random_fraction>, is_volatile | never_fails},
    {"random_normal() float8", native<random_normal>, is_volatile | never_fails},
    {"gen_random_uuid() uuid", native<random_uuid>, is_volatile | never_fails},
    {"uuid_generate_v4() uuid", native<random_uuid>, is_volatile | never_fails},
};

}  // namespace

FunctionDefinitions random_functions() { return definitions; }

}  // namespace hotshard
