// One run of a query that comes before a statement's own.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "leader/jobs/table_write.h"

namespace hotshard {

/// Plans and compiles a query beside the statement's own. The profile then outlines it.
std::shared_ptr<const PackedProgram> compile_side_query(RunningStatement& statement,
                                                        const std::shared_ptr<Plan>& plan);

/// The same, for one that has been planned.
std::shared_ptr<const PackedProgram> compile_planned(RunningStatement& statement,
                                                     const std::shared_ptr<Plan>& plan);
/// A prelude as a logical plan of its own.
std::unique_ptr<Plan> plan_of(const Plan& whole, const Prelude& prelude, int64_t round = 1);

class PreludeRun final : private RowSink {
 public:
  /// Starts at once. One that does not write only has its rows counted. One that repeats runs
  /// that many rounds from this one, or fails as plan/rewrite/loop.h says.
  PreludeRun(RunningStatement& statement, Plan& plan, const Prelude& prelude, int64_t round = 1,
             int64_t rounds = 1);

  /// As Job::run. Once it is done, the plan writes the table as this has left it, and reads it so
  /// if it is a scratch table.
  Poll run(double until_ms);
  /// Takes its query out of the statement's profile. It has ended, well or not.
  void forget();
  [[nodiscard]] int64_t rows() const { return write_ ? write_->counted_rows() : rows_; }

 private:
  void take(const RowLayout& layout, RowSpan& span) override;

  RunningStatement& statement_;
  Plan& plan_;
  bool counts_rows_;
  std::shared_ptr<const WriteDuties> duties_;
  std::optional<TableWrite> write_;
  int64_t rows_ = 0;
};

}  // namespace hotshard
