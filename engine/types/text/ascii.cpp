#include "types/text/ascii.h"

#include <array>
#include <charconv>

namespace hotshard::ascii {

void append_digits(std::string& out, uint64_t value, size_t width) {
  std::array<char, 20> digits;
  const size_t size =
      std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr - digits.data();
  if (size < width) {
    out.append(width - size, '0');
  }
  out.append(digits.data(), size);
}

}  // namespace hotshard::ascii
