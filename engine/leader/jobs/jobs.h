// The work of each kind of statement.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "leader/running_statement.h"
#include "plan/planner.h"

namespace hotshard {

/// Does what can be done at once, and returns the rest, if any.
std::unique_ptr<Job> start_job(RunningStatement& statement, BoundStatement bound);

/// With `explain`, the client gets the plan in place of the rows.
std::unique_ptr<Job> start_query(RunningStatement& statement, QueryCommand query,
                                 std::optional<ExplainOptions> explain = {});
/// Of one that find_compiled has just given.
std::unique_ptr<Job> start_compiled(RunningStatement& statement,
                                    std::shared_ptr<const CompiledQuery> compiled);
/// A socket gets a plan in JSON as PostgreSQL gives it: as one value of that type.
ResultField plan_field(const RunningStatement& statement, const ExplainOptions& options);
/// Nothing for a command that gives no rows.
std::optional<std::vector<ResultField>> fields_of(const RunningStatement& statement,
                                                  const Command& command);

std::unique_ptr<Job> start_copy_from(RunningStatement& statement, CopyFromCommand command);
std::unique_ptr<Job> start_analyze(RunningStatement& statement,
                                   std::vector<std::shared_ptr<const Table>> tables);
/// Puts the rows of one call of a system view into the plan.
std::unique_ptr<Job> start_view(RunningStatement& statement, Plan& plan, Values& values);
/// Runs the preludes, and leaves the plan reading the scratch tables that they filled.
std::unique_ptr<Job> start_preludes(RunningStatement& statement, Plan& plan,
                                    std::vector<Prelude> preludes);
std::unique_ptr<Job> start_resize(RunningStatement& statement, uint32_t nodes);
std::unique_ptr<Job> start_fault(RunningStatement& statement, const FaultCommand& command);
/// Null unless a large table has many deleted rows. It changes row ids, so it needs the write lock,
/// and comes before a statement is bound.
std::unique_ptr<Job> start_compaction(RunningStatement& statement);

/// Rewrites a logical plan into a physical one, under the statement's settings and deadline.
void optimise(const RunningStatement& statement, Plan& plan, const ShardMap& shard_map,
              const Loop* loop = nullptr);

}  // namespace hotshard
