#include "leader/client/result_fields.h"

namespace hotshard {
namespace {

/// Of the built-in type whose binary format it has, or its elements have.
uint32_t base_oid(Type type) {
  const TypeId id = type.id == TypeId::array ? type.element : type.id;
  return facts_of(id == TypeId::enumeration ? TypeId::text : id).oid;
}

/// As in pg_attribute.
int32_t type_modifier(Type type) {
  constexpr int32_t header_bytes = 4;
  constexpr uint32_t scale_mask = 0x7FF;
  if (type.length < 0) return -1;
  switch (facts_of(type.id == TypeId::array ? type.element : type.id).modifier) {
    case TypeModifier::length: return type.length + header_bytes;
    case TypeModifier::second_digits: return type.length;
    case TypeModifier::precision_and_scale:
      return static_cast<int32_t>((static_cast<uint32_t>(type.length) << 16U) |
                                  (static_cast<uint32_t>(type.scale) & scale_mask)) +
             header_bytes;
    default: return -1;
  }
}

}  // namespace

void write_fields(JsonWriter& json, std::span<const ResultField> fields, bool for_socket,
                  std::string_view key) {
  const auto list = json.array(key);
  for (const ResultField& field : fields) {
    const auto object = json.object();
    json.string("name", field.name);
    json.string("type", type_name(field.type));
    json.integer("dataTypeID", oid_of(field.type));
    if (!for_socket) continue;
    json.integer("modifier", type_modifier(field.type));
    json.integer("base", base_oid(field.type));
    if (field.type.id == TypeId::array) json.integer("element", oid_of(element_of(field.type)));
  }
}

}  // namespace hotshard
