// Finds the filters that keep only the first few rows of each partition of a window.
#pragma once

#include <optional>

#include "plan/operator_tools.h"

namespace hotshard::planning {

/// For a Filter just above a Window that only ranks, the greatest rank that it lets through. A row
/// may then be dropped beneath the window if that many rows of its partition sort before it.
std::optional<uint32_t> wanted_ranks(const Plan& plan, const PlanOperator& op);

}  // namespace hotshard::planning
