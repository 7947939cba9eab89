// What EXPLAIN ANALYZE adds to an operator: its counters, and its straggler in words.
#pragma once

#include <string>
#include <vector>

#include "profile/explain_operators.h"
#include "profile/profile.h"

namespace hotshard {

/// As EXPLAIN prints a count, and a time or ratio.
std::string whole(double value);
std::string fixed(double value, int digits);

/// Over all workers.
double actual_rows(const Profile& profile, uint32_t id);
/// Of the slowest node, or of the leader if no node ran the operator.
double actual_ms(const Profile& profile, uint32_t id);
std::vector<ExplainProperty> measured_properties(const Profile& profile, uint32_t id);

}  // namespace hotshard
