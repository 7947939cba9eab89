#include "plan/rewrite/time_thresholds.h"

#include "base/error.h"
#include "types/time/time_scope.h"
#include "types/time/zone/names.h"
#include "types/time/zoned.h"

namespace hotshard::planning {
namespace {

bool is_dated(TypeId type) { return type == TypeId::date || is_timestamp(type); }

/// The zone by which the node converts its last argument, if it is a conversion between times.
const Zone* zone_of(const Plan& plan, const Expression& node) {
  if (node.kind == ExpressionKind::cast) return node.type.length < 0 ? &session_zone() : nullptr;
  if (node.kind != ExpressionKind::call || node.function->name != "timezone") return nullptr;
  if (node.arguments.size() == 1) return &session_zone();
  const Expression& name = plan.expressions[node.arguments[0]];
  if (!is_literal(name) || !is_string(name.type.id) || is_null(name.value)) return nullptr;
  try {
    const Zone& zone = zone_named(std::get<std::string>(*name.value));
    return &zone.clocks() == &zone ? &zone : nullptr;
  } catch (const SqlError&) {
    return nullptr;  // It fails at run time, if a row gets there.
  }
}

/// The least value of type `from` that converts to the limit or more.
std::optional<int64_t> undo(int64_t limit, TypeId from, TypeId to, const Zone& zone) {
  const __int128 wide = __int128{limit} * (to == TypeId::date ? microseconds_per_day : 1);
  if (wide < finite_timestamps.min + max_zone_offset ||
      wide > finite_timestamps.max - max_zone_offset) {
    return std::nullopt;
  }
  std::optional<int64_t> at = static_cast<int64_t>(wide);
  if ((from == TypeId::timestamptz) != (to == TypeId::timestamptz)) {
    at = first_to_reach(
        *at, to == TypeId::timestamptz ? Conversion::to_instant : Conversion::to_local, zone);
  }
  return at && from == TypeId::date ? -floor_divide(-*at, microseconds_per_day) : at;
}

}  // namespace

std::optional<TimeThresholds> find_time_thresholds(const Plan& plan,
                                                   const LiteralComparison& comparison) {
  const Expression& tested = plan.expressions[comparison.tested];
  if (!is_dated(tested.type.id) || zone_of(plan, tested) == nullptr) return std::nullopt;
  const std::optional<int64_t> literal = as_integer(plan, comparison.literal);
  if (!literal || *literal == INT64_MAX) return std::nullopt;
  TimeThresholds found{comparison.tested, *literal, *literal + 1};
  while (true) {
    const Expression& node = plan.expressions[found.tested];
    const Zone* zone = zone_of(plan, node);
    if (zone == nullptr) break;
    const TypeId from = plan.expressions[node.arguments.back()].type.id;
    if (!is_dated(from)) break;
    const auto equal_from = undo(found.equal_from, from, node.type.id, *zone);
    const auto greater_from = undo(found.greater_from, from, node.type.id, *zone);
    if (!equal_from || !greater_from) break;
    found = {node.arguments.back(), *equal_from, *greater_from};
  }
  return found.tested == comparison.tested ? std::nullopt : std::optional(found);
}

}  // namespace hotshard::planning
