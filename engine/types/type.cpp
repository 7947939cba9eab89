#include "types/type.h"

#include <array>
#include <string_view>

#include "base/text.h"

namespace hotshard {

std::string type_name(Type type) {
  static constexpr std::array<std::string_view, 17> names{
      "unknown",          "boolean", "smallint", "integer",   "bigint",    "numeric",  "real",
      "double precision", "date",    "time",     "timestamp", "timestamp", "interval", "text",
      "varchar",          "char",    "uuid"};
  std::string name(names[static_cast<size_t>(type.id)]);
  if (type.length >= 0) {
    name +=
        concat('(', type.length, type.id == TypeId::numeric ? concat(',', type.scale) : "", ')');
  } else if (type.id == TypeId::bpchar) {
    return "bpchar";
  }
  if (type.id == TypeId::time || type.id == TypeId::timestamp) {
    name += " without time zone";
  } else if (type.id == TypeId::timestamptz) {
    name += " with time zone";
  }
  return name;
}

}  // namespace hotshard
