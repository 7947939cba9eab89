// Inlines WITH queries and projections. A column is replaced by a reference to its expression's
// node, never by a copy, so a chain of projections stays linear.
#include <algorithm>

#include "plan/passes.h"

namespace hotshard::planning {
namespace {

/// A deeper WITH query runs by itself, so that a long chain of them cannot exhaust the stack.
constexpr size_t max_inlined_depth = 150;

bool is_aggregated(const PlanOperator& op) {
  return is<Filter>(op) ? is_aggregated(*op.inputs[0]) : is<Aggregate>(op);
}

class ProjectInliner {
 public:
  explicit ProjectInliner(Plan& plan) : plan_(plan) {}

  void run(PlanPointer& root, const Slots& outputs) {
    visit(root);
    substitute(plan_, outputs, inlined_);
  }

 private:
  /// Gives the inlined columns that are part of the operator's output.
  std::vector<ColumnId> visit(PlanPointer& op) {
    if (is<Join>(*op)) return visit_join(op);
    std::vector<ColumnId> visible;
    for (PlanPointer& input : op->inputs) visible = visit(input);
    if (!is<Values>(*op)) substitute(plan_, expression_slots(*op), inlined_);
    if (is<Aggregate, SetOperation, Write>(*op)) return {};
    Project* project = as<Project>(*op);
    if (project == nullptr) return visible;
    std::erase_if(project->columns, [&](const Definition& definition) {
      if (plan_.expressions[definition.expression].is_volatile) return false;
      inlined_[definition.column] = definition.expression;
      visible.push_back(definition.column);
      return true;
    });
    if (project->columns.empty()) unwrap(op);
    return visible;
  }

  std::vector<ColumnId> visit_join(PlanPointer& op) {
    Join& join = *as<Join>(*op);
    std::vector<ColumnId> left = visit(op->inputs[0]);
    keep_beneath(op->inputs[0], left, join.kind == JoinKind::full);
    std::vector<ColumnId> right = visit(op->inputs[1]);
    const bool pads_right = join.kind == JoinKind::left || join.kind == JoinKind::full;
    keep_beneath(op->inputs[1], right, pads_right);
    substitute(plan_, expression_slots(*op), inlined_);
    if (pads_right || join.kind == JoinKind::inner)
      left.insert(left.end(), right.begin(), right.end());
    for (size_t side = 0; side < 2 && join.kind == JoinKind::inner; ++side) {
      if (!is_unit(*op->inputs[side])) continue;
      ExpressionList conditions = std::move(join.conditions);
      unwrap(op, 1 - side);
      add_filter(op, std::move(conditions));
      break;
    }
    return left;
  }

  /// Computes beneath a join what would not be NULL on a padded row, and what is cheaper to compute
  /// once per group.
  void keep_beneath(PlanPointer& side, const std::vector<ColumnId>& columns, bool is_padded) {
    if (columns.empty()) return;
    const bool per_group = is_aggregated(*side) && free_columns(plan_, *side).empty();
    if (!is_padded && !per_group) return;
    ExpressionList values;
    for (const ColumnId column : columns) values.push_back(inlined_[column]);
    const std::vector<bool> pads_itself =
        null_with(plan_, values, ColumnSet(output_columns(*side)));
    std::vector<Definition> kept;
    for (size_t i = 0; i < columns.size(); ++i) {
      const bool is_computed = !plan_.expressions[values[i]].arguments.empty();
      if (!(is_padded && !pads_itself[i]) && !(per_group && is_computed)) continue;
      const PlanColumn original = plan_.columns[columns[i]];
      kept.push_back({plan_.add_column(original.name, original.type), values[i]});
      inlined_[columns[i]] = plan_.read(kept.back().column);
    }
    add_project(side, std::move(kept));
  }

  Plan& plan_;
  ColumnMap inlined_;
};

}  // namespace

bool may_inline(const Plan& plan, const SharedPlan& shared) {
  return shared.materialized != true && depth_of(*shared.root) <= max_inlined_depth &&
         !has_volatile(plan, *shared.root);
}

void inline_shared_plans(Plan& plan, const Settings& settings) {
  if (plan.shared.empty() || !settings.debug_rewrites) return;
  std::vector<uint32_t> readers(plan.shared.size());
  for_each_tree(plan, [&](PlanPointer& root, const Slots&) {
    for_each_operator(*root, [&](PlanOperator& op) {
      if (const auto* scan = as<SharedScan>(op)) ++readers[scan->index];
    });
  });
  const auto inline_scan = [&](PlanPointer& op) {
    const SharedScan* scan = as<SharedScan>(*op);
    if (scan == nullptr || readers[scan->index] != 1) return;
    SharedPlan& shared = plan.shared[scan->index];
    if (!may_inline(plan, shared)) return;
    std::vector<Definition> columns;
    for (size_t i = 0; i < scan->columns.size(); ++i) {
      columns.push_back({scan->columns[i], shared.outputs[i]});
    }
    op = std::move(shared.root);
    add_project(op, std::move(columns));
  };
  for_each_tree(plan, [&](PlanPointer& root, const Slots&) { transform(root, inline_scan); });
}

void sort_shared_plans(Plan& plan) {
  if (plan.shared.empty()) return;
  const auto scans_in = [](PlanOperator& root) {
    std::vector<SharedScan*> scans;
    for_each_operator(root, [&](PlanOperator& op) {
      if (auto* scan = as<SharedScan>(op)) scans.push_back(scan);
    });
    return scans;
  };
  std::vector<SharedPlan> sorted;
  std::vector<std::optional<uint32_t>> new_index(plan.shared.size());
  std::vector<bool> is_opened(plan.shared.size());
  // Depth first without recursion: a scan stays on the stack until its plan's scans are done.
  std::vector<SharedScan*> pending = scans_in(*plan.root);
  while (!pending.empty()) {
    SharedScan& scan = *pending.back();
    if (!is_opened[scan.index]) {
      is_opened[scan.index] = true;
      for (SharedScan* inner : scans_in(*plan.shared[scan.index].root)) pending.push_back(inner);
      continue;
    }
    if (!new_index[scan.index]) {
      new_index[scan.index] = sorted.size();
      sorted.push_back(std::move(plan.shared[scan.index]));
    }
    scan.index = *new_index[scan.index];
    pending.pop_back();
  }
  plan.shared = std::move(sorted);
}

void inline_projects(Plan& plan) {
  for_each_tree(plan, [&](PlanPointer& root, const Slots& outputs) {
    ProjectInliner(plan).run(root, outputs);
  });
}

}  // namespace hotshard::planning
