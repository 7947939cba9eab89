#include "types/time/date_fields.h"

#include "types/time/datetime.h"

namespace hotshard {
namespace {

/// Years, centuries and millennia count from 1 and from -1, with no 0 between.
int32_t period_of(int32_t year, int32_t length) {
  return year > 0 ? (year + length - 1) / length : -((length - year) / length);
}

int32_t field_of_date(TimeUnit unit, int32_t date) {
  const CalendarDay day = calendar_day(date);
  switch (unit) {
    case TimeUnit::day: return day.day;
    case TimeUnit::week: return ((date - iso_year_start(iso_year_of(date))) / 7) + 1;
    case TimeUnit::month: return day.month;
    case TimeUnit::quarter: return (day.month + 2) / 3;
    case TimeUnit::year: return period_of(day.year, 1);
    case TimeUnit::decade: return floor_divide(day.year, 10);
    case TimeUnit::century: return period_of(day.year, 100);
    case TimeUnit::millennium: return period_of(day.year, 1000);
    case TimeUnit::dow: return weekday_of(date);
    case TimeUnit::isodow: return weekday_of(date - 1) + 1;
    case TimeUnit::doy: return date - date_of({day.year, 1, 1}) + 1;
    case TimeUnit::isoyear: return period_of(iso_year_of(date), 1);
    case TimeUnit::julian: return date + julian_day_of_2000;
    default: return 0;  // the zone's parts
  }
}

int64_t truncate_date(TimeUnit unit, int32_t date) {
  if (unit == TimeUnit::week) {
    return date - weekday_of(date - 1);
  }
  const CalendarDay day = calendar_day(date);
  if (unit == TimeUnit::month) return date - day.day + 1;
  const int64_t first = unit > TimeUnit::decade ? 12 : 0;  // a century starts with its year 1
  int64_t months = (int64_t{day.year} * 12) + day.month - 1;
  months -= floor_modulo(months - first, length_of(unit).months);
  return date_of({static_cast<int32_t>(floor_divide(months, 12)),
                  static_cast<int32_t>(floor_modulo(months, 12)) + 1, 1});
}

}  // namespace

int32_t field_of(TimeUnit unit, int64_t timestamp) {
  if (!is_finite_timestamp(timestamp)) [[unlikely]] {
    return 0;
  }
  if (unit >= TimeUnit::day) {
    return field_of_date(unit, floor_divide(timestamp, microseconds_per_day));
  }
  const int64_t time = floor_modulo(timestamp, microseconds_per_day);
  switch (unit) {
    case TimeUnit::hour: return time / microseconds_per_hour;
    case TimeUnit::minute: return time / microseconds_per_minute % 60;
    default: return time % microseconds_per_minute;
  }
}

int64_t truncate_timestamp(TimeUnit unit, int64_t timestamp) {
  if (!is_finite_timestamp(timestamp)) {
    return timestamp;
  }
  // Each divisor is a constant, which makes it a multiplication.
  switch (unit) {
    case TimeUnit::microsecond: return timestamp;
    case TimeUnit::millisecond: return timestamp - floor_modulo(timestamp, 1000);
    case TimeUnit::second: return timestamp - floor_modulo(timestamp, microseconds_per_second);
    case TimeUnit::minute: return timestamp - floor_modulo(timestamp, microseconds_per_minute);
    case TimeUnit::hour: return timestamp - floor_modulo(timestamp, microseconds_per_hour);
    case TimeUnit::day: return timestamp - floor_modulo(timestamp, microseconds_per_day);
    default:
      return checked_timestamp(truncate_date(unit, timestamp_to_date(timestamp)) *
                               microseconds_per_day);
  }
}

}  // namespace hotshard
