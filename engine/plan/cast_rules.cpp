#include "plan/cast_rules.h"

#include <algorithm>

#include "types/catalog_types.h"
#include "types/definition.h"
#include "types/json/jsonb.h"
#include "types/numeric/numeric.h"
#include "types/time/time_scope.h"
#include "types/time/zone/zone.h"

namespace hotshard {
namespace {

/// The most digits before the point.
int32_t whole_digits(Type type) {
  if (is_integer(type.id)) return facts_of(type.id).digits;
  return type.length > 0 ? type.length - type.scale : max_numeric_digits;
}

bool number_cast_can_fail(Type from, Type to) {
  if (to.id != TypeId::numeric) {
    // Only a numeric with no precision can be too small for a float.
    return widens(to.id, from.id) || (from.id == TypeId::numeric && from.length < 0);
  }
  if (is_float(from.id)) {
    return true;
  }
  const bool may_round_up =
      from.id == TypeId::numeric && (from.length < 0 || from.scale > to.scale);
  return to.length > 0 &&
         (to.scale < 0 || whole_digits(from) + (may_round_up ? 1 : 0) > whole_digits(to));
}

/// Of the casts that json, jsonb and super have besides those to and from text.
std::optional<CastContext> document_cast_context(TypeId from, TypeId to) {
  const auto is_scalar = [](TypeId id) { return is_number(id) || id == TypeId::boolean; };
  if (is_document(from) && is_document(to)) return CastContext::assignment;
  if (from == TypeId::jsonb && is_scalar(to)) return CastContext::explicit_only;
  if (to == TypeId::super && (is_scalar(from) || is_string(from))) return CastContext::implicit;
  if (from == TypeId::super && (is_scalar(to) || is_datetime(to))) return CastContext::assignment;
  return std::nullopt;
}

/// Those to regclass and its kin need a catalog, so only the binder makes them.
std::optional<CastContext> catalog_cast_context(TypeId from, TypeId to) {
  if (from == to || from == TypeId::unknown) return std::nullopt;
  const bool is_oid = from == TypeId::oid || is_object_name(from);
  if (to == TypeId::oid && (is_oid || is_integer(from))) return CastContext::implicit;
  if (is_oid && to == TypeId::int8) return CastContext::implicit;
  if (is_oid && to == TypeId::int4)
    return from == TypeId::oid ? CastContext::assignment : CastContext::implicit;
  if (from == TypeId::oid && to == TypeId::numeric) return CastContext::assignment;
  if (is_string(from) && to == TypeId::single_char) return CastContext::assignment;
  return std::nullopt;
}

}  // namespace

CastContext cast_context(TypeId from, TypeId to) {
  if (const auto context = catalog_cast_context(from, to)) return *context;
  if (from == to || from == TypeId::unknown || (is_string(from) && is_string(to))) {
    return CastContext::implicit;
  }
  if (const auto context = document_cast_context(from, to)) return *context;
  if (widens(from, to) || (from == TypeId::time && to == TypeId::interval)) {
    return CastContext::implicit;
  }
  if (widens(to, from)) {
    return CastContext::assignment;
  }
  if (is_string(to) || (to == TypeId::time && (is_timestamp(from) || from == TypeId::interval))) {
    return CastContext::assignment;
  }
  if (is_string(from) || (from == TypeId::boolean && to == TypeId::int4) ||
      (from == TypeId::int4 && to == TypeId::boolean)) {
    return CastContext::explicit_only;
  }
  return CastContext::impossible;
}

CastContext cast_context_of(Type from, Type to) {
  if (is_vector(from.id) && to.id == TypeId::array) from = array_of_vector(from.id);
  if (from.id != to.id) return cast_context(from.id, to.id);
  if (holds_alike(from, to) && definition_of(from).oid == definition_of(to).oid)
    return CastContext::implicit;
  if (to.id == TypeId::array) return cast_context_of(element_of(from), element_of(to));
  if (to.id == TypeId::enumeration) return CastContext::impossible;
  if (to.definition == 0) return CastContext::implicit;
  const TypeDefinition& source = definition_of(from);
  const TypeDefinition& target = definition_of(to);
  if (from.definition == 0 || source.fields.size() != target.fields.size())
    return CastContext::impossible;
  CastContext context = source.oid == 0 ? CastContext::implicit : CastContext::explicit_only;
  for (size_t i = 0; i < source.fields.size(); ++i)
    context = std::max(context, cast_context_of(source.fields[i].type, target.fields[i].type));
  return context;
}

bool cast_can_fail(Type from, Type to) {
  if (is_container(to.id) && from.id == to.id) return !holds_alike(from, to);
  if (is_string(to.id)) {
    return to.length >= 0 && !(is_string(from.id) && from.length >= 0 && from.length <= to.length);
  }
  if (to.id == TypeId::oid && from.id == TypeId::int8) return true;
  if (to.id == TypeId::int4 && (from.id == TypeId::oid || is_object_name(from.id))) return true;
  if (is_number(from.id) && is_number(to.id)) {
    return number_cast_can_fail(from, to);
  }
  if (from.id == TypeId::json || from.id == TypeId::jsonb) return from.id != to.id;
  if (from.id == TypeId::interval && to.id == TypeId::time) return true;
  // At the ends of the range, a zone's offset leads outside it.
  if ((from.id == TypeId::timestamptz) != (to.id == TypeId::timestamptz) &&
      !session_zone().is_utc()) {
    return true;
  }
  const bool rounds_interval = to.id == TypeId::interval && to.length >= 0;
  return is_string(from.id) || from.id == TypeId::unknown || rounds_interval;
}

}  // namespace hotshard
