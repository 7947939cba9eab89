// Each operation tries 64 bits, then 128 bits, and leaves what remains to BigDecimal.
#include "types/numeric/numeric.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.h"
#include "types/field.h"
#include "types/numeric/big_decimal.h"

namespace hotshard {
namespace {

using Wide = __int128;

constexpr std::array<Wide, max_numeric_digits + 1> wide_powers = [] {
  std::array<Wide, max_numeric_digits + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) {
    powers[i] = powers[i - 1] * 10;
  }
  return powers;
}();

bool is_narrow(Wide value) { return value == static_cast<int64_t>(value); }
Wide magnitude(Wide value) { return value < 0 ? -value : value; }
bool fits_digits(Wide value, int32_t digits) { return magnitude(value) < wide_powers[digits]; }

int32_t bit_count(Wide value) {
  const Wide positive = magnitude(value);
  const auto high = static_cast<uint64_t>(positive >> 64);
  return high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<uint64_t>(positive));
}

int32_t digit_count(Wide value) {
  const int32_t estimate = bit_count(value) * 1233 / 4096;  // log10(2)
  return fits_digits(value, estimate) ? estimate : estimate + 1;
}

/// The product, if it surely has no more than 38 digits.
std::optional<Wide> try_multiply(Wide a, Wide b) {
  const int32_t bits = bit_count(a) + bit_count(b);
  if (bits < 64) {
    return static_cast<int64_t>(a) * static_cast<int64_t>(b);
  }
  return bits <= 126 ? std::optional(a * b) : std::nullopt;
}

std::optional<Wide> try_shift(Wide value, int32_t digits) {
  if (digits == 0 || value == 0) {
    return value;
  }
  return digits <= max_numeric_digits ? try_multiply(value, wide_powers[digits]) : std::nullopt;
}

Wide divide_toward_zero(Wide a, Wide b) {
  return is_narrow(a) && is_narrow(b) && b != -1 ? static_cast<int64_t>(a) / static_cast<int64_t>(b)
                                                 : a / b;
}

Wide divide(Wide a, Wide b, Rounding rounding) {
  const Wide quotient = divide_toward_zero(a, b);
  const Wide rest = magnitude(a - (quotient * b));
  const bool negative = (a < 0) != (b < 0);
  const bool away = rounding == Rounding::nearest
                        ? rest >= magnitude(b) - rest
                        : rest != 0 && rounding == (negative ? Rounding::down : Rounding::up);
  return away ? quotient + (negative ? -1 : 1) : quotient;
}

/// The nearest whole number to a * 10^digits / b, by long division in at most two steps.
std::optional<Wide> try_divide(Wide a, int32_t digits, Wide b) {
  if (const auto dividend = try_shift(a, digits)) return divide(*dividend, b, Rounding::nearest);
  const int32_t later = digits - (max_numeric_digits - digit_count(a));
  if (later <= 0 || later > digits) return std::nullopt;
  const Wide dividend = a * wide_powers[digits - later];
  const Wide high = divide_toward_zero(dividend, b);
  const auto rest = try_shift(dividend - (high * b), later);
  if (!rest || digit_count(high) + later >= max_numeric_digits) return std::nullopt;
  return (high * wide_powers[later]) + divide(*rest, b, Rounding::nearest);
}

LeadingGroup leading_group(Numeric value) {
  if (value.coefficient == 0) {
    return {};
  }
  const int32_t weight = (digit_count(value.coefficient) - 1 - value.scale) >> 2;
  const int32_t following = (4 * weight) + value.scale;
  const Wide positive = magnitude(value.coefficient);
  return {weight,
          static_cast<int32_t>(following > 0 ? divide_toward_zero(positive, wide_powers[following])
                                             : positive * wide_powers[-following])};
}

struct Aligned {
  Wide a;
  Wide b;
  int32_t scale;
};

std::optional<Aligned> align(Numeric a, Numeric b) {
  const int32_t scale = std::max(+a.scale, +b.scale);
  const auto left = try_shift(a.coefficient, scale - a.scale);
  const auto right = try_shift(b.coefficient, scale - b.scale);
  return left && right ? std::optional(Aligned{*left, *right, scale}) : std::nullopt;
}

bool are_finite(Numeric a, Numeric b) { return ((a.scale | b.scale) & special_scale) == 0; }

void check_divisor(Numeric dividend, Numeric divisor) {
  if (divisor.coefficient == 0 && !dividend.is_nan()) {
    fail("22012", "division by zero");
  }
}

[[noreturn]] void fail_field_overflow(Numeric value, int32_t precision, int32_t scale) {
  const std::string reason =
      value.is_finite() ? concat("must round to an absolute value less than ",
                                 precision == scale ? "1" : concat("10^", precision - scale))
                        : "cannot hold an infinite value";
  throw SqlError{
      .code = "22003",
      .message = "numeric field overflow",
      .detail = concat("A field with precision ", precision, ", scale ", scale, ' ', reason, '.')};
}

}  // namespace

Bytes box_decimal(FunctionContext& context, uint64_t low, int64_t high, int32_t scale) {
  return context.box(Numeric{(Wide{high} << 64) | low, scale});
}

Bytes box_stored_decimal(FunctionContext& context, int64_t stored, int32_t scale) {
  return context.box(stored == stored_nan ? numeric_nan : Numeric{stored, scale});
}

int64_t stored_decimal(Numeric value, int32_t precision, int32_t scale) {
  return value.is_nan() ? stored_nan
                        : static_cast<int64_t>(fit_numeric(value, precision, scale).coefficient);
}

double outline_of(Numeric value) {
  const double sign = value.coefficient < 0 ? -1 : value.coefficient > 0 ? 1 : 0;
  return value.is_finite() ? sign : value.is_nan() ? NAN : sign * INFINITY;
}

Numeric from_outline(double outline) {
  if (std::isnan(outline)) return numeric_nan;
  return {outline < 0 ? -1 : outline > 0 ? 1 : 0, std::isinf(outline) ? special_scale : 0};
}

std::optional<Numeric> exact_addition(Numeric a, Numeric b) {
  if (!are_finite(a, b)) [[unlikely]] {
    return from_outline(outline_of(a) + outline_of(b));
  }
  const auto both = align(a, b);
  Wide sum = 0;
  if (!both || __builtin_add_overflow(both->a, both->b, &sum) || sum >= wide_powers.back() ||
      sum <= -wide_powers.back()) {
    return std::nullopt;
  }
  return Numeric{sum, both->scale};
}

std::optional<Numeric> exact_product(Numeric a, Numeric b) {
  if (!are_finite(a, b)) [[unlikely]] {
    return from_outline(outline_of(a) * outline_of(b));
  }
  const auto product = try_multiply(a.coefficient, b.coefficient);
  if (!product || a.scale + b.scale > max_numeric_scale) {
    return std::nullopt;
  }
  return Numeric{*product, a.scale + b.scale};
}

Numeric add_numerics(Numeric a, Numeric b) {
  const auto sum = exact_addition(a, b);
  return sum ? *sum : (BigDecimal(a) + BigDecimal(b)).to_numeric();
}

Numeric negate_numeric(Numeric value) {
  return value.is_nan() ? value : Numeric{-value.coefficient, value.scale};
}

Numeric subtract_numerics(Numeric a, Numeric b) { return add_numerics(a, negate_numeric(b)); }

Numeric multiply_numerics(Numeric a, Numeric b) {
  const auto product = exact_product(a, b);
  return product ? *product : (BigDecimal(a) * BigDecimal(b)).to_numeric();
}

Numeric divide_numerics(Numeric a, Numeric b) {
  check_divisor(a, b);
  if (!are_finite(a, b)) return from_outline(outline_of(a) / outline_of(b));
  const int32_t scale =
      quotient_scale(leading_group(a), leading_group(b), std::max(+a.scale, +b.scale));
  if (const auto quotient = try_divide(a.coefficient, scale + b.scale - a.scale, b.coefficient)) {
    return {*quotient, scale};
  }
  return BigDecimal(a).divided_by(BigDecimal(b), scale + 1).to_numeric(scale);
}

Numeric whole_quotient(Numeric a, Numeric b) {
  check_divisor(a, b);
  if (!are_finite(a, b)) return divide_numerics(a, b);
  if (const auto both = align(a, b)) {
    return {divide_toward_zero(both->a, both->b), 0};
  }
  return BigDecimal(a).divided_by(BigDecimal(b), 0).to_numeric();
}

Numeric numeric_remainder(Numeric a, Numeric b) {
  check_divisor(a, b);
  if (!are_finite(a, b)) return a.is_finite() && !b.is_nan() ? a : numeric_nan;
  if (const auto both = align(a, b)) {
    return {both->a - (divide_toward_zero(both->a, both->b) * both->b), both->scale};
  }
  const BigDecimal dividend(a);
  const BigDecimal divisor(b);
  return (dividend - (dividend.divided_by(divisor, 0) * divisor)).to_numeric();
}

Numeric numeric_root(Numeric value, int32_t scale) {
  const auto square = try_shift(value.coefficient, (2 * scale) - value.scale);
  if (!square || *square == 0 || bit_count(*square) > 124) {
    return BigDecimal(value).square_root(scale + 1).to_numeric(scale);
  }
  // A double gives 53 bits of the root, and one step of Newton's method all but the last.
  const double guess = std::sqrt(static_cast<double>(*square));
  Wide root = static_cast<int64_t>(guess);
  root += static_cast<int64_t>(static_cast<double>(*square - (root * root)) / (2 * guess));
  // The nearest root is the one whose square is at most that root away.
  while (*square - (root * root) > root) ++root;
  while (*square - (root * root) <= -root) --root;
  return {root, scale};
}

int compare_numerics(Numeric a, Numeric b) {
  if (!are_finite(a, b)) [[unlikely]] {
    const auto rank = [](Numeric x) { return x.is_finite() ? 0 : static_cast<int>(x.coefficient); };
    return std::clamp(rank(a) - rank(b), -1, 1);
  }
  if (const auto both = align(a, b)) {
    return both->a < both->b ? -1 : both->a > both->b ? 1 : 0;
  }
  return (BigDecimal(a) - BigDecimal(b)).sign();
}

uint64_t numeric_prefix(Bytes boxed) {
  constexpr int32_t kept_digits = 15;
  constexpr uint32_t kept_bits = 50;
  constexpr uint64_t zero = uint64_t{1} << 63U;
  const Numeric value = boxed.size() == 0 ? Numeric{} : load<Numeric>(boxed.data());
  if (value.coefficient == 0) {
    return zero;
  }
  const Wide positive = magnitude(value.coefficient);
  const int32_t digits = digit_count(positive);
  const uint64_t leading =
      digits > kept_digits ? divide_toward_zero(positive, wide_powers[digits - kept_digits])
                           : static_cast<int64_t>(positive) * powers_of_ten[kept_digits - digits];
  const uint64_t exponent =
      max_numeric_scale + (value.is_finite() ? digits - value.scale : max_numeric_scale);
  const uint64_t distance = (exponent << kept_bits) | leading;
  return value.coefficient < 0 ? zero - distance : zero + distance;
}

Numeric round_numeric(Numeric value, int32_t scale, Rounding rounding) {
  if (!value.is_finite()) return value;
  scale = std::clamp(scale, -max_numeric_scale, max_numeric_scale);
  const int32_t dropped = value.scale - scale;
  if (dropped <= 0) {
    if (const auto shifted = try_shift(value.coefficient, -dropped)) {
      return {*shifted, scale};
    }
  } else if (scale >= 0 && dropped <= max_numeric_digits) {
    return {divide(value.coefficient, wide_powers[dropped], rounding), scale};
  }
  return BigDecimal(value).rescaled(scale, rounding).to_numeric(std::max(scale, 0));
}

Numeric fit_numeric(Numeric value, int32_t precision, int32_t scale) {
  const Numeric rounded = round_numeric(value, scale);
  const bool fits = value.is_finite()
                        ? rounded.coefficient == 0 ||
                              digit_count(rounded.coefficient) - rounded.scale <= precision - scale
                        : value.is_nan();
  if (!fits) fail_field_overflow(value, precision, scale);
  return rounded;
}

Numeric trim_numeric(Numeric value) {
  while (value.scale > 0 && value.coefficient % 2 == 0) {
    const Wide tenth = divide_toward_zero(value.coefficient, 10);
    if (tenth * 10 != value.coefficient) {
      break;
    }
    value = {tenth, value.scale - 1};
  }
  return value;
}

std::optional<int64_t> to_scaled(Numeric value, int32_t scale) {
  const Numeric rounded = round_numeric(value, scale);
  return rounded.scale == scale && is_narrow(rounded.coefficient)
             ? std::optional(static_cast<int64_t>(rounded.coefficient))
             : std::nullopt;
}

}  // namespace hotshard
