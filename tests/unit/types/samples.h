// Values of every type, as text, for the tests that must hold for each.
#pragma once

#include <string_view>
#include <vector>

#include "types/definition.h"
#include "types/type.h"

namespace hotshard {

/// In ascending order. Those of one inner list are equal.
using Samples = std::vector<std::vector<std::string_view>>;

/// The type that the samples are of.
inline Type sample_type(TypeId id) {
  if (id == TypeId::array) return array_of({TypeId::numeric});
  if (id == TypeId::enumeration) return define_type(id, {.labels = {{"low", 1}, {"high", 256}}});
  if (id == TypeId::record)
    return define_type(id, {.fields = {{"n", {TypeId::numeric}}, {"t", {TypeId::text}}}});
  return {id};
}

/// It has no default, so that the linter asks for the samples of a new type.
inline Samples samples_of(TypeId id) {
  switch (id) {
    case TypeId::boolean: return {{"f", "no"}, {"t", "on"}};
    case TypeId::int2: return {{"-32768"}, {"-1"}, {"0", "-0"}, {"255"}, {"32767"}};
    case TypeId::int4: return {{"-2147483648"}, {"-1"}, {"0"}, {"65536"}, {"2147483647"}};
    case TypeId::int8:
      return {{"-9223372036854775808"}, {"-1"}, {"0"}, {"4294967296"}, {"9223372036854775807"}};
    case TypeId::numeric:
      return {{"-Infinity"},
              {"-99999999999999999999.5"},
              {"-12.34", "-12.3400"},
              {"0", "0.00"},
              {"0.01"},
              {"7", "7.000"},
              {"1200.5", "1200.50"},
              {"9223372036854775808", "9223372036854775808.0"},
              {"Infinity", "+inf"},
              {"NaN"}};
    case TypeId::float4:
    case TypeId::float8:
      return {{"-Infinity"}, {"-1.5"}, {"0", "-0"},  {"0.1"},
              {"7"},         {"1e30"}, {"Infinity"}, {"NaN", "-NaN"}};
    case TypeId::date:
      return {{"-infinity"}, {"1999-12-31"}, {"2000-01-01"}, {"2024-02-29"}, {"infinity"}};
    case TypeId::time: return {{"00:00"}, {"12:30:00.5"}, {"24:00"}};
    case TypeId::timestamp:
      return {{"-infinity"}, {"1970-01-01", "epoch"}, {"2024-02-29 01:02:03.000004"}, {"infinity"}};
    case TypeId::timestamptz:
      return {{"-infinity"}, {"2024-02-29 12:00+00", "2024-02-29 14:00+02"}, {"infinity"}};
    case TypeId::interval:
      return {{"-1 year"}, {"0"}, {"1 day", "24 hours"}, {"1 mon", "30 days"}, {"999 years"}};
    case TypeId::unknown:
    case TypeId::anyelement:
    case TypeId::name:
    case TypeId::pg_node_tree:
    case TypeId::aclitem:
    case TypeId::text:
    case TypeId::varchar:
      return {{""},
              {"a"},
              {"a "},
              {"abcdefg"},
              {"abcdefgh"},
              {"abcdefghi"},
              {"abcdefghijklmnopqrstuvwxyz"},
              {"é"}};
    case TypeId::bpchar:
      return {{"", "  "}, {"a", "a   "}, {"abcdefgh", "abcdefgh "}, {"abcdefghi"}};
    case TypeId::json: return {{"1.0"}, {"1.00"}, {"[1, 2]"}};
    case TypeId::jsonpath: return {{"$.a", "lax $.\"a\""}, {"$.b"}};
    case TypeId::jsonb:
      return {{"[]"},        {"null"},
              {R"("a")"},    {"-10"},
              {"0", "-0.0"}, {"1.5", "15e-1", "1.50"},
              {"true"},      {"[2]"},
              {"[1, 1]"},    {R"({"a": 1, "b": 2})", R"({"b": 2.0, "a": 0, "a": 1})"}};
    case TypeId::super:
      return {
          {"true"}, {"1.5", "15e-1"}, {R"("a")"}, {"[]"}, {R"({"a":1,"b":2})", R"({"b":2,"a":1})"}};
    case TypeId::bytea: return {{"", "\\x"}, {"\\x00"}, {"a", "\\x61", "\\141"}, {"\\xff"}};
    case TypeId::enumeration: return {{"low"}, {"high"}};
    case TypeId::array:
      return {{"{}"}, {"{1}", "{1.0}"}, {"[0:1]={1,2}"}, {"{1,2}", "{ 1.00, \"2\" }"}, {"{NULL}"}};
    case TypeId::record: return {{"(1,a)", "(1.0,\"a\")"}, {"(1,)"}, {"(,\"\")"}};
    case TypeId::oid:
    case TypeId::xid: return {{"0"}, {"16384"}, {"2147483648"}, {"4294967295", "-1"}};
    case TypeId::single_char: return {{""}, {"a", "abc"}, {"b"}};
    case TypeId::int2vector:
    case TypeId::oidvector: return {{"", " "}, {"1"}, {"1 2", " 1  2"}, {"2"}};
    case TypeId::regclass:
    case TypeId::regtype:
    case TypeId::regproc:
    case TypeId::regprocedure:
    case TypeId::regnamespace:
    case TypeId::regrole: return {{"-", "0"}, {"255"}, {"256", "0256"}};
    case TypeId::uuid:
      return {{"00000000-0000-0000-0000-000000000000"},
              {"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "A0EEBC999C0B4EF8BB6D6BB9BD380A11"}};
  }
  return {};
}

}  // namespace hotshard
