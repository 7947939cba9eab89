// Evaluates constant expressions for the planner, by running one small generated module.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "node/module_cache.h"
#include "plan/expression.h"

namespace hotshard {

/// As PlannerContext::fold.
std::vector<std::optional<Value>> fold_constants(ModuleCache& modules,
                                                 const Expressions& expressions,
                                                 std::span<const ExpressionId> roots);

}  // namespace hotshard
