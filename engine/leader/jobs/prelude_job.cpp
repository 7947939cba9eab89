// Runs the queries that come before a statement's own: the rounds of WITH RECURSIVE, and RETURNING.
// Their rows are stored on the nodes, in scratch tables that go when the statement ends.
#include "base/text.h"
#include "codegen/compile.h"
#include "leader/jobs/jobs.h"
#include "leader/jobs/table_write.h"
#include "plan/operator_tools.h"

namespace hotshard {
namespace {

/// PostgreSQL makes a recursion's rows on demand, so one that only a LIMIT ends is valid there.
constexpr int64_t max_rounds = 10'000;

std::unique_ptr<Plan> plan_of(const Plan& whole, const Prelude& prelude, int64_t round) {
  using planning::copy_tree;
  auto plan =
      std::make_unique<Plan>(whole.expressions, whole.columns,
                             copy_tree(*whole.subqueries[prelude.subquery].root), prelude.outputs);
  for (const Subquery& each : whole.subqueries) {
    plan->subqueries.push_back({each.kind, copy_tree(*each.root), each.expression});
  }
  for (const SharedPlan& each : whole.shared) {
    plan->shared.push_back({each.name, copy_tree(*each.root), each.outputs, each.materialized});
  }
  if (prelude.kind != Prelude::Kind::repeat) return plan;
  Expression counter = plan->expressions[prelude.round];
  counter.value = round;
  const ExpressionId current = plan->expressions.intern(std::move(counter));
  planning::Slots slots;
  for (PlanOperator* op : operators_of(*plan)) slots.append_range(expression_slots(*op));
  planning::rewrite(*plan, slots, [&](ExpressionId id, ExpressionId rebuilt) {
    return id == prelude.round ? current : rebuilt;
  });
  return plan;
}

class PreludeJob final : public Job {
 public:
  PreludeJob(RunningStatement& statement, Plan& plan, std::vector<Prelude> preludes)
      : statement_(statement), plan_(plan), preludes_(std::move(preludes)) {}

  Poll run(double until_ms) override {
    if (next_ == preludes_.size()) return Poll::done;
    if (!running_) launch(preludes_[next_]);
    const Poll poll = write_ ? write_->run(until_ms) : statement_.run_query(until_ms);
    if (poll != Poll::done) return poll;
    if (write_) adopt(*write_->table());
    const bool repeats =
        preludes_[next_].kind == Prelude::Kind::repeat && write_->counted_rows() > 0;
    round_ = repeats ? round_ + 1 : 1;
    next_ += repeats ? 0 : 1;
    if (round_ > max_rounds) {
      throw SqlError{
          .code = "54001",
          .message = concat("WITH RECURSIVE has not ended after ", max_rounds, " rounds"),
          .hint =
              "End it with a WHERE, as an outer LIMIT does not. To count, use generate_series."};
    }
    write_.reset();
    running_.reset();
    statement_.query.reset();
    statement_.profile.written.reset();
    return Poll::working;
  }

 private:
  void launch(const Prelude& prelude) {
    const ShardMap& shard_map = statement_.catalog->shard_map;
    running_ = plan_of(plan_, prelude, round_);
    optimise(statement_, *running_, shard_map);
    // The outline points into its plan, and an error's profile outlives this job.
    auto outlined = std::make_shared<std::pair<std::shared_ptr<Plan>, PlanOutline>>(
        running_, outline_plan(*running_, statement_.sql));
    statement_.profile.outline = {outlined, &outlined->second};
    auto packed = std::make_shared<PackedProgram>(
        compile_plan(*running_, statement_.settings, shard_map, nullptr));
    if (const auto* write = std::get_if<Write>(&plan_.subqueries[prelude.subquery].root->details)) {
      write_.emplace(statement_, std::move(packed), write->table, shard_map);
      return;
    }
    std::vector<ResultField> fields;
    for (const Output& output : prelude.outputs) {
      fields.push_back({output.name, plan_.expressions[output.expression].type});
    }
    statement_.start_result(fields);
    statement_.launch(std::move(packed), statement_.query_spec(), statement_.result);
  }

  /// Makes the plan read and write this version of a scratch table.
  void adopt(const Table& written) {
    const auto table = std::make_shared<const Table>(written);
    table->statistics = std::make_shared<TableStatistics>(table->row_count());
    for (PlanOperator* op : operators_of(plan_)) {
      auto* scan = std::get_if<Scan>(&op->details);
      auto* write = std::get_if<Write>(&op->details);
      if (scan == nullptr && write == nullptr) continue;
      std::shared_ptr<const Table>& held = scan != nullptr ? scan->table : write->table;
      if (held->oid == table->oid) held = table;
    }
  }

  RunningStatement& statement_;
  Plan& plan_;
  std::vector<Prelude> preludes_;
  size_t next_ = 0;
  int64_t round_ = 1;
  std::shared_ptr<Plan> running_;
  std::optional<TableWrite> write_;
};

}  // namespace

std::unique_ptr<Job> start_preludes(RunningStatement& statement, Plan& plan,
                                    std::vector<Prelude> preludes) {
  return std::make_unique<PreludeJob>(statement, plan, std::move(preludes));
}

}  // namespace hotshard
