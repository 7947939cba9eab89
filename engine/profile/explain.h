// Lays out EXPLAIN: as indented text in Greenplum's manner, or as JSON in PostgreSQL's shape.
#pragma once

#include <string>
#include <vector>

#include "plan/plan.h"
#include "profile/profile.h"

namespace hotshard {

struct ExplainFormat {
  bool verbose = false;
  bool json = false;
};

/// The rows of EXPLAIN's one text column, "QUERY PLAN": a line each, or one row of JSON.
/// `profile` is null without ANALYZE.
std::vector<std::string> explain_plan(const Plan& plan, const ShardMap& shard_map,
                                      ExplainFormat format, const Profile* profile);

}  // namespace hotshard
