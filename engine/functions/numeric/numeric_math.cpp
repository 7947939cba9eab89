// Roots, powers, logarithms, means and variances of numerics. Each result has the scale that
// PostgreSQL gives it, from an estimate of its size, and is computed with guard digits and rounded
// once.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.h"
#include "functions/definition.h"
#include "functions/native.h"
#include "types/numeric/exact_sum.h"

namespace hotshard {
namespace {

constexpr int32_t guard_digits = 10;
constexpr int32_t working_digits = max_numeric_digits + (2 * guard_digits);

/// For a result near 10^exponent.
int32_t result_scale(double exponent, int32_t least) {
  const auto bounded = static_cast<int32_t>(std::clamp(exponent, -2000.0, 2000.0));
  return std::min(std::max(least_significant_digits - bounded, least), max_numeric_scale);
}

/// The significant digits to compute for that result.
int32_t digits_for(double exponent, int32_t scale) {
  return std::clamp(static_cast<int32_t>(exponent) + scale, 0, max_numeric_digits) + guard_digits;
}

double log10_of(const BigDecimal& value) { return value.exponent() + std::log10(value.mantissa()); }

/// Whether a result near 10^exponent rounds to zero at any scale. Fails when it is too large.
bool vanishes(double exponent) {
  if (exponent > max_numeric_digits + 1) {
    fail_numeric_overflow();
  }
  return exponent < -max_numeric_scale - 1;
}

/// To that many significant digits: the series of a small fraction of x, squared back up.
BigDecimal exponential(const BigDecimal& x, int32_t digits) {
  const int32_t halvings =
      x.sign() == 0 ? 0 : std::max(0, static_cast<int>(log10_of(x) * 3.33) + 8);
  const int32_t scale = digits + (halvings / 3) + 2;
  const BigDecimal small = x.divided_by(BigDecimal(int64_t{1} << halvings), scale);
  BigDecimal sum(1);
  BigDecimal term = small;
  for (int64_t n = 2; term.sign() != 0; ++n) {
    sum = sum + term;
    term = (term * small).divided_by(BigDecimal(n), scale);
  }
  for (int32_t i = 0; i < halvings; ++i) {
    sum = (sum * sum).shortened(scale);
  }
  return sum;
}

/// To that many places, by Halley's method, which triples the correct digits of a double's guess.
BigDecimal logarithm(const BigDecimal& x, int32_t scale) {
  BigDecimal guess(Numeric{std::llround(log10_of(x) * std::numbers::ln10 * 1e14), 14});
  for (int32_t correct = 12; correct < scale; correct *= 3) {
    const BigDecimal power = exponential(guess, scale);
    guess = guess + ((x - power) * BigDecimal(2)).divided_by(x + power, scale);
  }
  return guess;
}

void check_has_logarithm(Numeric x) {
  if (x.coefficient <= 0) {
    fail("2201E", x.coefficient == 0 ? "cannot take logarithm of zero"
                                     : "cannot take logarithm of a negative number");
  }
}

/// About the power of ten of a number's logarithm.
int32_t logarithm_exponent(Numeric x) {
  if (compare_numerics(x, {9, 1}) >= 0 && compare_numerics(x, {11, 1}) <= 0) {
    const BigDecimal excess = BigDecimal(x) - BigDecimal(1);
    return excess.sign() == 0 ? 0 : excess.exponent();
  }
  return static_cast<int32_t>(std::log10(std::abs(log10_of(BigDecimal(x)) * std::numbers::ln10)));
}

Numeric square_root(Numeric x) {
  if (x.coefficient < 0) {
    fail("2201F", "cannot take square root of a negative number");
  }
  if (!x.is_finite()) return x;
  const BigDecimal value(x);
  const int32_t weight = x.coefficient == 0 ? 0 : value.exponent() >> 2;
  const int32_t scale = result_scale((2 * weight) + 1, x.scale);
  return numeric_root(x, scale);
}

Numeric natural_power(const BigDecimal& x, int32_t least_scale) {
  const double exponent =
      x.sign() * x.mantissa() * std::pow(10.0, x.exponent()) * std::numbers::log10e;
  const int32_t scale = result_scale(exponent, least_scale);
  return vanishes(exponent) ? Numeric{0, scale}
                            : exponential(x, digits_for(exponent, scale)).to_numeric(scale);
}

Numeric power_of_e(Numeric x) {
  return x.is_finite() ? natural_power(BigDecimal(x), x.scale) : x.coefficient < 0 ? Numeric{} : x;
}

Numeric natural_logarithm(Numeric x) {
  check_has_logarithm(x);
  if (!x.is_finite()) return x;
  const int32_t exponent = logarithm_exponent(x);
  const int32_t scale = result_scale(exponent, x.scale);
  return logarithm(BigDecimal(x), digits_for(exponent, scale) - exponent).to_numeric(scale);
}

Numeric logarithm_in_base(Numeric base, Numeric x) {
  if (base.is_nan() || x.is_nan()) return numeric_nan;
  check_has_logarithm(base);
  check_has_logarithm(x);
  if (!base.is_finite() || !x.is_finite()) return divide_numerics(x, base);
  const int32_t of_base = logarithm_exponent(base);
  const int32_t of_x = logarithm_exponent(x);
  const int32_t scale = result_scale(of_x - of_base, std::max(+base.scale, +x.scale));
  const int32_t digits = digits_for(of_x - of_base, scale);
  const BigDecimal divisor = logarithm(BigDecimal(base), digits - of_base);
  if (divisor.sign() == 0) {
    fail("22012", "division by zero");
  }
  return logarithm(BigDecimal(x), digits - of_x).divided_by(divisor, scale + 1).to_numeric(scale);
}

Numeric whole_power(Numeric base, int64_t n, int32_t least_scale) {
  BigDecimal factor(base);
  // PostgreSQL chooses the scale by the first four groups of four digits.
  const double exponent =
      base.coefficient == 0
          ? 0
          : static_cast<double>(n) * log10_of(factor.rescaled(4 * (3 - (factor.exponent() >> 2))));
  const int32_t scale = result_scale(exponent, least_scale);
  if (vanishes(exponent)) {
    return {0, scale};
  }
  BigDecimal product(1);
  for (int64_t rest = std::abs(n); rest != 0; rest /= 2) {
    product = rest % 2 == 1 ? (product * factor).shortened(working_digits) : product;
    factor = rest > 1 && factor.sign() != 0 ? (factor * factor).shortened(working_digits) : factor;
  }
  return (n < 0 ? BigDecimal(1).divided_by(product, scale + 1) : product).to_numeric(scale);
}

/// Where either is NaN or an infinity, all that counts of a finite base is its sign and how it
/// compares with 1, and of a finite exponent its sign and whether it is odd.
Numeric special_power(Numeric base, Numeric trimmed_y) {
  const Numeric magnitude = base.coefficient < 0 ? negate_numeric(base) : base;
  return from_outline(std::pow(std::ldexp(outline_of(base), compare_numerics(magnitude, {1, 0})),
                               outline_of(trimmed_y) * (trimmed_y.coefficient % 2 == 0 ? 2 : 1)));
}

Numeric power(Numeric base, Numeric y) {
  const Numeric trimmed = trim_numeric(y);
  const int32_t least_scale = std::max(+base.scale, +y.scale);
  if (base.coefficient == 0 && y.coefficient < 0) {
    fail("2201F", "zero raised to a negative power is undefined");
  }
  if (base.coefficient < 0 && y.is_finite() && trimmed.scale != 0) {
    fail("2201F", "a negative number raised to a non-integer power yields a complex result");
  }
  if (!base.is_finite() || !y.is_finite()) return special_power(base, trimmed);
  if (trimmed.scale == 0 && trimmed.coefficient == static_cast<int32_t>(trimmed.coefficient)) {
    return whole_power(base, static_cast<int64_t>(trimmed.coefficient), least_scale);
  }
  if (base.coefficient == 0) {
    return {0, least_significant_digits};
  }
  if (base.coefficient < 0) {
    const Numeric magnitude = power(negate_numeric(base), y);
    return trimmed.coefficient % 2 == 0 ? magnitude : negate_numeric(magnitude);
  }
  const BigDecimal factor(y);
  const int32_t places = working_digits + std::max(factor.exponent(), 0);
  return natural_power(logarithm(BigDecimal(base), places) * factor, least_scale);
}

Numeric average(Bytes sum, int64_t count) {
  if (is_plain_numeric(sum)) {
    return divide_numerics(load<Numeric>(sum.data()), {count, 0});
  }
  const BigDecimal total = total_of(sum);
  const int32_t scale = quotient_scale(total, BigDecimal(count));
  return total.divided_by(BigDecimal(count), scale + 1).to_numeric(scale);
}

/// Nothing unless every step fits 38 digits.
std::optional<Numeric> short_variance(int64_t count, Bytes sum, Bytes sum_of_squares,
                                      int64_t freedom) {
  if (!is_plain_numeric(sum) || !is_plain_numeric(sum_of_squares)) return std::nullopt;
  const auto total = load<Numeric>(sum.data());
  const auto squares = exact_product({count, 0}, load<Numeric>(sum_of_squares.data()));
  const auto square = exact_product(total, negate_numeric(total));
  const auto spread = squares && square ? exact_addition(*squares, *square) : std::nullopt;
  if (!spread || spread->coefficient > INT64_MAX || spread->scale > max_narrow_precision) {
    return std::nullopt;
  }
  if (spread->coefficient <= 0) return Numeric{};
  return divide_numerics(*spread, {__int128{count} * freedom, 0});
}

template <bool takes_root>
std::optional<Numeric> variance(int64_t count, Bytes sum, Bytes sum_of_squares, bool of_sample) {
  if (count < (of_sample ? 2 : 1)) {
    return std::nullopt;
  }
  if (!load<Numeric>(sum.data()).is_finite()) return numeric_nan;
  const int64_t freedom = of_sample ? count - 1 : count;
  if (const auto result = short_variance(count, sum, sum_of_squares, freedom)) {
    return takes_root ? numeric_root(*result, result->scale) : result;
  }
  const BigDecimal total = total_of(sum);
  const BigDecimal spread = (BigDecimal(count) * total_of(sum_of_squares)) - (total * total);
  if (spread.sign() <= 0) {
    return Numeric{};
  }
  const BigDecimal divisor = BigDecimal(count) * BigDecimal(freedom);
  const int32_t scale = quotient_scale(spread, divisor);
  const BigDecimal result = spread.divided_by(divisor, scale + 1);
  return (takes_root ? result.rescaled(scale, Rounding::nearest).square_root(scale + 1) : result)
      .to_numeric(scale);
}

constexpr FunctionDefinition definitions[] = {
    {"sqrt(numeric) numeric", native<square_root>},
    {"exp(numeric) numeric", native<power_of_e>},
    {"ln(numeric) numeric", native<natural_logarithm>},
    {"log(numeric, numeric) numeric", native<logarithm_in_base>},
    {"log log10(numeric) numeric", native<[](Numeric x) { return logarithm_in_base({10, 0}, x); }>},
    {"^ power pow(numeric, numeric) numeric", native<power>},
    // Their numerics are exact sums.
    {"$average(numeric, int8) numeric", native<average>},
    {"$variance(int8, numeric, numeric, boolean) numeric", native<variance<false>>},
    {"$deviation(int8, numeric, numeric, boolean) numeric", native<variance<true>>},
};

}  // namespace

FunctionDefinitions numeric_math_functions() { return definitions; }

}  // namespace hotshard
