// to_date and to_timestamp with a template. As in PostgreSQL, blanks before a field are skipped,
// one separator stands for any other, and the text may end before the template does.
#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <tuple>

#include "base/error.h"
#include "functions/definition.h"
#include "functions/native.h"
#include "functions/time/date_template.h"
#include "types/numeric/numeric.h"
#include "types/text/ascii.h"
#include "types/text/utf8.h"
#include "types/time/datetime.h"

namespace hotshard {
namespace {

using enum DatePattern;

bool is_separator(char c) { return c > 0 && !ascii::is_letter(c) && !ascii::is_digit(c); }

class Reader {
 public:
  Reader(std::string_view text, std::string_view pattern) : text_(text), rest_(text) {
    while (!pattern.empty() && !rest_.empty()) {
      const DateToken token = next_date_token(pattern);
      if (token.pattern == literal || token.pattern == quoted) {
        skip_literal(token);
        continue;
      }
      std::string_view following = pattern;
      const DateToken next = following.empty() ? DateToken{} : next_date_token(following);
      skip_blanks();
      read_field(token, next.digits > 0 || (!next.text.empty() && ascii::is_digit(next.text[0])));
      skipped_blanks_ = 0;
      skip_blanks();
    }
  }

  [[nodiscard]] int32_t date() const {
    int64_t year_number = get(year, get(iso_year, 0));
    if (has(century) && year_digits_ <= 2) {
      const int64_t in_century = has(year) ? (year_number + 99) % 100 : 0;
      year_number = ((get(century) - 1) * 100) + in_century + 1;
    }
    year_number = get(era) == 1 ? -year_number : year_number;
    year_number += year_number < 0 ? 1 : 0;
    const int64_t day_number = has(week_of_month) ? (7 * get(week_of_month)) - 6 : get(day);
    const auto plain =
        valid_date(year_number, std::max<int64_t>(get(month), 1), day_number == 0 ? 1 : day_number);
    check_range(plain && get(month) >= 0);
    if (has(julian)) {
      return checked_date(get(julian) - julian_day_of_2000);
    }
    if (has(iso_week) || has(iso_day_of_year)) {
      const int64_t in_year = (7 * (get(iso_week) - 1)) + get(iso_weekday, 1);
      return checked_date(iso_year_start(year_number) + get(iso_day_of_year, in_year) - 1);
    }
    if ((has(day_of_year) || has(week_of_year)) && !(has(month) && has(day))) {
      const int64_t in_year = get(day_of_year, (7 * get(week_of_year)) - 6);
      check_range(in_year >= 1 && in_year <= 337 + days_in_month(year_number, 2));
      return checked_date(date_of({static_cast<int32_t>(year_number), 1, 1}) + in_year - 1);
    }
    return *plain;
  }

  /// Since midnight, less the zone's offset.
  [[nodiscard]] int64_t time() const {
    int64_t hour = get(hour24, get(hour12));
    if (has(hour12) || has(half_day)) {
      if (hour < 1 || hour > 12) {
        fail("22007", concat("hour \"", hour, "\" is invalid for the 12-hour clock"));
      }
      hour = (hour % 12) + (12 * get(half_day));
    }
    const auto is_below = [](int64_t value, int64_t limit) { return value >= 0 && value < limit; };
    check_range(is_below(hour, 24) && is_below(get(minute), 60) && is_below(get(second), 60) &&
                is_below(get(second_of_day), 86400) && is_below(get(fraction), 1000000) &&
                is_below(get(zone_hour), 16) && is_below(get(zone_minute), 60));
    const int64_t zone_minutes = ((60 * get(zone_hour)) + get(zone_minute)) * (is_west_ ? -1 : 1);
    const int64_t seconds = (((60 * hour) + get(minute) - zone_minutes) * 60) + get(second);
    return ((seconds + get(second_of_day)) * microseconds_per_second) + get(fraction) -
           get(zone_name);
  }

 private:
  [[nodiscard]] bool has(DatePattern pattern) const {
    return fields_[static_cast<size_t>(pattern)].has_value();
  }
  [[nodiscard]] int64_t get(DatePattern pattern, int64_t otherwise = 0) const {
    return fields_[static_cast<size_t>(pattern)].value_or(otherwise);
  }
  void set(DatePattern pattern, int64_t value) {
    if (get(pattern, value) != value) {
      fail("22007", "conflicting values for a field in formatting string");
    }
    fields_[static_cast<size_t>(pattern)] = value;
  }
  void check_range(bool holds) const {
    if (!holds) {
      fail("22008", concat("date/time field value out of range: \"", text_, '"'));
    }
  }
  [[noreturn]] void fail_value(const DateToken& token) const {
    fail("22007", concat("invalid value \"", rest_.substr(0, rest_.find(' ')), "\" for \"",
                         token.text, '"'));
  }

  void skip_blanks() { skipped_blanks_ += ascii::take_while(rest_, ascii::is_space).size(); }

  void skip_literal(const DateToken& token) {
    if (token.pattern == literal && !token.text.empty() && is_separator(token.text[0])) {
      --skipped_blanks_;
      if (is_separator(rest_[0])) {
        rest_.remove_prefix(1);
        ++skipped_blanks_;
      }
      return;
    }
    for (size_t left = count_characters(token.text); left > 0; --left) {
      if (skipped_blanks_ > 0) {
        --skipped_blanks_;
      } else {
        rest_.remove_prefix(skip_characters(rest_, 1));
      }
    }
  }

  /// The index of the name that comes next, cut to `size` letters.
  int64_t read_name(const DateToken& token, std::span<const std::string_view> names,
                    size_t size = SIZE_MAX) {
    for (size_t index = 0; index < names.size(); ++index) {
      const std::string_view name = names[index].substr(0, size);
      if (ascii::equal_ignoring_case(rest_.substr(0, name.size()), name)) {
        rest_.remove_prefix(name.size());
        return index;
      }
    }
    fail_value(token);
  }

  void read_number(const DateToken& token, bool digits_follow) {
    const bool has_sign = rest_.starts_with('-') || rest_.starts_with('+');
    const size_t width = token.digits - (has_sign ? 1 : 0);
    const bool negative = ascii::consume_sign(rest_);
    const bool is_fixed = digits_follow && !token.is_compact && token.ordinal.empty();
    const std::string_view digits =
        ascii::take_while(rest_, ascii::is_digit, is_fixed ? width : SIZE_MAX);
    if (digits.empty() || (is_fixed && digits.size() < width)) {
      rest_ = {digits.data(), digits.size() + rest_.size()};
      fail_value(token);
    }
    int64_t value = ascii::value_of(digits);
    check_range(value <= INT32_MAX);
    if (token.pattern == fraction) {
      value *= powers_of_ten[6 - std::min<size_t>(digits.size(), token.digits)];
    } else if (token.pattern == year || token.pattern == iso_year) {
      year_digits_ = token.digits;
      if (token.digits < 4 && digits.size() < 4) {  // the year nearest to 2020
        value += value < 70 ? 2000 : value < 100 ? 1900 : value < 520 ? 2000 : 1000;
      }
    }
    set(token.pattern, negative ? -value : value);
    rest_.remove_prefix(std::min(token.ordinal.size(), rest_.size()));
  }

  void read_zone(const DateToken& token, bool digits_follow) {
    if (const auto name = ascii::take_while(rest_, ascii::is_letter); !name.empty()) {
      const auto offset = find_zone(name);
      if (!offset) {
        fail_zone(name);
      }
      set(zone_name, *offset);
      return;
    }
    // A minus may have been taken for the separator before the field.
    const bool follows_minus = skipped_blanks_ > 0 && *(rest_.data() - 1) == '-';
    is_west_ = ascii::consume_sign(rest_) || follows_minus;
    read_number({zone_hour, token.text, 2}, digits_follow);
    if (token.pattern != zone_hour && ascii::consume(rest_, ':')) {
      read_number({zone_minute, token.text, 2}, false);
    }
  }

  void read_field(const DateToken& token, bool digits_follow) {
    static constexpr std::string_view half_days[] = {"am", "pm", "a.m.", "p.m."};
    static constexpr std::string_view eras[] = {"ad", "bc", "a.d.", "b.c."};
    switch (token.pattern) {
      case half_day: set(half_day, read_name(token, half_days) % 2); break;
      case era: set(era, read_name(token, eras) % 2); break;
      case month_name: set(month, read_name(token, month_names) + 1); break;
      case month_abbreviation: set(month, read_name(token, month_names, 3) + 1); break;
      case weekday_name: read_name(token, weekday_names); break;
      case weekday_abbreviation: read_name(token, weekday_names, 3); break;
      case zone_name:
      case zone_hour:
      case zone_offset: read_zone(token, digits_follow); break;
      case roman_month:
      case year_with_comma: unsupported(concat("reading the pattern ", token.text));
      default: read_number(token, digits_follow);
    }
  }

  std::string_view text_;
  std::string_view rest_;
  std::array<std::optional<int64_t>, static_cast<size_t>(zone_offset) + 1> fields_;
  int32_t year_digits_ = 0;
  int64_t skipped_blanks_ = 0;  ///< since the last field, beyond those that the template has
  bool is_west_ = false;
};

int32_t to_date(std::string_view text, std::string_view pattern) {
  const Reader reader(text, pattern);
  std::ignore = reader.time();  // a bad time is an error here too
  return reader.date();
}

int64_t to_timestamp(std::string_view text, std::string_view pattern) {
  const Reader reader(text, pattern);
  return add_interval(date_to_timestamp(reader.date()), {.microseconds = reader.time()});
}

constexpr FunctionDefinition definitions[] = {
    {"to_date(text, text) date", native<to_date>},
    {"to_timestamp(text, text) timestamptz", native<to_timestamp>},
};

}  // namespace

FunctionDefinitions date_reading_functions() { return definitions; }

}  // namespace hotshard
