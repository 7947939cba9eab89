#include "types/output.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <cstdio>

#include "types/numeric/numeric.h"
#include "types/time/time_scope.h"

namespace hotshard {

void append_float(std::string& out, double value, TypeId type) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
    return;
  }
  const bool is_real = type == TypeId::float4;
  std::array<char, 32> text;
  if (const int32_t extra = time_settings().extra_float_digits; extra <= 0) {
    const int32_t digits = std::max((is_real ? 6 : 15) + extra, 1);
    out.append(text.data(), std::snprintf(text.data(), text.size(), "%.*g", digits, value));
    return;
  }
  const double magnitude = std::abs(value);
  const bool is_plain = magnitude == 0 || (magnitude >= (is_real ? 1e-4F : 1e-4) &&
                                           magnitude < (is_real ? 1e6 : 1e15));
  if (const auto exact = is_plain && !is_real ? short_decimal(value, DBL_DIG) : std::nullopt)
    return append_numeric(out, *exact);
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  char* end = text.data() + text.size();
  out.append(text.data(),
             is_real ? std::to_chars(text.data(), end, static_cast<float>(value), format).ptr
                     : std::to_chars(text.data(), end, value, format).ptr);
}

}  // namespace hotshard
