// Exact decimal numbers of up to 38 digits, each with its own scale. Results have PostgreSQL's
// scale, less whatever decimal places would pass 38 digits. An integer part that does fails with
// 22003. Halves round away from zero.
//
// NaN and the infinities are always boxed in generated code, so that a numeric in i64 form needs no
// test for them. Only a stored column has NaN in that form: see stored_nan in field.h.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "types/function_context.h"

namespace hotshard {

/// A scale that no number has marks NaN and the infinities. Their coefficients are in their order:
/// -1, 1, and 2 for NaN, which equals itself and is greater than all else.
inline constexpr int32_t special_scale = 1 << 14;

/// coefficient / 10^scale. Its bytes are the boxed form, and all zeros is 0.
struct [[gnu::packed]] Numeric {
  __int128 coefficient = 0;
  int32_t scale = 0;

  [[nodiscard]] bool is_finite() const { return scale != special_scale; }
  [[nodiscard]] bool is_nan() const { return !is_finite() && coefficient == 2; }
};

inline constexpr Numeric numeric_nan{2, special_scale};

inline constexpr int32_t max_numeric_digits = 38;
inline constexpr int32_t max_numeric_scale = 1000;
/// A double holds every whole number up to this one.
inline constexpr int64_t max_exact_double = int64_t{1} << 53;

/// 10^0 to 10^18.
inline constexpr std::array<int64_t, 19> powers_of_ten = [] {
  std::array<int64_t, 19> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) {
    powers[i] = powers[i - 1] * 10;
  }
  return powers;
}();

/// For generated code: boxes (high * 2^64 + low) / 10^scale.
Bytes box_decimal(FunctionContext& context, uint64_t low, int64_t high, int32_t scale);

/// For the bits of a column that is stored in i64 form and holds NaN, and back.
Bytes box_stored_decimal(FunctionContext& context, int64_t stored, int32_t scale);
int64_t stored_decimal(Numeric value, int32_t precision, int32_t scale);

/// NaN and the infinities behave as a double's do, and a number beside one counts only by its sign.
/// So such an operation is done on outlines: NaN, an infinity, -1, 0 or 1.
double outline_of(Numeric value);
Numeric from_outline(double outline);

// These give nothing where a digit might be lost.
std::optional<Numeric> exact_addition(Numeric a, Numeric b);
std::optional<Numeric> exact_product(Numeric a, Numeric b);

Numeric add_numerics(Numeric a, Numeric b);
Numeric subtract_numerics(Numeric a, Numeric b);
Numeric multiply_numerics(Numeric a, Numeric b);
Numeric divide_numerics(Numeric a, Numeric b);
/// The quotient cut to a whole number, and what it leaves.
Numeric whole_quotient(Numeric a, Numeric b);
Numeric numeric_remainder(Numeric a, Numeric b);
/// Of a finite number that is not negative, rounded to a scale that is at least its own.
Numeric numeric_root(Numeric value, int32_t scale);
Numeric negate_numeric(Numeric value);
int compare_numerics(Numeric a, Numeric b);
/// For sorting: the sign, the exponent and the first digits. No bytes count as 0.
uint64_t numeric_prefix(Bytes boxed);

enum class Rounding : uint8_t { nearest, toward_zero, down, up };

/// A negative scale rounds to tens, hundreds and so on.
Numeric round_numeric(Numeric value, int32_t scale, Rounding rounding = Rounding::nearest);
/// As on assignment to numeric(precision, scale).
Numeric fit_numeric(Numeric value, int32_t precision, int32_t scale);
/// Without trailing zeros after the point.
Numeric trim_numeric(Numeric value);

/// A number times 10^scale, rounded, if that fits in 64 bits.
std::optional<int64_t> to_scaled(Numeric value, int32_t scale);
double numeric_to_double(Numeric value);
double decimal_to_double(int64_t scaled, int32_t scale);
/// The decimal of at most 15 `digits` that reads as this double, as most that people wrote have
/// one. It is many times quicker than printing, and may miss: at 0, and where its scale would
/// pass 18.
std::optional<Numeric> short_decimal(double value, int32_t digits);
/// Keeps that many significant digits: 15 of a double and 6 of a real.
Numeric double_to_numeric(double value, int32_t digits);

/// Nothing for bad syntax, NaN or an infinity, or for more digits than a Numeric holds. Those past
/// `places` may be rounded away.
std::optional<Numeric> try_parse_numeric(std::string_view text, int32_t places = INT32_MAX);
Numeric parse_numeric(std::string_view text);
/// As a value of numeric(precision, scale).
Numeric parse_fitted_numeric(std::string_view text, int32_t precision, int32_t scale);
void append_numeric(std::string& out, Numeric value);

}  // namespace hotshard
