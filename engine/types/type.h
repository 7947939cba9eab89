// SQL types, and the forms that their values take in generated code, rows and chunks. All that is
// known of a type is one row of the table in type_table.cpp.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace hotshard {

enum class TypeId : uint8_t {
  unknown,  ///< an untyped literal or NULL, in the binder only
  boolean,
  int2,
  int4,
  int8,
  numeric,
  float4,
  float8,
  date,         ///< days since 2000-01-01
  time,         ///< microseconds since midnight
  timestamp,    ///< microseconds since 2000-01-01
  timestamptz,  ///< the same, in UTC
  interval,
  text,
  varchar,
  bpchar,  ///< char(n), kept padded; it compares and hashes without its trailing blanks
  uuid,
  bytea,
  json,
  jsonb,
  jsonpath,
  super,        ///< Redshift's
  enumeration,  ///< see enumeration.h
  array,        ///< see array/array.h
  record,
  anyelement,  ///< in a function's signature only
  oid,
  xid,
  name,
  single_char,   ///< "char", in quotes
  pg_node_tree,  ///< an expression in a catalog, held as its SQL
  aclitem,
  int2vector,  ///< see catalog_types.h, for the rest too
  oidvector,
  regclass,
  regtype,
  regproc,
  regprocedure,
  regnamespace,
  regrole,
};

// A type's number says nothing about it: ask its facts, or `widens`.
bool operator<(TypeId, TypeId) = delete;
bool operator<=(TypeId, TypeId) = delete;
bool operator>(TypeId, TypeId) = delete;
bool operator>=(TypeId, TypeId) = delete;

struct Type {
  TypeId id = TypeId::unknown;
  int32_t length = -1;  ///< of varchar(n) and char(n), or a number's or time's precision; or -1
  int32_t scale = 0;    ///< of numeric(p,s)
  /// What an array holds, to which the other members then apply; `unknown` for any other type.
  TypeId element = TypeId::unknown;
  uint32_t definition = 0;  ///< of an enum or a row: see definition.h

  bool operator==(const Type&) const = default;
};

/// Every value is one wasm value. `bytes` is a Bytes word that points at text, or at a boxed
/// Numeric, Interval or uuid. A numeric is `i64`, times 10^scale, wherever it is known to fit.
enum class Form : uint8_t { i32, i64, f32, f64, bytes };

inline constexpr int max_narrow_precision = 18;

/// A guaranteed range of an i32 or i64 value, ends included. Never an estimate.
struct Bounds {
  int64_t min = INT64_MIN;
  int64_t max = INT64_MAX;
};

/// NULL; any i32 or i64 type but numeric; a float; or the bytes of text or a boxed value. A numeric
/// is always boxed here. Its type is kept beside it.
using Value = std::variant<std::monostate, int64_t, double, std::string>;

/// The same in one word, borrowed and never NULL: an integer, a double's bits, or a Bytes word.
using Datum = uint64_t;

/// As PostgreSQL's typcategory, which guides the choice among overloads.
enum class TypeCategory : uint8_t {
  unknown,
  boolean,
  number,
  date_time,
  interval,
  string,
  user,
  enumeration,
  array,
  record
};

/// Types whose values one piece of code can serve.
enum class TypeFamily : uint8_t {
  alone,
  integer,
  floating,
  timestamp,
  plain_text,
  vector,
  object_name
};

/// What may stand in brackets after a type's name.
enum class TypeModifier : uint8_t { none, precision_and_scale, length, second_digits, fields };

struct TypeFacts {
  TypeId id;
  uint32_t oid;  ///< PostgreSQL's
  uint32_t array_oid = 0;
  /// As SQL may spell it. The first is PostgreSQL's internal name, which its grammar gives.
  std::array<const char*, 5> names;
  std::string_view standard_name;  ///< as messages and information_schema spell it
  /// What stands before and after a modifier, where the standard name does not.
  std::string_view modified_name{};
  std::string_view name_suffix{};
  TypeModifier modifier = TypeModifier::none;

  TypeCategory category;
  bool is_preferred = false;  ///< the others of its category give way to it
  /// Within a category, a type is cast unasked to any of a higher rank. 0 stands outside that
  /// order.
  uint8_t rank = 0;
  TypeFamily family = TypeFamily::alone;

  Form form;           ///< of any of its values; form_of may know a narrower one
  Bounds bounds{};     ///< in an i32 or i64 form
  uint8_t bits = 0;    ///< of an integer's or a float's precision
  uint8_t digits = 0;  ///< the most that an integer has

  /// PostgreSQL's input function, with the modifier applied as on assignment.
  Value (*parse)(std::string_view text, Type type);
  /// PostgreSQL's output function.
  void (*print)(std::string& out, Datum value, TypeId type);
  /// Negative, zero or positive.
  int32_t (*compare)(Datum a, Datum b);
  /// Values that compare equal hash alike. It places rows, so it may never change.
  uint64_t (*hash)(Datum value);
};

/// By TypeId.
extern const TypeFacts type_table[];
std::span<const TypeFacts> all_types();
inline const TypeFacts& facts_of(TypeId id) { return type_table[static_cast<size_t>(id)]; }
/// By any of its `names`.
std::optional<TypeId> find_type(std::string_view name);

/// The form in which a column of this type is stored.
inline Form form_of(Type type) {
  const bool is_narrow = type.id == TypeId::numeric && type.length > 0 &&
                         type.length <= max_narrow_precision && type.scale >= 0 &&
                         type.scale <= max_narrow_precision;
  return is_narrow ? Form::i64 : facts_of(type.id).form;
}

constexpr uint32_t size_of(Form form) { return form == Form::i32 || form == Form::f32 ? 4 : 8; }

inline TypeCategory category_of(TypeId id) { return facts_of(id).category; }
inline bool is_number(TypeId id) { return category_of(id) == TypeCategory::number; }
inline bool is_string(TypeId id) { return category_of(id) == TypeCategory::string; }
inline bool is_datetime(TypeId id) { return category_of(id) == TypeCategory::date_time; }
inline bool is_integer(TypeId id) { return facts_of(id).family == TypeFamily::integer; }
inline bool is_float(TypeId id) { return facts_of(id).family == TypeFamily::floating; }
inline bool is_timestamp(TypeId id) { return facts_of(id).family == TypeFamily::timestamp; }
/// Its bytes are all that count: text and varchar, but not char(n).
inline bool is_plain_text(TypeId id) { return facts_of(id).family == TypeFamily::plain_text; }
/// int2vector and oidvector.
inline bool is_vector(TypeId id) { return facts_of(id).family == TypeFamily::vector; }
/// regclass and its kin.
inline bool is_object_name(TypeId id) { return facts_of(id).family == TypeFamily::object_name; }

inline bool is_container(TypeId id) { return id == TypeId::array || id == TypeId::record; }
/// An array of arrays is the same type, with more dimensions.
inline Type array_of(Type type) {
  if (type.id == TypeId::array) return type;
  return {TypeId::array, type.length, type.scale, type.id, type.definition};
}
inline Type element_of(Type array) {
  return {array.element, array.length, array.scale, TypeId::unknown, array.definition};
}
inline Type without_modifier(Type type) { return {type.id, -1, 0, type.element, type.definition}; }
/// Whether every value of the one type is, byte for byte, the same value of the other.
bool holds_alike(Type from, Type to);
/// False for json, and for what holds it: SQL may not compare, sort or group its values. The engine
/// itself may, by their bytes.
bool is_comparable(Type type);

/// Whether `to` has a higher rank in the same category, as bigint has than integer.
inline bool widens(TypeId from, TypeId to) {
  const uint8_t rank = facts_of(from).rank;
  return category_of(from) == category_of(to) && rank > 0 && rank < facts_of(to).rank;
}

inline std::string_view standard_name(TypeId id) { return facts_of(id).standard_name; }
/// With no modifier: `integer[]`, or an enum's own name.
std::string standard_name(Type type);
uint32_t oid_of(Type type);
/// As PostgreSQL spells it, but for `varchar(40)` and `char(5)`: `integer`, `numeric(15,2)`.
std::string type_name(Type type);

}  // namespace hotshard
