// What to change so that a query runs better, judged from what its run measured.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "catalog/settings.h"
#include "plan/plan.h"
#include "runtime/counters.h"

namespace hotshard {

struct Advice {
  std::string kind;
  std::string message;
  std::string sql;  ///< one script that applies the remedy; empty when there is none
};

/// The largest gain comes first, and its script also mends every other fault that was found.
/// `per_node` is indexed by node, then by operator id; a node that never started has no counters.
std::vector<Advice> advise(const Plan& plan, const Settings& settings, const ShardMap& shard_map,
                           std::span<const std::vector<OperatorCounters>> per_node);

}  // namespace hotshard
