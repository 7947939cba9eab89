// Checks a plan against what passes.h promises. Tests turn it on with debug_verify_plans.
#pragma once

#include <cstdint>

#include "catalog/settings.h"
#include "plan/plan.h"

namespace hotshard::planning {

/// In their order. What one leaves, those after it keep, unless verify.cpp says otherwise.
enum class Pass : uint8_t {
  expand_subqueries,
  sort_shared_plans,
  inline_shared_plans,
  inline_projects,
  fold_constants,
  decorrelate,
  push_down_filters,
  prune,
  lower_aggregates,
  order_joins,
  reduce_early,
  distribute,
};

/// Fails with XX000, and names the pass and the promise. After any pass, each operator has its
/// number of inputs, each column is defined once, and each that is read comes from beneath.
void verify_plan(Plan& plan, Pass after, const Settings& settings);

}  // namespace hotshard::planning
