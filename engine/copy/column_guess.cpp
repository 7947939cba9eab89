#include "copy/column_guess.h"

#include <algorithm>

#include "copy/escapes.h"
#include "copy/line_reader.h"
#include "types/numeric/numeric.h"
#include "types/parse.h"
#include "types/text/ascii.h"

namespace hotshard {
namespace {

/// More decimal places than this come from printing a float, not from counting.
constexpr uint32_t max_exact_scale = 9;
constexpr uint32_t float8_digits = 17;
constexpr uint32_t always_int4_digits = 9;

ValueKind kind_for(TypeId type) {
  if (type == TypeId::unknown) return ValueKind::none;
  if (is_integer(type) || is_float(type) || type == TypeId::numeric) return ValueKind::number;
  const bool dated =
      type == TypeId::date || type == TypeId::timestamp || type == TypeId::timestamptz;
  return dated ? ValueKind::date : ValueKind::text;
}

uint32_t significant_digits(std::string_view number) {
  number = number.substr(0, number.find_first_of("eE"));
  number.remove_prefix(std::min(number.size(), number.find_first_of("123456789")));
  return number.size() - number.contains('.');
}

}  // namespace

ColumnGuess::ColumnGuess(Type declared, bool year_first)
    : declared_(declared), year_first_(year_first), kind_(kind_for(declared.id)) {}

void ColumnGuess::add(std::string_view text, uint64_t line, bool json_string) {
  saw_anything_ = saw_anything_ || !text.empty();
  if (kind_ == ValueKind::text || (!json_string && is_nothing_new(text))) return;
  text = trimmed(text);
  if (means_missing(text)) {
    if (first_missing_.line == 0 && !text.empty()) first_missing_ = {line, std::string(text)};
    return;
  }
  if (declared_.id != TypeId::unknown) {
    add_as(kind_, text, line);
    return;
  }
  for (const ValueKind kind :
       {ValueKind::boolean, ValueKind::number, ValueKind::date, ValueKind::time}) {
    const bool allowed =
        (kind_ == ValueKind::none || kind_ == kind) && (!json_string || kind >= ValueKind::date);
    if (allowed && add_as(kind, text, line)) {
      kind_ = kind;
      return;
    }
  }
  const bool only_letters = kind_ == ValueKind::boolean && !(saw_true_ && saw_false_);
  if (kind_ != ValueKind::none && !only_letters) widened_by_ = {line, excerpt(text)};
  kind_ = ValueKind::text;
}

/// Most values are plainly spelled, and fit what is known already.
bool ColumnGuess::is_nothing_new(std::string_view text) const {
  if (kind_ == ValueKind::date) return text.size() == 10 && has_iso_date(text) && parse_date(text);
  if (kind_ != ValueKind::number || !readings.possible[0]) return false;
  const std::string_view whole = ascii::take_while(text, ascii::is_digit);
  if (whole.empty() || whole.size() > std::min(numbers_[0].whole_digits, always_int4_digits) ||
      (whole[0] == '0' && whole.size() > 1))
    return false;
  if (text.empty()) return !readings.possible[1] || whole.size() <= numbers_[1].whole_digits;
  if (readings.possible[1] || !ascii::consume(text, '.')) return false;
  const size_t scale = ascii::take_while(text, ascii::is_digit).size();
  return text.empty() && scale > 0 && scale <= numbers_[0].scale &&
         whole.size() + scale <= float8_digits;
}

bool ColumnGuess::add_as(ValueKind kind, std::string_view text, uint64_t line) {
  switch (kind) {
    case ValueKind::boolean: return add_boolean(text);
    case ValueKind::number: return add_number(text, line);
    case ValueKind::date: return add_date(text, line);
    default: return respell_time(text, respelled_);
  }
}

bool ColumnGuess::add_boolean(std::string_view text) {
  // PostgreSQL writes t and f. One of them alone may be any code.
  const bool word =
      ascii::equal_ignoring_case(text, "true") || ascii::equal_ignoring_case(text, "false");
  saw_true_ = saw_true_ || word || text == "t";
  saw_false_ = saw_false_ || word || text == "f";
  return word || text == "t" || text == "f";
}

bool ColumnGuess::narrow(std::array<bool, 2> fits, bool differs, std::string_view text,
                         uint64_t line) {
  const std::array<bool, 2> left{readings.possible[0] && fits[0], readings.possible[1] && fits[1]};
  if (!left[0] && !left[1]) return false;
  readings.possible = left;
  if (differs && readings.differing.line == 0) readings.differing = {line, excerpt(text)};
  return true;
}

bool ColumnGuess::add_number(std::string_view text, uint64_t line) {
  const bool marked = text.find_first_of(".,") != text.npos;
  std::array<bool, 2> fits{};
  std::optional<NumberShape> shape;
  for (const bool comma : {false, true}) {
    if (!readings.possible[comma]) continue;
    if (marked || !shape) shape = respell_number(text, comma, respelled_);
    if (!shape || (shape->code_like && declared_.id == TypeId::unknown)) continue;
    if (shape->floating && !parse_float8(respelled_)) continue;
    fits[comma] = true;
    NumberShape& widest = numbers_[comma];
    widest.whole_digits = std::max(widest.whole_digits, shape->whole_digits);
    widest.scale = std::max(widest.scale, shape->scale);
    widest.floating = widest.floating || shape->floating;
    if (respelled_.size() > most_digits_)
      most_digits_ = std::max(most_digits_, significant_digits(respelled_));

    if (shape->scale == 0 && shape->whole_digits > always_int4_digits) {
      const TypeId needed = parse_integer(respelled_, TypeId::int4)   ? TypeId::int4
                            : parse_integer(respelled_, TypeId::int8) ? TypeId::int8
                                                                      : TypeId::numeric;
      if (widens(integer_type_, needed)) integer_type_ = needed;
    }
  }
  return narrow(fits, marked, text, line);
}

bool ColumnGuess::add_date(std::string_view text, uint64_t line) {
  const std::optional<DateShape> month_first =
      respell_date(text, year_first_ ? DateOrder::year_first : DateOrder::month_first, respelled_);
  const bool same = month_first && !month_first->needs_order;
  const std::optional<DateShape> day_first =
      same || year_first_ ? month_first : respell_date(text, DateOrder::day_first, respelled_);
  if (!narrow({month_first.has_value(), day_first.has_value()}, !same, text, line)) return false;
  const DateShape shape = month_first ? *month_first : *day_first;
  dates_.dotted = dates_.dotted || shape.dotted;
  dates_.short_year = dates_.short_year || shape.short_year;
  dates_.has_time = dates_.has_time || shape.has_time;
  dates_.has_zone = dates_.has_zone || shape.has_zone;
  return true;
}

Type ColumnGuess::number_type(bool decimal_comma) const {
  const NumberShape& widest = numbers_[decimal_comma];
  const uint32_t digits = widest.whole_digits + widest.scale;
  const bool printed_floats = widest.floating || widest.scale > max_exact_scale;
  const bool whole_parts_fit = widest.whole_digits < float8_digits - 1;
  if (printed_floats && most_digits_ <= float8_digits && whole_parts_fit) return {TypeId::float8};
  if (widest.floating || digits > max_numeric_digits) return {TypeId::text};
  if (widest.scale == 0) return {integer_type_};
  return {TypeId::numeric,
          digits <= max_narrow_precision ? max_narrow_precision : max_numeric_digits,
          static_cast<int32_t>(widest.scale)};
}

Type ColumnGuess::type(Spelling spelling) const {
  if (declared_.id != TypeId::unknown) return declared_;
  switch (kind_) {
    case ValueKind::boolean: return {saw_true_ && saw_false_ ? TypeId::boolean : TypeId::text};
    case ValueKind::number: return number_type(spelling.decimal_comma);
    case ValueKind::time: return {TypeId::time};
    case ValueKind::date:
      return {dates_.has_zone   ? TypeId::timestamptz
              : dates_.has_time ? TypeId::timestamp
                                : TypeId::date};
    default: return {TypeId::text};
  }
}

ValueKind kind_of(std::string_view text) {
  ColumnGuess guess;
  guess.add(text, 1);
  const bool code = !text.empty() && text.find_first_not_of("0123456789") == text.npos;
  return code ? ValueKind::number : text == "t" || text == "f" ? ValueKind::text : guess.kind();
}

}  // namespace hotshard
