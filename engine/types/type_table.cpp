// Every type's facts, and the small functions that fit its input, output, order and hash to them.
#include <bit>
#include <cmath>

#include "base/hash.h"
#include "types/array/array.h"
#include "types/bytea.h"
#include "types/catalog_types.h"
#include "types/enumeration.h"
#include "types/json/json_input.h"
#include "types/json/json_output.h"
#include "types/json/json_path.h"
#include "types/json/jsonb_order.h"
#include "types/numeric/numeric.h"
#include "types/output.h"
#include "types/parse.h"
#include "types/text/ascii.h"
#include "types/text/order.h"
#include "types/text/utf8.h"
#include "types/time/datetime.h"
#include "types/time/interval.h"
#include "types/uuid.h"
#include "types/value.h"

namespace hotshard {
namespace {

template <class T>
T parsed(std::optional<T> value, std::string_view text, Type type) {
  if (!value) fail_input(text, type.id);
  return *value;
}

template <class T>
int32_t order_of(T a, T b) {
  return a < b ? -1 : a > b ? 1 : 0;
}

int64_t integer_of(Datum value) { return static_cast<int64_t>(value); }
double float_of(Datum value) { return std::bit_cast<double>(value); }
std::string_view text_of(Datum value) { return std::bit_cast<Bytes>(value).view(); }
template <class Boxed>
Boxed unbox(Datum value) {
  return load<Boxed>(text_of(value).data());
}

// Booleans and integers. Dates and times are ordered and hashed as integers too.

Value read_boolean(std::string_view text, Type type) {
  return int64_t{parsed(parse_boolean(text), text, type)};
}
void print_boolean(std::string& out, Datum value, TypeId /*type*/) {
  out += value != 0 ? 't' : 'f';
}

Value read_integer(std::string_view text, Type type) {
  return parsed(parse_integer(text, type.id), text, type);
}
void print_integer(std::string& out, Datum value, TypeId /*type*/) {
  if (integer_of(value) < 0) out += '-';
  ascii::append_digits(out, integer_of(value) < 0 ? -value : value);
}
int32_t compare_integers(Datum a, Datum b) { return order_of(integer_of(a), integer_of(b)); }
uint64_t hash_integer(Datum value) { return hash_word(value); }

// Numerics and floats.

Value read_numeric(std::string_view text, Type type) {
  return box_value(type.length > 0 ? parse_fitted_numeric(text, type.length, type.scale)
                                   : parse_numeric(text));
}
void print_numeric(std::string& out, Datum value, TypeId /*type*/) {
  append_numeric(out, unbox<Numeric>(value));
}
int32_t compare_boxed_numerics(Datum a, Datum b) {
  return compare_numerics(unbox<Numeric>(a), unbox<Numeric>(b));
}
uint64_t hash_numeric(Datum value) {
  const Numeric trimmed = trim_numeric(unbox<Numeric>(value));
  return hash_wide(trimmed.coefficient, trimmed.scale);
}

Value read_float(std::string_view text, Type type) {
  return type.id == TypeId::float4 ? double{parsed(parse_float4(text), text, type)}
                                   : parsed(parse_float8(text), text, type);
}
void print_float(std::string& out, Datum value, TypeId type) {
  append_float(out, float_of(value), type);
}
/// NaN equals itself, and is greater than any number.
int32_t compare_floats(Datum a, Datum b) {
  const double left = float_of(a);
  const double right = float_of(b);
  return std::isnan(left) || std::isnan(right) ? order_of(std::isnan(left), std::isnan(right))
                                               : order_of(left, right);
}
uint64_t hash_float_bits(Datum value) { return hash_float(float_of(value)); }

// Dates, times and intervals.

Value read_date(std::string_view text, Type type) {
  return int64_t{parsed(parse_date(text), text, type)};
}
void print_date(std::string& out, Datum value, TypeId /*type*/) {
  append_date(out, static_cast<int32_t>(value));
}

Value read_time(std::string_view text, Type type) {
  return round_microseconds(parsed(parse_time(text), text, type), type.length);
}
void print_time(std::string& out, Datum value, TypeId /*type*/) {
  append_time(out, integer_of(value));
}

Value read_timestamp(std::string_view text, Type type) {
  return round_microseconds(parsed(parse_timestamp(text, type.id), text, type), type.length);
}
void print_timestamp(std::string& out, Datum value, TypeId type) {
  append_timestamp(out, integer_of(value), type);
}

Value read_interval(std::string_view text, Type type) {
  return box_value(parse_interval(text, type));
}
void print_interval(std::string& out, Datum value, TypeId /*type*/) {
  append_interval(out, unbox<Interval>(value));
}
int32_t compare_intervals(Datum a, Datum b) {
  return order_of(span_of(unbox<Interval>(a)), span_of(unbox<Interval>(b)));
}
uint64_t hash_interval(Datum value) { return hash_wide(span_of(unbox<Interval>(value)), 0); }

// Strings, and the uuid, which is ordered and hashed by its bytes too.

Value read_string(std::string_view text, Type type) {
  std::string kept(fit_length(text, type, false));
  if (type.id == TypeId::bpchar && type.length > 0) {
    kept.append(type.length - count_characters(kept), ' ');
  }
  return kept;
}
void print_string(std::string& out, Datum value, TypeId /*type*/) { out += text_of(value); }
int32_t compare_bytes(Datum a, Datum b) { return compare_text(text_of(a), text_of(b)); }
uint64_t hash_of_bytes(Datum value) { return hash_bytes(std::bit_cast<Bytes>(value)); }
int32_t compare_unpadded(Datum a, Datum b) { return compare_padded(text_of(a), text_of(b)); }
uint64_t hash_unpadded(Datum value) { return hash_bytes(Bytes(without_padding(text_of(value)))); }

Value read_uuid(std::string_view text, Type /*type*/) { return box_value(parse_uuid(text)); }
void print_uuid(std::string& out, Datum value, TypeId /*type*/) {
  append_uuid(out, unbox<Uuid>(value));
}

Value read_bytea(std::string_view text, Type /*type*/) { return parse_bytea(text); }
void print_bytea(std::string& out, Datum value, TypeId /*type*/) {
  append_bytea(out, text_of(value));
}

void print_enum(std::string& out, Datum value, TypeId /*type*/) { out += label_of(text_of(value)); }
uint64_t hash_enum(Datum value) { return hash_bytes(Bytes(label_of(text_of(value)))); }

// JSON. SQL may not compare json or jsonpath, but the engine tells them apart by their bytes.

Jsonb jsonb_of(Datum value) { return Jsonb(text_of(value)); }
Value read_json(std::string_view text, Type /*type*/) {
  check_json(text);
  return std::string(text);
}
Value read_jsonb(std::string_view text, Type /*type*/) { return parse_jsonb(text); }
Value read_super(std::string_view text, Type /*type*/) { return parse_super(text); }
Value read_json_path(std::string_view text, Type /*type*/) { return parse_json_path(text); }
void print_jsonb(std::string& out, Datum value, TypeId type) {
  append_jsonb(out, jsonb_of(value),
               type == TypeId::super ? JsonLayout::compact : JsonLayout::spaced);
}
void print_json_path(std::string& out, Datum value, TypeId /*type*/) {
  append_json_path(out, PathNode(jsonb_of(value)));
}
int32_t compare_jsonbs(Datum a, Datum b) { return compare_jsonb(jsonb_of(a), jsonb_of(b)); }
int32_t compare_supers(Datum a, Datum b) { return compare_super(jsonb_of(a), jsonb_of(b)); }
uint64_t hash_document(Datum value) { return hash_jsonb(jsonb_of(value)); }

// The types of PostgreSQL's catalogs, which differ within a family in little but their names.

int32_t compare_object_names(Datum a, Datum b) {
  return order_of(oid_in(text_of(a)), oid_in(text_of(b)));
}
uint64_t hash_object_name(Datum value) { return hash_word(oid_in(text_of(value))); }

constexpr TypeFacts catalog_type(TypeId id, uint32_t oid, uint32_t array_oid, const char* name,
                                 TypeFamily family) {
  TypeFacts facts{.id = id,
                  .oid = oid,
                  .array_oid = array_oid,
                  .names = {name},
                  .standard_name = id == TypeId::single_char ? "\"char\"" : name,
                  .category = TypeCategory::user,
                  .family = family,
                  .form = Form::bytes,
                  .parse = parse_object_name,
                  .print = print_enum,
                  .compare = compare_object_names,
                  .hash = hash_object_name};
  if (family == TypeFamily::integer) {
    facts.category = TypeCategory::number;
    facts.form = Form::i64;
    facts.bounds = {0, UINT32_MAX};
    facts.digits = 10;
    facts.parse = parse_oid;
    facts.print = print_integer;
    facts.compare = compare_integers;
    facts.hash = hash_integer;
  } else if (family == TypeFamily::plain_text) {
    facts.category = TypeCategory::string;
    facts.parse =
        id == TypeId::name || id == TypeId::single_char ? parse_catalog_text : read_string;
    facts.print = print_string;
    facts.compare = compare_bytes;
    facts.hash = hash_of_bytes;
  } else if (family == TypeFamily::vector) {
    facts.parse = parse_vector;
    facts.print = print_vector;
    facts.compare = compare_arrays;
    facts.hash = hash_array;
  }
  return facts;
}

}  // namespace

constexpr TypeFacts type_table[] = {
    {.id = TypeId::unknown,
     .oid = 705,
     .names = {},
     .standard_name = "unknown",
     .category = TypeCategory::unknown,
     .form = Form::bytes,
     .parse = read_string,
     .print = print_string,
     .compare = compare_bytes,
     .hash = hash_of_bytes},
    {.id = TypeId::boolean,
     .oid = 16,
     .array_oid = 1000,
     .names = {"bool", "boolean"},
     .standard_name = "boolean",
     .category = TypeCategory::boolean,
     .is_preferred = true,
     .form = Form::i32,
     .bounds = {0, 1},
     .parse = read_boolean,
     .print = print_boolean,
     .compare = compare_integers,
     .hash = hash_integer},
    {.id = TypeId::int2,
     .oid = 21,
     .array_oid = 1005,
     .names = {"int2", "smallint", "smallserial", "serial2"},
     .standard_name = "smallint",
     .category = TypeCategory::number,
     .rank = 1,
     .family = TypeFamily::integer,
     .form = Form::i32,
     .bounds = {INT16_MIN, INT16_MAX},
     .bits = 16,
     .digits = 5,
     .parse = read_integer,
     .print = print_integer,
     .compare = compare_integers,
     .hash = hash_integer},
    {.id = TypeId::int4,
     .oid = 23,
     .array_oid = 1007,
     .names = {"int4", "integer", "int", "serial", "serial4"},
     .standard_name = "integer",
     .category = TypeCategory::number,
     .rank = 2,
     .family = TypeFamily::integer,
     .form = Form::i32,
     .bounds = {INT32_MIN, INT32_MAX},
     .bits = 32,
     .digits = 10,
     .parse = read_integer,
     .print = print_integer,
     .compare = compare_integers,
     .hash = hash_integer},
    {.id = TypeId::int8,
     .oid = 20,
     .array_oid = 1016,
     .names = {"int8", "bigint", "bigserial", "serial8"},
     .standard_name = "bigint",
     .category = TypeCategory::number,
     .rank = 3,
     .family = TypeFamily::integer,
     .form = Form::i64,
     .bits = 64,
     .digits = 19,
     .parse = read_integer,
     .print = print_integer,
     .compare = compare_integers,
     .hash = hash_integer},
    {.id = TypeId::numeric,
     .oid = 1700,
     .array_oid = 1231,
     .names = {"numeric", "decimal"},
     .standard_name = "numeric",
     .modifier = TypeModifier::precision_and_scale,
     .category = TypeCategory::number,
     .rank = 4,
     .form = Form::bytes,
     .parse = read_numeric,
     .print = print_numeric,
     .compare = compare_boxed_numerics,
     .hash = hash_numeric},
    {.id = TypeId::float4,
     .oid = 700,
     .array_oid = 1021,
     .names = {"float4", "real"},
     .standard_name = "real",
     .category = TypeCategory::number,
     .rank = 5,
     .family = TypeFamily::floating,
     .form = Form::f32,
     .bits = 24,
     .parse = read_float,
     .print = print_float,
     .compare = compare_floats,
     .hash = hash_float_bits},
    {.id = TypeId::float8,
     .oid = 701,
     .array_oid = 1022,
     .names = {"float8", "float", "double"},
     .standard_name = "double precision",
     .category = TypeCategory::number,
     .is_preferred = true,
     .rank = 6,
     .family = TypeFamily::floating,
     .form = Form::f64,
     .bits = 53,
     .parse = read_float,
     .print = print_float,
     .compare = compare_floats,
     .hash = hash_float_bits},
    {.id = TypeId::date,
     .oid = 1082,
     .array_oid = 1182,
     .names = {"date"},
     .standard_name = "date",
     .category = TypeCategory::date_time,
     .rank = 1,
     .form = Form::i32,
     .bounds = {INT32_MIN, INT32_MAX},
     .parse = read_date,
     .print = print_date,
     .compare = compare_integers,
     .hash = hash_integer},
    {.id = TypeId::time,
     .oid = 1083,
     .array_oid = 1183,
     .names = {"time"},
     .standard_name = "time without time zone",
     .modified_name = "time",
     .name_suffix = " without time zone",
     .modifier = TypeModifier::second_digits,
     .category = TypeCategory::date_time,
     .form = Form::i64,
     .parse = read_time,
     .print = print_time,
     .compare = compare_integers,
     .hash = hash_integer},
    {.id = TypeId::timestamp,
     .oid = 1114,
     .array_oid = 1115,
     .names = {"timestamp", "datetime"},
     .standard_name = "timestamp without time zone",
     .modified_name = "timestamp",
     .name_suffix = " without time zone",
     .modifier = TypeModifier::second_digits,
     .category = TypeCategory::date_time,
     .rank = 2,
     .family = TypeFamily::timestamp,
     .form = Form::i64,
     .parse = read_timestamp,
     .print = print_timestamp,
     .compare = compare_integers,
     .hash = hash_integer},
    {.id = TypeId::timestamptz,
     .oid = 1184,
     .array_oid = 1185,
     .names = {"timestamptz"},
     .standard_name = "timestamp with time zone",
     .modified_name = "timestamp",
     .name_suffix = " with time zone",
     .modifier = TypeModifier::second_digits,
     .category = TypeCategory::date_time,
     .is_preferred = true,
     .rank = 3,
     .family = TypeFamily::timestamp,
     .form = Form::i64,
     .parse = read_timestamp,
     .print = print_timestamp,
     .compare = compare_integers,
     .hash = hash_integer},
    {.id = TypeId::interval,
     .oid = 1186,
     .array_oid = 1187,
     .names = {"interval"},
     .standard_name = "interval",
     .modifier = TypeModifier::fields,
     .category = TypeCategory::interval,
     .is_preferred = true,
     .form = Form::bytes,
     .parse = read_interval,
     .print = print_interval,
     .compare = compare_intervals,
     .hash = hash_interval},
    {.id = TypeId::text,
     .oid = 25,
     .array_oid = 1009,
     .names = {"text"},
     .standard_name = "text",
     .category = TypeCategory::string,
     .is_preferred = true,
     .family = TypeFamily::plain_text,
     .form = Form::bytes,
     .parse = read_string,
     .print = print_string,
     .compare = compare_bytes,
     .hash = hash_of_bytes},
    {.id = TypeId::varchar,
     .oid = 1043,
     .array_oid = 1015,
     .names = {"varchar", "nvarchar"},
     .standard_name = "character varying",
     .modified_name = "varchar",
     .modifier = TypeModifier::length,
     .category = TypeCategory::string,
     .family = TypeFamily::plain_text,
     .form = Form::bytes,
     .parse = read_string,
     .print = print_string,
     .compare = compare_bytes,
     .hash = hash_of_bytes},
    {.id = TypeId::bpchar,
     .oid = 1042,
     .array_oid = 1014,
     .names = {"bpchar"},
     .standard_name = "character",
     .modified_name = "char",
     .modifier = TypeModifier::length,
     .category = TypeCategory::string,
     .form = Form::bytes,
     .parse = read_string,
     .print = print_string,
     .compare = compare_unpadded,
     .hash = hash_unpadded},
    {.id = TypeId::uuid,
     .oid = 2950,
     .array_oid = 2951,
     .names = {"uuid"},
     .standard_name = "uuid",
     .category = TypeCategory::user,
     .form = Form::bytes,
     .parse = read_uuid,
     .print = print_uuid,
     .compare = compare_bytes,
     .hash = hash_of_bytes},
    {.id = TypeId::bytea,
     .oid = 17,
     .array_oid = 1001,
     .names = {"bytea"},
     .standard_name = "bytea",
     .category = TypeCategory::user,
     .form = Form::bytes,
     .parse = read_bytea,
     .print = print_bytea,
     .compare = compare_bytes,
     .hash = hash_of_bytes},
    {.id = TypeId::json,
     .oid = 114,
     .array_oid = 199,
     .names = {"json"},
     .standard_name = "json",
     .category = TypeCategory::user,
     .form = Form::bytes,
     .parse = read_json,
     .print = print_string,
     .compare = compare_bytes,
     .hash = hash_of_bytes},
    {.id = TypeId::jsonb,
     .oid = 3802,
     .array_oid = 3807,
     .names = {"jsonb"},
     .standard_name = "jsonb",
     .category = TypeCategory::user,
     .form = Form::bytes,
     .parse = read_jsonb,
     .print = print_jsonb,
     .compare = compare_jsonbs,
     .hash = hash_document},
    {.id = TypeId::jsonpath,
     .oid = 4072,
     .array_oid = 4073,
     .names = {"jsonpath"},
     .standard_name = "jsonpath",
     .category = TypeCategory::user,
     .form = Form::bytes,
     .parse = read_json_path,
     .print = print_json_path,
     .compare = compare_bytes,
     .hash = hash_of_bytes},
    {.id = TypeId::super,
     .oid = 4000,
     .array_oid = 4001,
     .names = {"super"},
     .standard_name = "super",
     .category = TypeCategory::user,
     .form = Form::bytes,
     .parse = read_super,
     .print = print_jsonb,
     .compare = compare_supers,
     .hash = hash_document},
    {.id = TypeId::enumeration,
     .oid = 3500,
     .names = {},
     .standard_name = "anyenum",
     .category = TypeCategory::enumeration,
     .form = Form::bytes,
     .parse = parse_enum,
     .print = print_enum,
     .compare = compare_bytes,
     .hash = hash_enum},
    {.id = TypeId::array,
     .oid = 2277,
     .names = {},
     .standard_name = "anyarray",
     .category = TypeCategory::array,
     .form = Form::bytes,
     .parse = parse_array,
     .print = print_array,
     .compare = compare_arrays,
     .hash = hash_array},
    {.id = TypeId::record,
     .oid = 2249,
     .array_oid = 2287,
     .names = {"record"},
     .standard_name = "record",
     .category = TypeCategory::record,
     .form = Form::bytes,
     .parse = parse_record,
     .print = print_record,
     .compare = compare_records,
     .hash = hash_record},
    {.id = TypeId::anyelement,
     .oid = 2283,
     .names = {},
     .standard_name = "anyelement",
     .category = TypeCategory::unknown,
     .form = Form::bytes,
     .parse = read_string,
     .print = print_string,
     .compare = compare_bytes,
     .hash = hash_of_bytes},
    catalog_type(TypeId::oid, 26, 1028, "oid", TypeFamily::integer),
    catalog_type(TypeId::xid, 28, 1011, "xid", TypeFamily::integer),
    catalog_type(TypeId::name, 19, 1003, "name", TypeFamily::plain_text),
    catalog_type(TypeId::single_char, 18, 1002, "char", TypeFamily::plain_text),
    catalog_type(TypeId::pg_node_tree, 194, 0, "pg_node_tree", TypeFamily::plain_text),
    catalog_type(TypeId::aclitem, 1033, 1034, "aclitem", TypeFamily::plain_text),
    catalog_type(TypeId::int2vector, 22, 1006, "int2vector", TypeFamily::vector),
    catalog_type(TypeId::oidvector, 30, 1013, "oidvector", TypeFamily::vector),
    catalog_type(TypeId::regclass, 2205, 2210, "regclass", TypeFamily::object_name),
    catalog_type(TypeId::regtype, 2206, 2211, "regtype", TypeFamily::object_name),
    catalog_type(TypeId::regproc, 24, 1008, "regproc", TypeFamily::object_name),
    catalog_type(TypeId::regprocedure, 2202, 2207, "regprocedure", TypeFamily::object_name),
    catalog_type(TypeId::regnamespace, 4089, 4090, "regnamespace", TypeFamily::object_name),
    catalog_type(TypeId::regrole, 4096, 4097, "regrole", TypeFamily::object_name),
};

static_assert([] {
  for (size_t index = 0; const TypeFacts& facts : type_table) {
    if (static_cast<size_t>(facts.id) != index++) return false;
  }
  return true;
}());

std::span<const TypeFacts> all_types() { return type_table; }

}  // namespace hotshard
