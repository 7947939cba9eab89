// Changes a database's node count, by writing each table anew under the new shard map. The old
// records stay until the one commit at the end.
#include <utility>

#include "codegen/compile.h"
#include "functions/registry.h"
#include "leader/jobs/jobs.h"
#include "leader/jobs/table_write.h"

namespace hotshard {
namespace {

/// The planner knows one shard map, and would find the rows already in place. So this physical plan
/// is written out: scan, move, write, gather.
Plan plan_move(const std::shared_ptr<const Table>& from, const std::shared_ptr<const Table>& to) {
  Plan plan{Expressions(builtin_functions())};
  plan.operator_count = 4;
  const auto stack = [&](auto details, uint32_t id) {
    auto op = std::make_unique<PlanOperator>(std::move(details));
    if (plan.root) op->inputs.push_back(std::move(plan.root));
    op->id = id;
    plan.root = std::move(op);
  };
  Scan scan{.table = from};
  Write write{.table = to};
  for (uint32_t index = 0; index < from->columns.size(); ++index) {
    const ColumnId column = plan.add_column(from->columns[index].name, from->columns[index].type);
    scan.columns.push_back({column, static_cast<int32_t>(index)});
    write.values.push_back(plan.read(column));
  }
  Motion motion{.kind = MotionKind::redistribute,
                .to_first_node = from->distribution == DistributionKind::single};
  if (from->distribution == DistributionKind::replicated) {
    motion = {.kind = MotionKind::broadcast, .from = Site::first_node};
  }
  for (const uint32_t key : from->key_columns) motion.keys.push_back(write.values[key]);
  write.count = plan.add_column("count", {.id = TypeId::int8});
  plan.outputs.push_back({"count", plan.read(write.count)});
  stack(std::move(scan), 3);
  stack(std::move(motion), 2);
  stack(std::move(write), 1);
  stack(Motion{.kind = MotionKind::gather}, 0);
  return plan;
}

class ResizeJob final : public Job {
 public:
  ResizeJob(RunningStatement& statement, uint32_t nodes)
      : statement_(statement),
        resized_(statement.catalog_to_change()),
        next_(resized_.tables.begin()) {
    resized_.shard_map = ShardMap::for_nodes(nodes);
  }

  Poll run(double until_ms) override {
    if (next_ == resized_.tables.end()) return Poll::done;
    if (!write_) launch(next_->second);
    const Poll poll = write_->run(until_ms);
    if (poll != Poll::done) return poll;
    (next_++)->second = write_->table();
    write_.reset();
    return Poll::working;
  }

 private:
  void launch(const std::shared_ptr<const Table>& table) {
    auto empty = table->without_rows();
    Program program =
        compile_plan(plan_move(table, empty), statement_.settings, resized_.shard_map);
    for (Stage& stage : program.stages) {
      if (stage.output != StageOutput::redistribute) continue;
      stage.node_count = statement_.catalog->shard_map.nodes;
    }
    write_.emplace(statement_, std::make_shared<PackedProgram>(std::move(program)),
                   std::move(empty), resized_.shard_map);
  }

  RunningStatement& statement_;
  Catalog& resized_;
  decltype(Catalog::tables)::iterator next_;
  std::optional<TableWrite> write_;
};

}  // namespace

std::unique_ptr<Job> start_resize(RunningStatement& statement, uint32_t nodes) {
  if (nodes == statement.catalog->shard_map.nodes) return nullptr;
  if (const uint32_t replicas = statement.session.database().replicas; nodes < replicas)
    fail("22023",
         concat("a database with ", replicas, " replicas needs at least ", replicas, " nodes"));
  return std::make_unique<ResizeJob>(statement, nodes);
}

}  // namespace hotshard
