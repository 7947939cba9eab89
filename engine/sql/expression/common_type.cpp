// The one type that values are cast to where they stand together, as in UNION or CASE.
#include <algorithm>

#include "sql/expression/builder.h"
#include "types/definition.h"

namespace hotshard::sql {
namespace {

/// Rows always go together. Where their fields do not, only the values know theirs.
Type common_row(std::span<const Type> types) {
  const auto all_cast_to = [&](Type row) {
    return std::ranges::all_of(
        types, [&](Type type) { return cast_context_of(type, row) == CastContext::implicit; });
  };
  for (const Type type : types) {
    if (definition_of(type).oid != 0) return all_cast_to(type) ? type : Type{TypeId::record};
  }
  if (all_cast_to(types[0]) &&
      std::ranges::all_of(types, [&](Type type) { return holds_alike(type, types[0]); }))
    return types[0];
  TypeDefinition row{.fields = definition_of(types[0]).fields};
  for (const Type type : types) {
    if (type.definition == 0 || definition_of(type).fields.size() != row.fields.size())
      return {TypeId::record};
  }
  for (size_t i = 0; i < row.fields.size(); ++i) {
    std::vector<Type> fields;
    for (const Type type : types) fields.push_back(definition_of(type).fields[i].type);
    const std::optional<Type> common = common_type(fields);
    if (!common) return {TypeId::record};
    row.fields[i].type = *common;
  }
  return define_type(TypeId::record, std::move(row));
}

}  // namespace

std::optional<Type> common_type(std::span<const Type> all) {
  std::vector<Type> types;
  for (const Type type : all) {
    const Type plain = without_modifier(type);
    if (type.id != TypeId::unknown && !std::ranges::contains(types, plain)) types.push_back(plain);
  }
  if (types.size() <= 1) return types.empty() ? Type{TypeId::text} : types[0];
  if (std::ranges::contains(types, Type{TypeId::super}) &&
      std::ranges::all_of(types,
                          [](Type type) { return casts_implicitly(type.id, TypeId::super); }))
    return Type{TypeId::super};
  for (Type& type : types) {
    if (is_object_name(type.id)) type = {TypeId::oid};
  }
  Type common = types[0];
  for (const Type next : types) {
    if (category_of(next.id) != category_of(common.id)) return std::nullopt;
    if (!facts_of(common.id).is_preferred && casts_implicitly(common.id, next.id) &&
        !casts_implicitly(next.id, common.id))
      common = next;
  }
  if (common.id == TypeId::record) return common_row(types);
  if (common.id == TypeId::array) {
    std::ranges::transform(types, types.begin(), element_of);
    return common_type(types).transform(array_of);
  }
  for (const Type type : types) {
    if (cast_context_of(type, common) != CastContext::implicit) return std::nullopt;
  }
  return common;
}

}  // namespace hotshard::sql
