// Where rows pass from one stage to another: motions and shared plans.
#include <cstddef>
#include <utility>

#include "codegen/compiler.h"

namespace hotshard {
namespace {

StageOutput output_of(MotionKind kind) {
  if (kind == MotionKind::gather) {
    return StageOutput::gather;
  }
  return kind == MotionKind::broadcast ? StageOutput::broadcast : StageOutput::redistribute;
}

Scalar emit_route(Row& row, const Motion& motion, std::span<const SqlValue> keys) {
  Emitter& emitter = row.emitter;
  if (motion.to_first_node) return emitter.i32(0);
  Scalar route = keys.empty() ? emitter.i32(route_spread) : emit_placement(keys);
  for (const auto& [condition, instead] :
       {std::pair(motion.copy_when, route_copy), std::pair(motion.spread_when, route_spread),
        std::pair(motion.stay_when, route_stay)}) {
    if (condition) {
      route = select(row.values.test(*condition), emitter.constant(WasmType::i32, instead), route);
    }
  }
  return route;
}

}  // namespace

uint32_t Compiler::add_stage(Stage stage, Site site) {
  stage.on_leader = site == Site::leader;
  if (!stage.on_leader) {
    stage.node_count = site == Site::all_nodes ? shard_map_.nodes : 1;
  }
  program_.stages.push_back(std::move(stage));
  return program_.stages.size() - 1;
}

RowSource Compiler::open_motion(const PlanOperator& op, const Motion& motion,
                                const Demand& demand) {
  RowRequest request{.carried = demand};
  if (motion.kind == MotionKind::redistribute) {
    request.leading = motion.keys;
    request.also_read = expressions_of(op);
    request.finish = [&](Row& row, std::span<const SqlValue> keys, RowFormat&) {
      row.emitter.store(row.output, offsetof(RowHeader, link), emit_route(row, motion, keys));
    };
  }
  const uint32_t key_count = request.leading.size();
  Materialized rows = materialize(*op.inputs[0], std::move(request));
  const uint32_t stage = add_stage({.root = std::move(rows.spec),
                                    .output = output_of(motion.kind),
                                    .motion_id = op.id,
                                    .key_count = key_count,
                                    .on_demand = in_serial_union},
                                   motion.from);
  OperatorSpec receiver{.details = ReceiveSpec{stage}, .id = op.id, .layout = rows.format.layout()};
  return std::move(rows).read_from(std::move(receiver));
}

// Each comes after those that it reads, so a long chain of them is no nesting.
void Compiler::add_shared_stages() {
  for (const SharedPlan& shared : plan.shared) {
    RowRequest request{.leading = shared.outputs};
    // A loop's reader is compiled before the shapes of its rows are known.
    if (plan.is_loop && &shared == &plan.shared.back()) {
      request.prepare = [](Row&, std::vector<SqlValue>& values) {
        for (SqlValue& value : values) value = reshape(value, general_shape(value.type));
      };
    }
    Materialized rows = materialize(*shared.root, std::move(request));
    const uint32_t stage =
        add_stage({.root = std::move(rows.spec), .output = StageOutput::shared}, shared.site);
    shared_stages_.push_back({stage, std::move(rows.format), row_limit(*shared.root)});
  }
}

RowSource Compiler::open_shared(const PlanOperator& op, const SharedScan& scan) {
  SharedStage& shared = shared_stages_.at(scan.index);
  if (!std::exchange(shared.is_read, true)) program_.stages[shared.stage].motion_id = op.id;
  Materialized rows{.spec = {}, .format = shared.format, .field_of = {}};
  for (uint32_t i = 0; i < scan.columns.size(); ++i) {
    rows.field_of.emplace(scan.columns[i], i);
  }
  return std::move(rows).read_from(
      {.details = SharedSpec{shared.stage}, .id = op.id, .layout = shared.format.layout()});
}

}  // namespace hotshard
