// Exact decimal numbers of up to 38 digits, each with its own scale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/bytes.h"
#include "types/function_context.h"

namespace hotshard {

/// coefficient / 10^scale. Its bytes are the boxed form, and all zeros is 0.
struct [[gnu::packed]] Numeric {
  __int128 coefficient = 0;
  int32_t scale = 0;
};

/// For generated code: boxes (high * 2^64 + low) / 10^scale.
Bytes box_decimal(FunctionContext& context, uint64_t low, int64_t high, int32_t scale);
/// For sum(): adds a boxed value to a running total, which need not be aligned.
void accumulate_numeric(Numeric* total, Bytes value);

}  // namespace hotshard
