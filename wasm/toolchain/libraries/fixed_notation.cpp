// Stands in for libc++'s printer of doubles in fixed notation, whose tables are 100 kB that gzip
// can hardly shrink. std::to_chars calls it only for a precision, or to write out a whole number of
// 2^53 or more. SQL's floats have an exponent by then, so no row waits for printf.
#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <string>

extern "C" std::to_chars_result __wrap__ZNSt3__220__d2fixed_buffered_nEPcS0_dj(char* first,
                                                                               char* last,
                                                                               double value,
                                                                               uint32_t places) {
  // printf ends with a zero, for which the caller may have no room.
  std::string text(last - first, '\0');
  const int size =
      std::snprintf(text.data(), text.size() + 1, "%.*f", static_cast<int>(places), value);
  if (size < 0 || size > last - first) return {last, std::errc::value_too_large};
  return {std::copy_n(text.data(), size, first), std::errc{}};
}
