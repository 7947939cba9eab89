// Intervals as text. PostgreSQL's own style, the SQL standard's and ISO 8601's are read, and the
// first is written.
#include <cmath>
#include <cstdlib>

#include "base/error.h"
#include "types/parse.h"
#include "types/text/ascii.h"
#include "types/time/datetime.h"
#include "types/time/interval.h"
#include "types/time/time_unit.h"

namespace hotshard {
namespace {

using ascii::consume;
using ascii::take_while;

TimeUnit unit_of(IntervalField field) {
  static constexpr std::array units{TimeUnit::second, TimeUnit::year, TimeUnit::month,
                                    TimeUnit::day,    TimeUnit::hour, TimeUnit::minute,
                                    TimeUnit::second};
  return units[static_cast<size_t>(field)];
}

class IntervalReader {
 public:
  IntervalReader(std::string_view text, IntervalField last)
      : text_(text), rest_(ascii::trim(text)), bare_unit_(unit_of(last)) {}

  Interval read() {
    if (consume(rest_, 'P')) {
      read_iso();
    } else {
      consume(rest_, '@');
      while (skip_separators()) {
        read_part();
      }
    }
    require(seen_ != 0);
    check_range(months_ == static_cast<int32_t>(months_) && days_ == static_cast<int32_t>(days_) &&
                microseconds_ == static_cast<int64_t>(microseconds_));
    return make_checked_interval(months_, days_, microseconds_);
  }

 private:
  struct Amount {
    int64_t whole = 0;
    double fraction = 0;
  };

  void require(bool holds) const {
    if (!holds) {
      fail_syntax(text_, TypeId::interval);
    }
  }
  void check_range(bool holds) const {
    if (!holds) {
      fail("22015", concat("interval field value out of range: \"", text_, '"'));
    }
  }
  bool skip_separators() {
    take_while(rest_, [](char32_t c) { return ascii::is_space(c) || c == ','; });
    return !rest_.empty();
  }

  Amount read_amount(bool negative) {
    const std::string_view whole = take_while(rest_, ascii::is_digit);
    Amount amount;
    if (!whole.empty()) {
      const auto value = parse_integer(whole, TypeId::int8);
      check_range(value.has_value());
      amount.whole = *value;
    }
    std::string_view fraction;
    if (consume(rest_, '.')) {
      fraction = take_while(rest_, ascii::is_digit);
      amount.fraction = parse_float8({fraction.data() - 1, fraction.size() + 1}).value_or(0);
    }
    require(!whole.empty() || !fraction.empty());
    return negative ? Amount{-amount.whole, -amount.fraction} : amount;
  }

  void add(Amount amount, TimeUnit unit) {
    const uint32_t bit = 1U << static_cast<uint32_t>(unit);
    require(has_length(unit) && (seen_ & bit) == 0);
    seen_ |= bit;
    const Interval length = length_of(unit);
    months_ += __int128{amount.whole} * length.months;
    days_ += __int128{amount.whole} * length.days;
    microseconds_ += __int128{amount.whole} * length.microseconds;
    // A fraction of a year rounds to months, and any other spills into the smaller parts.
    if (length.months > 1) {
      months_ += std::llrint(amount.fraction * length.months);
      return;
    }
    const double days = amount.fraction * ((length.months * days_per_month) + length.days);
    days_ += static_cast<int64_t>(days);
    microseconds_ += std::llrint(((days - std::trunc(days)) * microseconds_per_day) +
                                 (amount.fraction * static_cast<double>(length.microseconds)));
  }

  void read_clock(Amount first, bool negative) {
    const Amount second = read_amount(negative);
    check_range(std::abs(second.whole) < 60);
    if (second.fraction != 0) {
      add(first, TimeUnit::minute);
      add(second, TimeUnit::second);
      return;
    }
    const Amount third = consume(rest_, ':') ? read_amount(negative) : Amount{};
    check_range(std::abs(third.whole) <= 60);
    add(first, TimeUnit::hour);
    add(second, TimeUnit::minute);
    add(third, TimeUnit::second);
  }

  void read_word() {
    const std::string_view word = take_while(rest_, ascii::is_letter);
    if (ascii::equal_ignoring_case(word, "infinity")) {
      unsupported("an infinite interval");
    }
    require(ascii::equal_ignoring_case(word, "ago") && !skip_separators());
    months_ = -months_;
    days_ = -days_;
    microseconds_ = -microseconds_;
  }

  void read_part() {
    const bool negative = ascii::consume_sign(rest_);
    if (skip_separators() && ascii::is_letter(rest_[0])) {
      read_word();
      return;
    }
    const Amount amount = read_amount(negative);
    if (consume(rest_, ':')) {
      read_clock(amount, negative);
    } else if (consume(rest_, '-')) {
      const Amount months = read_amount(negative);
      check_range(std::abs(months.whole) < 12);
      add(amount, TimeUnit::year);
      add(months, TimeUnit::month);
    } else if (!skip_separators()) {
      add(amount, bare_unit_);
    } else if (ascii::is_letter(rest_[0])) {
      const auto unit = find_unit(take_while(rest_, ascii::is_letter));
      require(unit.has_value());
      add(amount, *unit);
    } else {
      require(rest_.contains(':') || bare_unit_ == TimeUnit::hour);
      add(amount, TimeUnit::day);
    }
  }

  void read_iso() {
    bool in_time = false;
    while (!rest_.empty()) {
      if (consume(rest_, 'T')) {
        in_time = true;
        continue;
      }
      const Amount amount = read_amount(ascii::consume_sign(rest_));
      const std::string_view letter = take_while(rest_, ascii::is_upper, 1);
      require(!letter.empty() && std::string_view(in_time ? "HMS" : "YMWD").contains(letter));
      add(amount, letter == "M" && !in_time ? TimeUnit::month : *find_unit(letter));
    }
  }

  std::string_view text_;
  std::string_view rest_;
  TimeUnit bare_unit_;
  uint32_t seen_ = 0;  ///< a bit per unit
  __int128 months_ = 0;
  __int128 days_ = 0;
  __int128 microseconds_ = 0;
};

}  // namespace

Interval parse_interval(std::string_view text, IntervalField last) {
  const Interval interval = IntervalReader(text, last).read();
  return unit_of(last) == TimeUnit::second ? interval : truncate_interval(interval, unit_of(last));
}

void append_interval(std::string& out, Interval interval) {
  const size_t start = out.size();
  bool after_negative = false;
  const auto begin_part = [&](int64_t value) {
    out += out.size() > start ? " " : "";
    out += value < 0 ? "-" : after_negative ? "+" : "";
    after_negative = value < 0;
    return value < 0 ? -static_cast<uint64_t>(value) : value;
  };
  const std::pair<int32_t, const char*> parts[] = {
      {interval.months / 12, " year"}, {interval.months % 12, " mon"}, {interval.days, " day"}};
  for (const auto& [value, unit] : parts) {
    if (value != 0) {
      ascii::append_digits(out, begin_part(value));
      out += unit;
      out += value == 1 ? "" : "s";
    }
  }
  if (interval.microseconds != 0 || out.size() == start) {
    append_time(out, begin_part(interval.microseconds));
  }
}

}  // namespace hotshard
