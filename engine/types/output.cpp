#include "types/output.h"

#include <array>
#include <charconv>
#include <cmath>

namespace hotshard {

void append_float(std::string& out, double value, TypeId type) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
    return;
  }
  const bool is_real = type == TypeId::float4;
  const double magnitude = std::abs(value);
  const bool is_plain = magnitude == 0 || (magnitude >= (is_real ? 1e-4F : 1e-4) &&
                                           magnitude < (is_real ? 1e6 : 1e15));
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::array<char, 32> text;
  char* end = text.data() + text.size();
  out.append(text.data(),
             is_real ? std::to_chars(text.data(), end, static_cast<float>(value), format).ptr
                     : std::to_chars(text.data(), end, value, format).ptr);
}

}  // namespace hotshard
