#include "functions/casts.h"

#include <cmath>
#include <cstring>

#include "base/error.h"
#include "functions/array/container_casts.h"
#include "functions/json/json_casts.h"
#include "functions/native.h"
#include "functions/ranges.h"
#include "functions/time/local_time.h"
#include "plan/cast_rules.h"
#include "types/catalog_types.h"
#include "types/output.h"
#include "types/text/utf8.h"
#include "types/time/datetime.h"

namespace hotshard {
namespace {

SqlValue argument_like(const SqlValue& other, auto value) {
  return constant_argument(*other.value.emitter, static_cast<int32_t>(value));
}

/// Calls a function of the value and one type's three members.
template <auto function>
SqlValue call_with_type(std::string_view name, const SqlValue& value, Type type) {
  return call_native<function>(
      name,
      {{value, argument_like(value, type.id), argument_like(value, type.length),
        argument_like(value, type.scale)}},
      type);
}

template <class Held>
Held parse_as(std::string_view text, TypeId id, int32_t length, int32_t scale) {
  return std::get<Held>(parse_value(text, {id, length, scale}));
}

template <class Word, void (*append)(std::string&, Word, TypeId)>
Bytes format_as(FunctionContext& context, Word value, TypeId type) {
  append(context.start_draft(), value, type);
  return context.keep(context.draft);
}

std::string parse_defined(std::string_view text, ResultType type) {
  return std::get<std::string>(parse_value(text, type));
}

SqlValue from_text(const SqlValue& text, Type type) {
  if (is_container(type.id) || type.id == TypeId::enumeration) {
    return call_native<parse_defined>("parse_defined", {{text}}, type);
  }
  if (is_float(type.id)) {
    return call_with_type<parse_as<double>>("parse_float", text, type);
  }
  if (type.id == TypeId::numeric) {
    if (type.length < 0) return call_native<parse_numeric>("parse_numeric", {{text}}, type);
    const SqlValue arguments[] = {text, argument_like(text, type.length),
                                  argument_like(text, type.scale)};
    SqlValue fitted =
        call_native<parse_fitted_numeric>("parse_fitted_numeric", arguments, {type.id});
    fitted.type = type;
    return fitted;
  }
  // Only a literal or a file is read by the field list. Other text is read first, and then cut.
  if (type.id == TypeId::interval && fields_of(type) != IntervalFields::all) {
    return emit_cast(from_text(text, {type.id}), type, true);
  }
  return form_of(type) == Form::bytes
             ? call_with_type<parse_as<std::string>>("parse_boxed", text, type)
             : call_with_type<parse_as<int64_t>>("parse_word", text, type);
}

std::string_view fit_text(FunctionContext& context, std::string_view text, TypeId id,
                          int32_t length, bool may_cut) {
  text = fit_length(text, {id, length}, may_cut);
  const size_t padding = id == TypeId::bpchar ? length - count_characters(text) : 0;
  if (padding == 0) {
    return text;
  }
  char* padded = context.allocate(text.size() + padding);
  std::memset(padded + text.copy(padded, text.size()), ' ', padding);
  return {padded, text.size() + padding};
}

SqlValue to_text(const SqlValue& value, Type type, bool is_explicit) {
  Emitter& emitter = *value.value.emitter;
  const Type from = value.type;
  SqlValue text = value;
  if (from.id == TypeId::boolean) {
    text = make_value(type, select(value.value, emitter.bytes("true"), emitter.bytes("false")));
  } else if (from.id == TypeId::bpchar && type.id != TypeId::bpchar) {
    text = call_native<without_padding>("without_padding", {{value}}, type);
  } else {
    text = emit_output(value);
  }
  if (type.id == TypeId::name || type.id == TypeId::single_char)
    return call_native<fit_catalog_text>("fit_name", {{text, argument_like(value, type.id)}}, type);
  if (type.length < 0 || (type.id == TypeId::varchar && !cast_can_fail(from, type))) {
    return make_value(type, text.value);
  }
  return call_native<fit_text>(
      "fit_text",
      {{text, argument_like(value, type.id), argument_like(value, type.length),
        argument_like(value, is_explicit)}},
      type);
}

int64_t numeric_to_integer(Numeric value, TypeId type) {
  if (!value.is_finite()) {
    fail("0A000",
         concat("cannot convert ", value.is_nan() ? "NaN" : "infinity", " to ", type_name({type})));
  }
  const auto whole = to_scaled(value, 0);
  const Bounds limit = facts_of(type).bounds;
  if (!whole || *whole < limit.min || *whole > limit.max) {
    fail("22003", concat(type_name({type}), " out of range"));
  }
  return *whole;
}

SqlValue to_integer(const SqlValue& value, TypeId type) {
  if (is_float(value.type.id)) {
    const Scalar whole = unary(Unary::nearest, value.value);
    const int64_t least = facts_of(type).bounds.min;
    const Scalar past_most = whole.emitter->floating(whole.type, -static_cast<double>(least));
    fail_integer_range(!((whole >= least) & (whole < past_most)), type);
    return make_value({type}, convert(whole, wasm_type(form_of({type}))));
  }
  const auto whole = value.type.id == TypeId::numeric ? rescale_narrow(value, 0) : value;
  if (!whole) {
    return call_native<numeric_to_integer>("numeric_to_integer",
                                           {{value, argument_like(value, type)}}, {type});
  }
  return checked_integer(type, whole->value, range_of(*whole));
}

/// A negative integer wraps, unless it is a bigint.
int64_t to_oid(int64_t value, TypeId from) {
  if (value > UINT32_MAX || (value < 0 && from == TypeId::int8)) fail("22003", "OID out of range");
  return static_cast<uint32_t>(value);
}

Scalar numeric_to_float8(const SqlValue& value) {
  if (value.form != Form::i64) {
    return call_native<numeric_to_double>("numeric_to_double", {{value}}, {TypeId::float8}).value;
  }
  Emitter& emitter = *value.value.emitter;
  if (value.scale == 0 || range_of(value).is_within({-max_exact_double, max_exact_double})) {
    return convert(value.value, WasmType::f64) / powers_of_ten[value.scale];
  }
  return emitter.call("decimal_to_double", decimal_to_double, value.value,
                      emitter.i32(value.scale));
}

SqlValue to_float(const SqlValue& value, TypeId type) {
  const Scalar source = value.type.id == TypeId::numeric ? numeric_to_float8(value) : value.value;
  const Scalar result = convert(source, wasm_type(form_of({type})));
  if (source.type == WasmType::f64 && result.type == WasmType::f32) {
    Emitter& emitter = *source.emitter;
    const Scalar back = convert(result, WasmType::f64);
    const Scalar is_infinite =
        unary(Unary::absolute, back) == emitter.floating(back.type, INFINITY);
    emitter.fail_if(is_infinite & (back != source), "22003", "value out of range: overflow");
    emitter.fail_if((back == 0) & (source != 0), "22003", "value out of range: underflow");
  }
  return make_value({type}, result);
}

int64_t fit_narrow(Numeric value, TypeId /*id*/, int32_t precision, int32_t scale) {
  return static_cast<int64_t>(fit_numeric(value, precision, scale).coefficient);
}

SqlValue as_numeric(const SqlValue& value) {
  if (is_float(value.type.id)) {
    const int32_t digits = value.type.id == TypeId::float4 ? 6 : 15;
    return call_native<double_to_numeric>(
        "double_to_numeric", {{value, argument_like(value, digits)}}, {TypeId::numeric});
  }
  return is_integer(value.type.id) ? narrow_numeric(value.value, 0, range_of(value).clamped({}))
                                   : value;
}

SqlValue to_numeric(const SqlValue& number, Type type) {
  SqlValue value = as_numeric(number);
  if (type.length < 0) {
    value.type = type;
    return value;
  }
  // What is boxed may be NaN, and so stays boxed.
  if (form_of(type) == Form::bytes || value.form == Form::bytes) {
    value = call_native<fit_numeric>(
        "fit_numeric",
        {{value, argument_like(value, type.length), argument_like(value, type.scale)}}, {type.id});
    value.type = type;
    return value;
  }
  const auto rescaled = rescale_narrow(value, type.scale);
  if (!rescaled) {
    return call_with_type<fit_narrow>("fit_decimal", value, type);
  }
  SqlValue result = make_value(type, rescaled->value);
  if (!range_of(*rescaled).is_within(result.bounds)) {
    // The call is there for its error.
    value.value.emitter->when(is_outside(result.value, result.bounds),
                              [&] { call_with_type<fit_narrow>("fit_decimal", value, type); });
  }
  result.bounds = range_of(*rescaled).clamped(result.bounds);
  return result;
}

SqlValue from_date(const SqlValue& date, TypeId type) {
  if (!range_of(date).is_within(finite_dates)) {
    return call_native<date_to_timestamp>("date_to_timestamp", {{date}}, {type});
  }
  return bounded_value(
      type, convert(date.value, WasmType::i64) * microseconds_per_day,
      {date.bounds.min * microseconds_per_day, date.bounds.max * microseconds_per_day});
}

SqlValue from_timestamp(const SqlValue& value, TypeId type) {
  if (type == TypeId::date) {
    return bounded_value(
        type, value.value.emitter->call("timestamp_to_date", timestamp_to_date, value.value),
        {timestamp_to_date(value.bounds.min), timestamp_to_date(value.bounds.max)});
  }
  if (type == TypeId::time) {
    constexpr auto time_of = [](int64_t at) {
      return is_finite_timestamp(at) ? std::optional(floor_modulo(at, microseconds_per_day))
                                     : std::nullopt;
    };
    return call_native<time_of>("timestamp_to_time", {{value}}, {type});
  }
  return bounded_value(type, value.value, value.bounds);
}

SqlValue to_temporal(const SqlValue& value, TypeId type) {
  constexpr auto time_to_interval = [](int64_t time) { return Interval{.microseconds = time}; };
  constexpr auto interval_to_time = [](Interval interval) {
    if (!is_finite(interval)) fail("22008", "cannot convert infinite interval to time");
    return floor_modulo(interval.microseconds, microseconds_per_day);
  };
  if (value.type.id == type) {
    return value;
  }
  if (value.type.id == TypeId::timestamptz) return to_temporal(emit_to_local(value), type);
  if (type == TypeId::timestamptz) return emit_to_instant(to_temporal(value, TypeId::timestamp));
  switch (value.type.id) {
    case TypeId::date: return from_date(value, type);
    case TypeId::time: return call_native<time_to_interval>("time_to_interval", {{value}}, {type});
    case TypeId::interval:
      return call_native<interval_to_time>("interval_to_time", {{value}}, {type});
    default: return from_timestamp(value, type);
  }
}

Interval fit_to_fields(Interval interval, TypeId id, int32_t digits, int32_t fields) {
  return fit_interval(interval, {id, digits, fields});
}

/// Applies a time's precision, and an interval's field list.
SqlValue round_seconds(SqlValue value, Type type) {
  if (type != Type{type.id}) {
    const auto null = value.null;
    value = type.id == TypeId::interval
                ? call_with_type<fit_to_fields>("fit_interval", value, type)
                : call_native<round_microseconds>(
                      "round_microseconds", {{value, argument_like(value, type.length)}}, type);
    value.null = null;
  }
  value.type = type;
  return value;
}

}  // namespace

SqlValue emit_output(const SqlValue& value) {
  const TypeId id = value.type.id;
  const Type text{TypeId::text};
  if (is_string(id) || id == TypeId::unknown) {
    return make_value(text, value.value);
  }
  const SqlValue arguments[] = {value, argument_like(value, id)};
  if (is_float(id)) {
    return call_native<format_as<double, append_float>>("format_float", arguments, text);
  }
  return form_of({id}) == Form::bytes
             ? call_native<format_as<Bytes, append_boxed>>("format_boxed", arguments, text)
             : call_native<format_as<int64_t, append_word>>("format_word", arguments, text);
}

SqlValue emit_cast(const SqlValue& value, Type type, bool is_explicit) {
  if (const auto of_document = cast_document(value, type, is_explicit)) return *of_document;
  if (is_string(type.id)) {
    return to_text(value, type, is_explicit);
  }
  if (is_string(value.type.id) || value.type.id == TypeId::unknown) {
    return from_text(value, type);
  }
  if (is_object_name(value.type.id))
    return emit_cast(call_native<oid_in>("oid_in", {{value}}, {TypeId::oid}), type, is_explicit);
  if (is_vector(value.type.id))
    return cast_container(make_value(array_of_vector(value.type.id), value.value), type, false);
  switch (type.id) {
    case TypeId::oid:
    case TypeId::xid:
      return call_native<to_oid>("to_oid", {{value, argument_like(value, value.type.id)}}, type);
    case TypeId::boolean: return make_value(type, value.value != 0);
    case TypeId::int2:
    case TypeId::int4:
    case TypeId::int8: return to_integer(value, type.id);
    case TypeId::numeric: return to_numeric(value, type);
    case TypeId::float4:
    case TypeId::float8: return to_float(value, type.id);
    case TypeId::array:
    case TypeId::record: return cast_container(value, type, is_explicit);
    case TypeId::enumeration:
    case TypeId::bytea:
    case TypeId::uuid: return value;
    default: return round_seconds(to_temporal(value, type.id), type);
  }
}

}  // namespace hotshard
