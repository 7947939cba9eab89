// The types that PostgreSQL's catalogs are made of, and a type's modifier as they number it.
//
// An int2vector or an oidvector has the bytes of an array whose subscripts start at 0. A regclass,
// or one of its kin, has those of an enum: the oid as its place, and the name that it had when the
// statement began as its label. So it compares and prints with no catalog.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/type.h"

namespace hotshard {

/// What a `name` or a "char" keeps of the text.
std::string_view fit_catalog_text(std::string_view text, TypeId type);

inline Type array_of_vector(TypeId vector) {
  return array_of({vector == TypeId::int2vector ? TypeId::int2 : TypeId::oid});
}
int64_t oid_in(std::string_view object_name);

/// The same for every way of writing one name: without blanks or quotes, and folded as SQL does.
std::string comparable_name(std::string_view written, TypeId type);
/// Nothing unless the text is digits, or the dash that stands for no object.
std::optional<int64_t> written_oid(std::string_view text);
[[noreturn]] void fail_no_object(std::string_view written, TypeId type);

/// As pg_attribute.atttypmod.
int32_t catalog_typmod(Type type);
/// As format_type, of a type's name without a modifier.
std::string with_typmod(std::string_view name, int32_t typmod);

// For the type table.
Value parse_oid(std::string_view text, Type type);
Value parse_catalog_text(std::string_view text, Type type);
Value parse_vector(std::string_view text, Type type);
Value parse_object_name(std::string_view text, Type type);
void print_vector(std::string& out, Datum value, TypeId type);

/// The grammar's mask for each of IntervalFields, with PostgreSQL's bit for each field.
inline constexpr int32_t interval_masks[] = {0x7FFF, 0x4,   0x2,   0x8,    0x400, 0x800,  0x1000,
                                             0x6,    0x408, 0xC08, 0x1C08, 0xC00, 0x1C00, 0x1800};

}  // namespace hotshard
