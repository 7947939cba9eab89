// What to change so that a query runs better, judged from what its run measured.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "catalog/settings.h"
#include "plan/plan.h"
#include "profile/profile.h"
#include "program/counters.h"

namespace hotshard {

/// The largest gain comes first, and its script also mends every other fault that was found.
/// `per_node` is indexed by node, then by operator id; a node that never started has no counters.
std::vector<Advice> advise(const Plan& plan, const Settings& settings, const ShardMap& shard_map,
                           std::span<const std::vector<OperatorCounters>> per_node);

/// For a run that has ended.
std::vector<Advice> advice_for(const Profile& profile, const Settings& settings);

}  // namespace hotshard
