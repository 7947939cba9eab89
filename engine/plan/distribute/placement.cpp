#include "plan/distribute/placement.h"

#include <algorithm>

namespace hotshard::planning {
namespace {

Placement placement_of(Plan& plan, const Scan& scan) {
  if (scan.table->distribution == DistributionKind::replicated) return {Locality::replicated};
  if (scan.table->distribution == DistributionKind::random) return {};
  if (scan.table->distribution == DistributionKind::single) return {.on_first_node = true};
  Placement placement;
  for (const uint32_t key : scan.table->key_columns) {
    ExpressionList& names = placement.keys.emplace_back();
    for (const ScanColumn& column : scan.columns) {
      if (column.source == static_cast<int32_t>(key)) names.push_back(plan.read(column.column));
    }
    if (names.empty()) return {};
  }
  return placement;
}

void add_name(ExpressionList& names, ExpressionId name) {
  if (!contains(names, name)) names.push_back(name);
}

}  // namespace

Placement hashed_on(const Plan& plan, const ExpressionList& keys) {
  Placement placement;
  for (const ExpressionId key : keys) placement.keys.push_back({without_widening(plan, key)});
  return placement;
}

std::vector<size_t> match_keys(const Plan& plan, const Placement& placement,
                               const ExpressionList& candidates) {
  std::vector<size_t> indexes;
  for (const ExpressionList& names : placement.keys) {
    const auto found = std::find_if(candidates.begin(), candidates.end(), [&](ExpressionId id) {
      return contains(names, without_widening(plan, id));
    });
    if (found == candidates.end()) return {};
    indexes.push_back(found - candidates.begin());
  }
  return indexes;
}

Placement renamed(Plan& plan, const Placement& placement, const ExpressionList& sources,
                  const std::vector<ColumnId>& columns) {
  Placement result{.locality = placement.locality, .on_first_node = placement.on_first_node};
  for (const ExpressionList& names : placement.keys) {
    ExpressionList& new_names = result.keys.emplace_back();
    for (size_t i = 0; i < sources.size(); ++i) {
      if (contains(names, without_widening(plan, sources[i])))
        new_names.push_back(plan.read(columns[i]));
    }
    if (new_names.empty()) return {placement.locality};
  }
  return result;
}

Placement placement_after(Plan& plan, const PlanOperator& op, Placement input) {
  if (const auto* scan = as<Scan>(op)) return placement_of(plan, *scan);
  if (is<Values>(op)) return {Locality::anywhere};
  if (const auto* aggregate = as<Aggregate>(op)) {
    std::vector<ColumnId> columns;
    for (const Definition& key : aggregate->keys) columns.push_back(key.column);
    ExpressionList sources = key_expressions(*aggregate);
    // A value that is taken from one of this node's rows still hashes to this node.
    for (const AggregateCall& call : aggregate->calls) {
      if (call.kind != AggregateKind::first || call.filter || aggregate->keys.empty()) continue;
      sources.push_back(call.arguments[0]);
      columns.push_back(call.column);
    }
    return renamed(plan, input, sources, columns);
  }
  if (const auto* project = as<Project>(op)) {
    for (ExpressionList& names : input.keys) {
      for (const Definition& column : project->columns) {
        if (contains(names, without_widening(plan, column.expression))) {
          names.push_back(plan.read(column.column));
        }
      }
    }
  }
  return input;
}

Placement placement_after(const Plan& plan, const Join& join, const Placement& probe,
                          const Placement& build) {
  const Locality locality = std::max(probe.locality, build.locality);
  if (locality == Locality::partitioned &&
      (probe.on_first_node || is_on_every_node(probe.locality)) &&
      (build.on_first_node || is_on_every_node(build.locality))) {
    return {.on_first_node = true};
  }
  // Padded rows have NULL keys on every node, so only a side that is never padded keeps its hash.
  if (join.kind == JoinKind::full) return {locality};
  const bool keeps_probe =
      join.kind == JoinKind::inner ? !probe.keys.empty() : may_copy_build(join.kind);
  Placement result{locality, keeps_probe ? probe.keys : build.keys};
  if (join.kind != JoinKind::inner) return result;
  for (ExpressionList& names : result.keys) {
    for (const JoinKey& key : join.keys) {
      const ExpressionId left = without_widening(plan, key.probe);
      const ExpressionId right = without_widening(plan, key.build);
      if (!contains(names, left) && !contains(names, right)) continue;
      add_name(names, left);
      add_name(names, right);
    }
  }
  return result;
}

const Scan* scan_in_place(const Plan& plan, const PlanOperator& op, ExpressionId row_id) {
  const auto column = as_column(plan, row_id);
  if (!column || is<Motion>(op)) return nullptr;
  if (const auto* scan = as<Scan>(op)) {
    const auto read = std::ranges::find(scan->columns, *column, &ScanColumn::column);
    const bool is_row_id = read != scan->columns.end() && read->source == hidden_row_id;
    return is_row_id && !scan->table->is_scratch() ? scan : nullptr;
  }
  if (const auto* aggregate = as<Aggregate>(op)) {
    const auto key = std::ranges::find(aggregate->keys, *column, &Definition::column);
    if (key != aggregate->keys.end()) row_id = key->expression;
  }
  for (const PlanPointer& input : op.inputs) {
    if (const Scan* scan = scan_in_place(plan, *input, row_id)) return scan;
  }
  return nullptr;
}

Placement expected_placement(Plan& plan, const PlanOperator& op) {
  if (const auto* scan = as<SharedScan>(op)) {
    // Shared plans may read each other many times over, so they are not looked into.
    const SharedPlan& shared = plan.shared[scan->index];
    const auto* aggregate = as<Aggregate>(*shared.root);
    if (aggregate == nullptr) return {};
    const Placement grouped = hashed_on(plan, key_expressions(*aggregate));
    return renamed(plan, placement_after(plan, *shared.root, grouped), shared.outputs,
                   scan->columns);
  }
  if (is<SetOperation>(op)) return {};
  Placement input = op.inputs.empty() ? Placement{} : expected_placement(plan, *op.inputs[0]);
  if (const auto* join = as<Join>(op)) {
    return placement_after(plan, *join, input, expected_placement(plan, *op.inputs[1]));
  }
  const auto* aggregate = as<Aggregate>(op);
  const auto* window = as<Window>(op);
  if (input.locality == Locality::partitioned && (aggregate != nullptr || window != nullptr)) {
    const ExpressionList keys = window != nullptr ? window->partition : key_expressions(*aggregate);
    if (keys.empty()) return {Locality::leader};
    const bool stays = aggregate != nullptr && aggregate->partial;
    if (!stays && match_keys(plan, input, keys).empty()) input = hashed_on(plan, keys);
  }
  if (is<Sort, Limit>(op)) return {Locality::leader};
  return placement_after(plan, op, std::move(input));
}

}  // namespace hotshard::planning
