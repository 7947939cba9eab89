// The one place that judges a run. The symptoms come from its figures (symptoms.h). Once it has
// ended, the rules (rules/) add what only the plan and the settings show, and the remedies.
#pragma once

#include <optional>

#include "catalog/settings.h"
#include "profile/profile.h"

namespace hotshard {

Findings diagnose(const Profile& profile, const Settings& settings);
/// A `skewed_table`, outside any run.
std::optional<Finding> diagnose(const Table& table, const ShardMap& shard_map);

}  // namespace hotshard
