#include "types/text/ascii.h"

namespace hotshard::ascii {

void append_digits(std::string& out, uint64_t value, size_t width) {
  constexpr size_t max_digits = 20;
  size_t digits = 1;
  for (uint64_t power = 10; digits < max_digits && value >= power; power *= 10) ++digits;
  const size_t start = out.size();
  out.resize_and_overwrite(start + std::max(digits, width), [&](char* data, size_t end) {
    for (size_t at = end; at-- > start; value /= 10)
      data[at] = static_cast<char>('0' + (value % 10));
    return end;
  });
}

}  // namespace hotshard::ascii
