// The functions that take a unit's name first. A constant name is looked up while generating.
#include "types/time/date_fields.h"

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "functions/casts.h"
#include "functions/definition.h"
#include "functions/native.h"
#include "functions/ranges.h"
#include "types/time/datetime.h"

namespace hotshard {
namespace {

constexpr int64_t unix_epoch = unix_epoch_date * microseconds_per_day;

[[noreturn]] void fail_unit(std::string_view name, TypeId type) {
  fail("22023", concat("unit \"", name, "\" not recognized for type ", type_name({type})));
}

TimeUnit unit_named(std::string_view name, TypeId type) {
  const auto unit = find_unit(name);
  if (!unit) {
    fail_unit(name, type);
  }
  return *unit;
}

void require_unit(bool is_supported, TimeUnit unit, TypeId type) {
  if (!is_supported) {
    fail("0A000",
         concat("unit \"", unit_name(unit), "\" not supported for type ", type_name({type})));
  }
}

void require_length(TimeUnit unit, TypeId type) {
  if (!has_length(unit) && unit < TimeUnit::timezone) {
    fail_unit(unit_name(unit), type);
  }
  require_unit(has_length(unit), unit, type);
}

std::optional<TimeUnit> constant_unit(const FunctionCall& call) {
  const auto* name = std::get_if<std::string>(call.constants[0]);
  return name != nullptr ? find_unit(*name) : std::nullopt;
}

/// A date as a timestamp, and anything else as it is.
SqlValue widened(const SqlValue& value) {
  return value.type.id == TypeId::date ? emit_cast(value, {TypeId::timestamp}, true) : value;
}

/// The unit, the last argument's type, then the other arguments.
std::vector<SqlValue> unit_arguments(const FunctionCall& call) {
  const SqlValue type =
      constant_argument(call.emitter, static_cast<int32_t>(call.arguments.back().type.id));
  const auto unit = constant_unit(call);
  std::vector<SqlValue> arguments{
      unit ? constant_argument(call.emitter, static_cast<int32_t>(*unit))
           : call_native<unit_named>("unit_named", {{call.arguments[0], type}}, {TypeId::int4}),
      type};
  for (const SqlValue& argument : call.arguments.subspan(1)) {
    arguments.push_back(widened(argument));
  }
  return arguments;
}

template <auto function>
SqlValue with_unit(const FunctionCall& call) {
  return call_native<function>(call.function.name, unit_arguments(call), {call.function.result});
}

bool has_field(TypeId type, TimeUnit unit) {
  switch (type) {
    case TypeId::date: return unit >= TimeUnit::day && unit < TimeUnit::timezone;
    case TypeId::time: return unit < TimeUnit::day || unit == TimeUnit::epoch;
    case TypeId::timestamp: return unit < TimeUnit::timezone;
    case TypeId::interval: return has_length(unit) || unit == TimeUnit::epoch;
    default: return true;
  }
}

int32_t scale_of(TimeUnit unit) {
  return unit == TimeUnit::second ? 6 : unit == TimeUnit::millisecond ? 3 : 0;
}

Numeric extract_from_instant(TimeUnit unit, TypeId type, int64_t at) {
  const Numeric field{field_of(unit, at), scale_of(unit)};
  require_unit(has_field(type, unit), unit, type);
  if (type == TypeId::time && unit >= TimeUnit::hour) {
    return unit == TimeUnit::hour ? Numeric{at / microseconds_per_hour, 0} : Numeric{at, 6};
  }

  if (unit == TimeUnit::epoch) {
    return round_numeric({__int128{at} - unix_epoch, 6}, type == TypeId::date ? 0 : 6);
  }
  if (unit == TimeUnit::julian && type != TypeId::date) {
    return add_numerics(field, divide_numerics({floor_modulo(at, microseconds_per_day), 0},
                                               {microseconds_per_day, 0}));
  }
  return field;
}

Numeric extract_from_interval(TimeUnit unit, TypeId type, Interval interval) {
  require_unit(has_field(type, unit), unit, type);
  const int32_t years = interval.months / 12;
  const int32_t months = interval.months % 12;
  switch (unit) {
    case TimeUnit::epoch: {
      const __int128 in_years = __int128{years} * 1461 * (microseconds_per_day / 4);
      return {in_years + span_of({interval.microseconds, interval.days, months}), 6};
    }
    case TimeUnit::minute: return {interval.microseconds / microseconds_per_minute % 60, 0};
    case TimeUnit::hour: return {interval.microseconds / microseconds_per_hour, 0};
    case TimeUnit::day:
    case TimeUnit::week: return {interval.days / length_of(unit).days, 0};
    case TimeUnit::month: return {months, 0};
    case TimeUnit::quarter: return {(months / 3) + (interval.months < 0 ? -1 : 1), 0};
    default:
      return unit < TimeUnit::minute
                 ? Numeric{interval.microseconds % microseconds_per_minute, scale_of(unit)}
                 : Numeric{interval.months / length_of(unit).months, 0};
  }
}

/// Tight where a later operator gains from it.
Bounds field_bounds(TimeUnit unit, const SqlValue& timestamp) {
  switch (unit) {
    case TimeUnit::minute: return {0, 59};
    case TimeUnit::hour: return {0, 23};
    case TimeUnit::day: return {1, 31};
    case TimeUnit::week: return {1, 53};
    case TimeUnit::month: return {1, 12};
    case TimeUnit::quarter: return {1, 4};
    case TimeUnit::dow:
    case TimeUnit::isodow: return {0, 7};
    case TimeUnit::doy: return {1, 366};
    case TimeUnit::year: {
      const Bounds finite = range_of(timestamp).clamped(finite_timestamps);
      return {field_of(unit, finite.min), field_of(unit, finite.max)};
    }
    default: return facts_of(TypeId::int4).bounds;
  }
}

/// The field in i64 form, where the unit and the bounds allow it.
std::optional<SqlValue> narrow_field(TimeUnit unit, TypeId type, const SqlValue& value) {
  if (type == TypeId::time || !has_field(type, unit) || unit == TimeUnit::julian) {
    return std::nullopt;
  }
  const SqlValue at = widened(value);
  Emitter& emitter = *at.value.emitter;
  if (unit != TimeUnit::epoch) {
    const Scalar field =
        emitter.call("field_of", field_of, emitter.i32(static_cast<int32_t>(unit)), at.value);
    return narrow_numeric(field, scale_of(unit), field_bounds(unit, at));
  }
  if (!range_of(at).is_within({finite_timestamps.min, INT64_MAX + unix_epoch})) {
    return std::nullopt;
  }
  const Bounds bounds{at.bounds.min - unix_epoch, at.bounds.max - unix_epoch};
  return rescale_narrow(narrow_numeric(at.value - unix_epoch, 6, bounds),
                        type == TypeId::date ? 0 : 6);
}

SqlValue extract(const FunctionCall& call) {
  const TypeId type = call.arguments[1].type.id;
  const Type numeric{TypeId::numeric};
  if (type == TypeId::interval) {
    return call_native<extract_from_interval>("extract", unit_arguments(call), numeric);
  }
  const auto unit = constant_unit(call);
  const auto narrow = unit ? narrow_field(*unit, type, call.arguments[1]) : std::nullopt;
  return narrow ? *narrow
                : call_native<extract_from_instant>("extract", unit_arguments(call), numeric);
}

SqlValue date_part(const FunctionCall& call) {
  const SqlValue arguments[] = {call.arguments[0], widened(call.arguments[1])};
  return emit_cast(extract({call.emitter, call.function, arguments, call.constants}),
                   {TypeId::float8}, true);
}

int64_t truncate_instant(TimeUnit unit, TypeId type, int64_t at) {
  require_length(unit, type);
  return truncate_timestamp(unit, at);
}

SqlValue date_trunc(const FunctionCall& call) {
  const auto unit = constant_unit(call);
  if (!unit || !has_length(*unit)) {
    return with_unit<truncate_instant>(call);
  }
  return make_value(
      {call.function.result},
      call.emitter.call("truncate_timestamp", truncate_timestamp,
                        call.emitter.i32(static_cast<int32_t>(*unit)), call.arguments[1].value));
}

Interval truncate_span(TimeUnit unit, TypeId type, Interval interval) {
  require_length(unit, type);
  require_unit(unit != TimeUnit::week, unit, type);
  return truncate_interval(interval, unit);
}

int64_t dateadd(TimeUnit unit, TypeId type, int64_t count, int64_t at) {
  require_unit(type == TypeId::time ? unit < TimeUnit::day : has_length(unit), unit, type);
  const Interval length = length_of(unit);
  // Clamping keeps the products within 64 bits, and still out of an interval's range.
  const int64_t bounded = std::clamp<int64_t>(count, -(1LL << 32), 1LL << 32);
  const int64_t result =
      add_interval(at, make_checked_interval(bounded * length.months, bounded * length.days,
                                             __int128{count} * length.microseconds));
  return type == TypeId::time ? floor_modulo(result, microseconds_per_day) : result;
}

/// Numbers the unit's periods. As in the warehouses, a week starts on Sunday.
int64_t period_number(TimeUnit unit, int64_t at) {
  const Interval length = length_of(unit);
  const int32_t date = timestamp_to_date(checked_timestamp(at));
  if (length.months != 0) {
    const CalendarDay day = calendar_day(date);
    return floor_divide((int64_t{day.year} * 12) + day.month - 1, length.months);
  }
  return length.days != 0 ? floor_divide(date - 1, length.days)
                          : floor_divide(at, length.microseconds);
}

int64_t datediff(TimeUnit unit, TypeId type, int64_t start, int64_t end) {
  require_unit(type == TypeId::time ? unit < TimeUnit::day : has_length(unit), unit, type);
  int64_t difference = 0;
  if (__builtin_sub_overflow(period_number(unit, end), period_number(unit, start), &difference)) {
    fail("22003", "bigint out of range");
  }
  return difference;
}

constexpr FunctionDefinition definitions[] = {
    {"extract(text, date) numeric", extract},
    {"extract(text, time) numeric", extract},
    {"extract(text, anystamp) numeric", extract},
    {"extract(text, interval) numeric", extract},
    {"date_part(text, date) float8", date_part},
    {"date_part(text, time) float8", date_part},
    {"date_part(text, anystamp) float8", date_part},
    {"date_part(text, interval) float8", date_part},
    {"date_trunc(text, anystamp) anystamp", date_trunc},
    {"date_trunc(text, interval) interval", with_unit<truncate_span>},
    {"dateadd(text, int8, date) timestamp", with_unit<dateadd>},
    {"dateadd(text, int8, time) time", with_unit<dateadd>},
    {"dateadd(text, int8, anystamp) anystamp", with_unit<dateadd>},
    {"datediff(text, time, time) int8", with_unit<datediff>},
    {"datediff(text, anystamp, anystamp) int8", with_unit<datediff>},
};

}  // namespace

FunctionDefinitions date_field_functions() { return definitions; }

}  // namespace hotshard
