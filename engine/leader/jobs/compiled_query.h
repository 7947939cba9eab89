// A plan with its program, and how one that was compiled for an earlier statement serves again:
// with other values of its inputs (plan/literal.h), and after commits that have not spoiled it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "codegen/input_sites.h"
#include "leader/running_statement.h"

namespace hotshard {

struct CompiledQuery {
  std::string tag;
  std::vector<ResultField> fields;
  std::optional<ToTable> target;  ///< of one that is kept
  std::unique_ptr<Plan> plan;
  PlanOutline outline;
  InputSites sites;
  std::shared_ptr<const PackedProgram> original;  ///< null where it is only explained
  /// To the values that the inputs have now, and to the rows that the plan's tables have.
  std::shared_ptr<const PackedProgram> fitted;
  /// A table that it reads has been written, so each run takes its tables anew.
  bool follows_writes = false;
  bool holds_rows = true;

  /// Leaves the plan only the definitions of its tables, until it is fitted again.
  void release_rows();
};

std::vector<ResultField> fields_of(const Plan& plan);
/// For a profile, unless the statement's client takes none.
PlanOutline outline_for(const RunningStatement& statement, const Plan& plan);

/// Before the planner drops any scan.
PlanSources sources_of(const RunningStatement& statement, const Plan& logical);
/// Does nothing if no later statement could use it.
void keep_compiled(const RunningStatement& statement, PlanSources sources,
                   const std::shared_ptr<CompiledQuery>& compiled);
/// Fitted to the statement, or null. It gives a write only to the holder of the write lock.
std::shared_ptr<CompiledQuery> find_compiled(const RunningStatement& statement, bool may_write);

}  // namespace hotshard
