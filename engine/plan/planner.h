// Turns the binder's logical plan into a distributed physical one.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "catalog/settings.h"
#include "plan/plan.h"

namespace hotshard {

/// The rounds of a recursion that one query is to run.
struct Loop {
  ExpressionId round = 0;  ///< the parameter by which the plan of one round knows its number
  int64_t first = 0;
  int64_t last = 0;
  bool is_distinct = false;  ///< UNION, and not UNION ALL
};

struct PlannerContext {
  const Settings& settings;
  const ShardMap& shard_map;
  /// Evaluates constant expressions by one generated module. One that fails has no result.
  std::function<std::vector<std::optional<Value>>(const Expressions&,
                                                  std::span<const ExpressionId>)>
      fold;
  /// Fails once the statement's deadline has passed. Every long loop calls it.
  std::function<void()> check_deadline;
};

void plan_statement(Plan& plan, const PlannerContext& context, const Loop* loop = nullptr);
/// Its last step: gives each operator of a physical plan its id.
void number_operators(Plan& plan);

}  // namespace hotshard
