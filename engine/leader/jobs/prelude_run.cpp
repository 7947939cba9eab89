#include "leader/jobs/prelude_run.h"

#include "catalog/partitions.h"
#include "codegen/compile.h"
#include "leader/jobs/enforcement.h"
#include "leader/jobs/jobs.h"
#include "plan/operator_tools.h"

namespace hotshard {
namespace {

/// Makes the plan read and write this version of a scratch table.
void adopt(Plan& plan, const std::shared_ptr<const Table>& table) {
  for (PlanOperator* op : operators_of(plan)) {
    auto* scan = std::get_if<Scan>(&op->details);
    auto* write = std::get_if<Write>(&op->details);
    if (scan == nullptr && write == nullptr) continue;
    std::shared_ptr<const Table>& held = scan != nullptr ? scan->table : write->table;
    if (held->oid == table->oid) held = table;
  }
}

/// Makes the plan write the latest versions of the catalog's tables, and of those beneath them.
void regather(Plan& plan, const Catalog& catalog) {
  for (PlanOperator* op : operators_of(plan)) {
    auto* write = std::get_if<Write>(&op->details);
    if (write == nullptr || write->table->is_scratch()) continue;
    const std::shared_ptr<const Table>& now = catalog.tables.at(write->table->name);
    write->table =
        write->table->family ? std::make_shared<const Table>(gather_family(catalog, now)) : now;
  }
}

}  // namespace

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
  if (round == 1) return plan;
  Expression counter = plan->expressions[prelude.round];
  counter.value = Value(round);
  const ExpressionId current = plan->expressions.intern(std::move(counter));
  planning::Slots slots;
  for (PlanOperator* op : operators_of(*plan)) slots.append_range(expression_slots(*op));
  planning::rewrite(*plan, slots, [&](ExpressionId id, ExpressionId rebuilt) {
    return id == prelude.round ? current : rebuilt;
  });
  return plan;
}

std::shared_ptr<const PackedProgram> compile_side_query(RunningStatement& statement,
                                                        const std::shared_ptr<Plan>& plan) {
  optimise(statement, *plan, statement.catalog->shard_map);
  return compile_planned(statement, plan);
}

std::shared_ptr<const PackedProgram> compile_planned(RunningStatement& statement,
                                                     const std::shared_ptr<Plan>& plan) {
  // The outline points into its plan, and an error's profile outlives this job.
  auto outlined = std::make_shared<std::pair<std::shared_ptr<Plan>, PlanOutline>>(
      plan, outline_plan(*plan, statement.sql));
  statement.profile.outline = {outlined, &outlined->second};
  return std::make_shared<PackedProgram>(
      compile_plan(*plan, statement.settings, statement.catalog->shard_map, nullptr));
}

PreludeRun::PreludeRun(RunningStatement& statement, Plan& plan, const Prelude& prelude,
                       int64_t round, int64_t rounds)
    : statement_(statement),
      plan_(plan),
      counts_rows_(prelude.counts_rows),
      duties_(prelude.duties) {
  const Loop loop{prelude.round, round, round + rounds - 1, prelude.is_distinct};
  const std::shared_ptr<Plan> own = plan_of(plan_, prelude, rounds > 1 ? 1 : round);
  optimise(statement_, *own, statement_.catalog->shard_map, rounds > 1 ? &loop : nullptr);
  const auto packed = compile_planned(statement_, own);
  if (const auto* write = std::get_if<Write>(&plan_.subqueries[prelude.subquery].root->details)) {
    write_.emplace(statement_, packed, write->table, statement_.catalog->shard_map,
                   prelude.kind == Prelude::Kind::write ? duties_ : nullptr);
    write_->keep_row_ids();
  } else {
    statement_.launch(packed, statement_.query_spec(), *this);
  }
}

Poll PreludeRun::run(double until_ms) {
  const Poll poll = write_ ? write_->run(until_ms) : statement_.run_query(until_ms);
  if (poll != Poll::done || !write_) return poll;
  std::shared_ptr<const Table> table = write_->table();
  if (table->is_scratch()) {
    table = std::make_shared<const Table>(*table);
    table->statistics = std::make_shared<TableStatistics>(table->row_count());
    if (duties_) unchecked_of(statement_).staged.push_back({table, duties_});
  } else {
    statement_.catalog_to_change().tables[table->name] = table;
  }
  if (counts_rows_) statement_.affected_rows = rows();
  table->is_scratch() ? adopt(plan_, table) : regather(plan_, statement_.catalog_to_change());
  return poll;
}

void PreludeRun::forget() {
  statement_.query.reset();
  statement_.profile.written.reset();
}

void PreludeRun::take(const RowLayout& /*layout*/, RowSpan& span) {
  rows_ += std::exchange(span, {}).count;
}

}  // namespace hotshard
