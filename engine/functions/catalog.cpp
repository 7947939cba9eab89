// What PostgreSQL's catalog functions are written with. The binder hands each the part of the
// catalog that it needs as constants, so they are pure, and run on any worker.
#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "functions/definition.h"
#include "functions/native.h"
#include "types/catalog_types.h"
#include "types/enumeration.h"

namespace hotshard {
namespace {

/// `keys` is sorted, and `values` has one for each. NULL for any other key.
Item look_up(ArrayView keys, ArrayView values, std::string_view key) {
  const auto places = std::views::iota(0U, keys.size());
  const auto found =
      std::ranges::partition_point(places, [&](uint32_t at) { return keys[at].text() < key; });
  return found != places.end() && keys[*found].text() == key ? values[*found] : Item();
}

std::string name_of_oid(ArrayView oids, ArrayView names, int64_t oid) {
  const std::string digits = std::to_string(oid);
  const Item name = look_up(oids, names, digits);
  return enum_value({name.is_null ? (oid == 0 ? "-" : digits) : std::string(name.text()),
                     static_cast<uint64_t>(oid)});
}

std::string names_of_oids(ArrayView oids, ArrayView names, ArrayView wanted, ResultType type) {
  ArrayBuilder found(type.element);
  for (uint32_t i = 0; i < wanted.size(); ++i)
    wanted[i].is_null ? found.add_null() : found.add(name_of_oid(oids, names, wanted[i].integer()));
  return found.finish(wanted.dimensions());
}

std::optional<int64_t> oid_of_name(ArrayView names, ArrayView oids, std::string_view written,
                                   TypeId type, bool may_be_missing) {
  if (const std::optional<int64_t> oid = written_oid(written)) return oid;
  std::string name = comparable_name(written, type);
  // As in any name of three parts, the first means this database.
  if (type == TypeId::regclass && name.find('\0') != name.rfind('\0'))
    name.erase(0, name.find('\0') + 1);
  const Item oid = look_up(names, oids, name);
  if (oid.is_null && !may_be_missing) fail_no_object(written, type);
  return oid.is_null ? std::nullopt : std::optional(oid.integer());
}

std::string numbered(ArrayView items) {
  ArrayBuilder rows(TypeId::record);
  for (uint32_t i = 0; i < items.size(); ++i)
    rows.add(make_record({items[i], Item(TypeId::int4, Datum{i + 1})}));
  return rows.finish();
}

std::string_view raise(std::string_view code, std::string_view message) { fail(code, message); }

constexpr FunctionDefinition definitions[] = {
    {"$look_up(text[], anyarray, text) anyelement", native<look_up>, never_fails | is_stable},
    {"$name_of_oid(text[], text[], oid) any", native<name_of_oid>, never_fails | is_stable},
    {"$names_of_oids(text[], text[], oid[]) any", native<names_of_oids>, never_fails | is_stable},
    {"$oid_of_name(text[], oid[], text, int4, boolean) oid", native<oid_of_name>, is_stable},
    {"$with_typmod(text, int4) text", native<with_typmod>},
    {"$numbered(anyarray) any", native<numbered>, never_fails},
    {"$raise(text, text) text", native<raise>},
};

}  // namespace

FunctionDefinitions catalog_functions() { return definitions; }

}  // namespace hotshard
