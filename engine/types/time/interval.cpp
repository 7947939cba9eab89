#include "types/time/interval.h"

#include <cmath>

#include "base/error.h"
#include "types/time/datetime.h"

namespace hotshard {
namespace {

[[noreturn]] void fail_range() { fail("22008", "interval out of range"); }

int64_t whole_part(double value) {
  if (!(std::abs(value) < 0x1p63)) {
    fail_range();
  }
  return static_cast<int64_t>(value);
}

double to_six_places(double value) { return std::rint(value * 1e6) / 1e6; }

/// A fraction of a month becomes days, and a fraction of a day becomes time.
Interval from_fractions(double months, double days, double microseconds) {
  constexpr double seconds_per_day = 86400;
  const Interval whole = make_checked_interval(whole_part(months), whole_part(days), 0);
  const double extra_days = to_six_places((months - whole.months) * days_per_month);
  double seconds =
      to_six_places((days - whole.days + extra_days - std::trunc(extra_days)) * seconds_per_day);
  const double carried_days = std::trunc(seconds / seconds_per_day);
  seconds -= carried_days * seconds_per_day;
  return make_checked_interval(whole.months,
                               whole.days + whole_part(carried_days) + whole_part(extra_days),
                               whole_part(std::rint(microseconds + (seconds * 1e6))));
}

}  // namespace

void accumulate_interval(Interval* total, Bytes value) {
  store(total, add_intervals(load<Interval>(total), load<Interval>(value.data())));
}

__int128 span_of(Interval interval) {
  const int64_t days = (int64_t{interval.months} * days_per_month) + interval.days;
  return (__int128{days} * microseconds_per_day) + interval.microseconds;
}

Interval make_checked_interval(int64_t months, int64_t days, __int128 microseconds) {
  const Interval result{static_cast<int64_t>(microseconds), static_cast<int32_t>(days),
                        static_cast<int32_t>(months)};
  if (result.months != months || result.days != days || result.microseconds != microseconds) {
    fail_range();
  }
  return result;
}

Interval add_intervals(Interval a, Interval b) {
  return make_checked_interval(int64_t{a.months} + b.months, int64_t{a.days} + b.days,
                               __int128{a.microseconds} + b.microseconds);
}

Interval subtract_intervals(Interval a, Interval b) {
  return make_checked_interval(int64_t{a.months} - b.months, int64_t{a.days} - b.days,
                               __int128{a.microseconds} - b.microseconds);
}

Interval negate_interval(Interval interval) { return subtract_intervals({}, interval); }

Interval multiply_interval(Interval interval, double factor) {
  return from_fractions(interval.months * factor, interval.days * factor,
                        static_cast<double>(interval.microseconds) * factor);
}

Interval divide_interval(Interval interval, double divisor) {
  if (divisor == 0) {
    fail("22012", "division by zero");
  }
  return from_fractions(interval.months / divisor, interval.days / divisor,
                        static_cast<double>(interval.microseconds) / divisor);
}

Interval justify_hours(Interval interval) {
  const __int128 span = span_of({interval.microseconds, interval.days, 0});
  return make_checked_interval(interval.months, span / microseconds_per_day,
                               span % microseconds_per_day);
}

Interval justify_days(Interval interval) {
  const int64_t days = (int64_t{interval.months} * days_per_month) + interval.days;
  return make_checked_interval(days / days_per_month, days % days_per_month, interval.microseconds);
}

Interval justify_interval(Interval interval) {
  const __int128 span = span_of(interval);
  const auto days = static_cast<int64_t>(span / microseconds_per_day);
  return make_checked_interval(days / days_per_month, days % days_per_month,
                               span % microseconds_per_day);
}

}  // namespace hotshard
