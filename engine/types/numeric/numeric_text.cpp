// Numerics to and from text, and floats, which convert by way of their decimal digits.
#include <algorithm>
#include <cmath>
#include <cstdio>

#include "base/error.h"
#include "types/numeric/big_decimal.h"
#include "types/numeric/numeric.h"
#include "types/parse.h"
#include "types/text/ascii.h"

namespace hotshard {
namespace {

/// The first 38 significant digits of a number, and where they stand.
struct Digits {
  __int128 coefficient = 0;
  int64_t scale = 0;
  int32_t count = 0;
  int32_t first_dropped = -1;
  bool is_cut = false;  ///< a digit other than 0 was dropped
};

/// Reads digits, with single underscores between them. Tells whether there were any.
bool read_digits(std::string_view& text, Digits& digits, bool is_fraction) {
  const size_t size = text.size();
  for (; !text.empty() && ascii::is_digit(text[0]); text.remove_prefix(1)) {
    const int digit = text[0] - '0';
    if (digits.count < max_narrow_precision) {
      digits.coefficient = (static_cast<int64_t>(digits.coefficient) * 10) + digit;
    } else if (digits.count < max_numeric_digits) {
      digits.coefficient = (digits.coefficient * 10) + digit;
    } else {
      digits.first_dropped = digits.first_dropped < 0 ? digit : digits.first_dropped;
      digits.is_cut = digits.is_cut || digit != 0;
      --digits.scale;
    }
    digits.scale += is_fraction ? 1 : 0;
    digits.count += digits.coefficient != 0 ? 1 : 0;
    if (text.size() > 2 && text[1] == '_' && ascii::is_digit(text[2])) {
      text.remove_prefix(1);
    }
  }
  return text.size() != size;
}

/// What follows `0x`, `0o` or `0b`. An underscore may stand before each digit.
std::optional<Digits> scan_in_base(std::string_view text, int base) {
  constexpr __int128 limit = __int128{powers_of_ten[18]} * powers_of_ten[18] * 100;
  Digits digits;
  do {
    ascii::consume(text, '_');
    const int digit = text.empty() ? base : ascii::digit_value(text[0]);
    if (digit >= base) return std::nullopt;
    if (digits.coefficient > (limit - 1 - digit) / base) {
      digits.scale = -max_numeric_digits - 1;
    } else {
      digits.coefficient = (digits.coefficient * base) + digit;
    }
    text.remove_prefix(1);
  } while (!text.empty());
  return digits;
}

std::optional<Digits> scan_unsigned(std::string_view text) {
  const char letter = text.size() > 1 && text[0] == '0' ? ascii::to_lower(text[1]) : '0';
  if (letter == 'x' || letter == 'o' || letter == 'b') {
    return scan_in_base(text.substr(2), letter == 'x' ? 16 : letter == 'o' ? 8 : 2);
  }
  Digits digits;
  bool any = read_digits(text, digits, false);
  if (ascii::consume(text, '.')) {
    any = read_digits(text, digits, true) || any;
  }
  if (ascii::consume(text, 'e') || ascii::consume(text, 'E')) {
    const bool shrinks = ascii::consume_sign(text);
    Digits exponent;
    any = read_digits(text, exponent, false) && any;
    digits.scale += std::min<__int128>(exponent.coefficient, INT32_MAX) * (shrinks ? 1 : -1);
  }
  return any && text.empty() ? std::optional(digits) : std::nullopt;
}

std::optional<Digits> scan_numeric(std::string_view text) {
  text = ascii::trim(text);
  const bool negative = ascii::consume_sign(text);
  std::optional<Digits> digits = scan_unsigned(text);
  if (digits && negative) digits->coefficient = -digits->coefficient;
  return digits;
}

std::optional<Numeric> parse_special(std::string_view text) {
  text = ascii::trim(text);
  if (ascii::equal_ignoring_case(text, "NaN")) return numeric_nan;
  const int sign = ascii::consume_sign(text) ? -1 : 1;
  return ascii::equal_ignoring_case(text, "Infinity") || ascii::equal_ignoring_case(text, "inf")
             ? std::optional(Numeric{sign, special_scale})
             : std::nullopt;
}

bool is_too_large(const Digits& digits) {
  return digits.coefficient != 0 &&
         std::min(digits.count, max_numeric_digits) - digits.scale > max_numeric_digits;
}

[[noreturn]] void fail_numeric_input(std::string_view text) {
  const auto digits = scan_numeric(text);
  // Past PostgreSQL's own range, 38 digits are not the reason.
  constexpr int64_t postgres_whole_digits = 131072;
  if (digits && digits->scale < -postgres_whole_digits) {
    fail("22003", "value overflows numeric format");
  }
  if (digits && is_too_large(*digits)) {
    fail_numeric_overflow();
  }
  if (digits) {
    throw SqlError{.code = "22003",
                   .message = "value overflows numeric format",
                   .detail = "A numeric has at most 38 significant digits and 1000 decimal places.",
                   .hint =
                       "To round the value, give its type a scale, as in numeric(38,20), or use "
                       "double precision."};
  }
  fail_syntax(text, TypeId::numeric);
}

Numeric parse_to_places(std::string_view text, int32_t places) {
  if (const auto number = try_parse_numeric(text, places)) return *number;
  if (const auto special = parse_special(text)) return *special;
  fail_numeric_input(text);
}

}  // namespace

std::optional<Numeric> try_parse_numeric(std::string_view text, int32_t places) {
  const auto digits = scan_numeric(text);
  if (!digits || is_too_large(*digits) || (digits->is_cut && places > digits->scale)) {
    return std::nullopt;
  }
  const auto scale = static_cast<int32_t>(
      std::clamp<int64_t>(digits->scale, -max_numeric_digits, 2 * max_numeric_scale));
  const Numeric value{digits->coefficient, scale};
  if (places == scale && digits->first_dropped >= 5) {
    return add_numerics(value, {value.coefficient < 0 ? -1 : 1, scale});
  }
  if (scale >= 0 && scale <= max_numeric_scale) {
    return value;
  }
  const Numeric rounded = round_numeric(value, std::max(std::min(scale, places), 0));
  return places < scale || compare_numerics(rounded, value) == 0 ? std::optional(rounded)
                                                                 : std::nullopt;
}

Numeric parse_numeric(std::string_view text) { return parse_to_places(text, INT32_MAX); }

Numeric parse_fitted_numeric(std::string_view text, int32_t precision, int32_t scale) {
  return fit_numeric(parse_to_places(text, scale), precision, scale);
}

void append_numeric(std::string& out, Numeric value) {
  if (!value.is_finite()) {
    out += value.is_nan() ? "NaN" : value.coefficient < 0 ? "-Infinity" : "Infinity";
    return;
  }
  unsigned __int128 magnitude = value.coefficient;
  if (value.coefficient < 0) {
    out += '-';
    magnitude = -magnitude;
  }
  if (magnitude <= UINT64_MAX) {
    ascii::append_digits(out, magnitude, value.scale + 1);
  } else {
    constexpr uint64_t low_range = 10'000'000'000'000'000'000U;
    constexpr int32_t low_digits = 19;
    ascii::append_digits(out, magnitude / low_range, std::max(0, value.scale + 1 - low_digits));
    ascii::append_digits(out, magnitude % low_range, low_digits);
  }
  if (value.scale > 0) {
    out += '.';
    for (auto at = out.end() - 1; at != out.end() - 1 - value.scale; --at) std::swap(at[0], at[-1]);
  }
}

double decimal_to_double(int64_t scaled, int32_t scale) {
  return numeric_to_double({scaled, scale});
}

double numeric_to_double(Numeric value) {
  // One division of two exact doubles is correctly rounded.
  if (value.coefficient <= max_exact_double && value.coefficient >= -max_exact_double &&
      value.scale <= max_narrow_precision) {
    return static_cast<double>(static_cast<int64_t>(value.coefficient)) /
           static_cast<double>(powers_of_ten[value.scale]);
  }
  if (!value.is_finite()) return outline_of(value);
  std::string text;
  append_numeric(text, value);
  const auto result = parse_float8(text);
  if (!result) {
    fail_input(text, TypeId::float8);
  }
  return *result;
}

std::optional<Numeric> short_decimal(double value, int32_t digits) {
  const auto power = [](int32_t exponent) { return static_cast<double>(powers_of_ten[exponent]); };
  if (value == 0 || !(std::abs(value) < power(digits))) return std::nullopt;
  int32_t scale = 0;
  while (scale < max_narrow_precision && std::abs(value) * power(scale + 1) < power(digits))
    ++scale;
  const double scaled = std::nearbyint(value * power(scale));
  // One division of two exact doubles is correctly rounded, as reading the decimal would be.
  if (scaled / power(scale) != value) return std::nullopt;
  auto coefficient = static_cast<int64_t>(scaled);
  for (; scale > 0 && coefficient % 10 == 0; --scale) coefficient /= 10;
  return Numeric{coefficient, scale};
}

Numeric double_to_numeric(double value, int32_t digits) {
  if (!std::isfinite(value)) return from_outline(value);
  if (const std::optional<Numeric> exact = short_decimal(value, digits)) return *exact;
  std::array<char, 32> text;
  const int size = std::snprintf(text.data(), text.size(), "%.*g", digits, value);
  return parse_numeric({text.data(), static_cast<size_t>(size)});
}

}  // namespace hotshard
