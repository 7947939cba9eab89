#include "plan/operator_tools.h"

#include <algorithm>

#include "base/error.h"
#include "base/overloaded.h"

namespace hotshard::planning {
namespace {

bool passes_columns_of(const PlanOperator& op, size_t input) {
  const Join* join = as<Join>(op);
  if (join == nullptr) return !is<Aggregate, SetOperation, Write>(op);
  switch (join->kind) {
    case JoinKind::semi:
    case JoinKind::anti:
    case JoinKind::mark: return input == 0;
    case JoinKind::right_semi:
    case JoinKind::right_anti: return input == 1;
    default: return true;
  }
}

void append_outputs(PlanOperator& op, std::vector<ColumnId>& columns) {
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    if (passes_columns_of(op, i)) append_outputs(*op.inputs[i], columns);
  }
  for (const ColumnId* column : defined_columns(op)) columns.push_back(*column);
}

bool is_stored_without_nulls(const Scan& scan, ColumnId column) {
  return std::any_of(scan.columns.begin(), scan.columns.end(), [&](const ScanColumn& scanned) {
    if (scanned.column != column) return false;
    if (scanned.source < 0) return true;
    const Column& stored = scan.table->columns[scanned.source];
    return stored.not_null || scan.table->summary(stored).nulls == 0;
  });
}

}  // namespace

std::vector<ColumnId*> defined_columns(PlanOperator& op) {
  std::vector<ColumnId*> slots;
  const auto add_each = [&](auto& items) {
    for (auto& item : items) slots.push_back(&item.column);
  };
  const auto add_all = [&](std::vector<ColumnId>& columns) {
    for (ColumnId& column : columns) slots.push_back(&column);
  };
  std::visit(Overloaded{
                 [&](Scan& scan) { add_each(scan.columns); },
                 [&](Values& values) { add_all(values.columns); },
                 [&](Series& series) {
                   slots.push_back(&series.column);
                   add_each(series.elements);
                 },
                 [&](Project& project) { add_each(project.columns); },
                 [&](Join& join) {
                   if (join.kind == JoinKind::mark) slots.push_back(&join.mark);
                 },
                 [&](Aggregate& aggregate) {
                   add_each(aggregate.keys);
                   add_each(aggregate.calls);
                   if (!aggregate.grouping_sets.empty()) slots.push_back(&aggregate.set_column);
                 },
                 [&](Window& window) { add_each(window.calls); },
                 [&](SetOperation& set) { add_all(set.columns); },
                 [&](SharedScan& scan) { add_all(scan.columns); },
                 [&](Write& write) { slots.push_back(&write.count); },
                 [](auto&) {},
             },
             op.details);
  return slots;
}

PlanPointer make_operator(OperatorDetails details) {
  return std::make_unique<PlanOperator>(std::move(details));
}

PlanPointer make_unit() { return make_operator(Values{.columns = {}, .rows = 1}); }

bool is_unit(const PlanOperator& op) {
  const Values* values = as<Values>(op);
  return values != nullptr && values->rows == 1 && values->columns.empty();
}

void wrap(PlanPointer& op, OperatorDetails details) {
  PlanPointer parent = make_operator(std::move(details));
  parent->estimated_rows = op->estimated_rows;
  parent->inputs.push_back(std::move(op));
  op = std::move(parent);
}

void unwrap(PlanPointer& op, size_t input) {
  PlanPointer kept = std::move(op->inputs[input]);
  op = std::move(kept);
}

void add_join(PlanPointer& op, Join join, PlanPointer right) {
  wrap(op, std::move(join));
  op->inputs.push_back(std::move(right));
}

void add_filter(PlanPointer& op, ExpressionList conditions) {
  if (!conditions.empty()) wrap(op, Filter{std::move(conditions)});
}

void add_project(PlanPointer& op, std::vector<Definition> columns) {
  if (!columns.empty()) wrap(op, Project{std::move(columns)});
}

JoinKind mirrored(JoinKind kind) {
  switch (kind) {
    case JoinKind::left: return JoinKind::right;
    case JoinKind::right: return JoinKind::left;
    case JoinKind::semi: return JoinKind::right_semi;
    case JoinKind::right_semi: return JoinKind::semi;
    case JoinKind::anti: return JoinKind::right_anti;
    case JoinKind::right_anti: return JoinKind::anti;
    default: return kind;
  }
}

bool drops_unmatched(JoinKind kind, size_t side) {
  if (kind == JoinKind::mark) return side == 1;
  if (side == 1) kind = mirrored(kind);
  return kind != JoinKind::left && kind != JoinKind::full && kind != JoinKind::anti;
}

void mirror(PlanOperator& op) {
  Join& join = *as<Join>(op);
  join.kind = mirrored(join.kind);
  join.mirrored = !join.mirrored;
  for (JoinKey& key : join.keys) std::swap(key.probe, key.build);
  std::swap(op.inputs[0], op.inputs[1]);
}

Definition define(Plan& plan, ExpressionId id) {
  const auto column = as_column(plan, id);
  const Expression& node = plan.expressions[id];
  return {plan.add_column(column ? plan.columns[*column].name : node.alias, node.type), id};
}

void compute_above(Plan& plan, PlanPointer& op, const Slots& slots) {
  std::vector<Definition> columns;
  std::unordered_map<ExpressionId, ExpressionId> computed;
  for (ExpressionId* slot : slots) {
    if (as_column(plan, *slot) || is_literal(plan.expressions[*slot])) continue;
    const auto [entry, is_new] = computed.try_emplace(*slot);
    if (is_new) {
      columns.push_back(define(plan, *slot));
      entry->second = plan.read(columns.back().column);
    }
    *slot = entry->second;
  }
  add_project(op, std::move(columns));
}

ExpressionId add_key(Plan& plan, Aggregate& aggregate, ExpressionId key) {
  for (const Definition& known : aggregate.keys) {
    if (known.expression == key) return plan.read(known.column);
  }
  aggregate.keys.push_back(define(plan, key));
  return plan.read(aggregate.keys.back().column);
}

ExpressionId add_call(Plan& plan, Aggregate& aggregate, AggregateCall call, Type type) {
  for (const AggregateCall& known : aggregate.calls) {
    if (known.computes_same(call) && plan.columns[known.column].type == type) {
      return plan.read(known.column);
    }
  }
  call.column = plan.add_column("", type);
  aggregate.calls.push_back(std::move(call));
  return plan.read(aggregate.calls.back().column);
}

ExpressionList key_expressions(const Aggregate& aggregate) {
  ExpressionList keys;
  for (const Definition& key : aggregate.keys) keys.push_back(key.expression);
  return keys;
}

void for_each_operator(PlanOperator& op, const FunctionRef<void(PlanOperator&)>& visit) {
  visit(op);
  for (const PlanPointer& input : op.inputs) for_each_operator(*input, visit);
}

bool any_operator(const PlanOperator& op, const FunctionRef<bool(const PlanOperator&)>& test) {
  return test(op) || std::any_of(op.inputs.begin(), op.inputs.end(), [&](const PlanPointer& input) {
           return any_operator(*input, test);
         });
}

void transform(PlanPointer& op, const FunctionRef<void(PlanPointer&)>& visit) {
  for (PlanPointer& input : op->inputs) transform(input, visit);
  visit(op);
}

void for_each_tree(Plan& plan, const FunctionRef<void(PlanPointer&, const Slots&)>& visit) {
  for (size_t i = 0, count = plan.shared.size(); i < count; ++i) {
    // Held apart, because adding a shared plan moves the others.
    PlanPointer root = std::move(plan.shared[i].root);
    if (root) visit(root, slots_of(plan.shared[i].outputs));
    plan.shared[i].root = std::move(root);
  }
  Slots outputs;
  for (Output& output : plan.outputs) outputs.push_back(&output.expression);
  visit(plan.root, outputs);
}

Slots tree_slots(PlanOperator& op) {
  Slots slots;
  for_each_operator(op, [&](PlanOperator& each) {
    const Slots own = expression_slots(each);
    slots.insert(slots.end(), own.begin(), own.end());
  });
  return slots;
}

std::vector<ColumnId> output_columns(const PlanOperator& op) {
  std::vector<ColumnId> columns;
  append_outputs(const_cast<PlanOperator&>(op), columns);
  return columns;
}

std::vector<ColumnId> free_columns(const Plan& plan, const PlanOperator& op) {
  ExpressionList roots;
  ColumnSet defined;
  for_each_operator(const_cast<PlanOperator&>(op), [&](PlanOperator& each) {
    for (const ExpressionId* slot : expression_slots(each)) roots.push_back(*slot);
    for (const ColumnId* column : defined_columns(each)) defined.add(*column);
  });
  std::vector<ColumnId> columns = plan.expressions.columns_of(roots);
  std::erase_if(columns, [&](ColumnId column) { return defined.contains(column); });
  return columns;
}

size_t depth_of(const PlanOperator& op) {
  size_t deepest = 0;
  for (const PlanPointer& input : op.inputs) deepest = std::max(deepest, depth_of(*input));
  return deepest + 1;
}

void check_plan_size(const Plan& plan, const PlanOperator& tree) {
  // Passes recurse over operators, and a browser gives a worker little stack.
  constexpr size_t max_depth = 600;
  constexpr size_t max_columns = 500'000;
  if (depth_of(tree) > max_depth || plan.columns.size() > max_columns) {
    fail("54001", concat("the statement is too complex: its plan is more than ", max_depth,
                         " operators deep, or has more than ", max_columns, " columns"));
  }
}

bool is_volatile(const Plan& plan, const PlanOperator& op) {
  const ExpressionList ids = expressions_of(op);
  return std::any_of(ids.begin(), ids.end(),
                     [&](ExpressionId id) { return plan.expressions[id].is_volatile; });
}

bool has_volatile(const Plan& plan, const PlanOperator& tree) {
  return any_operator(tree, [&](const PlanOperator& op) { return is_volatile(plan, op); });
}

bool depends_on_arrival(const AggregateCall& call) {
  return call.kind == AggregateKind::first || call.kind == AggregateKind::string_agg ||
         call.kind == AggregateKind::collect;
}

bool is_repeatable(const Plan& plan, const PlanOperator& tree) {
  return !any_operator(tree, [&](const PlanOperator& op) {
    if (is<Limit, Window>(op) || is_volatile(plan, op)) return true;
    const Aggregate* aggregate = as<Aggregate>(op);
    // A sum of floats depends on the order of its terms too.
    return aggregate != nullptr &&
           std::any_of(aggregate->calls.begin(), aggregate->calls.end(), [&](const auto& call) {
             return depends_on_arrival(call) || call.kind == AggregateKind::deviation_state ||
                    is_float(plan.columns[call.column].type.id);
           });
  });
}

bool has_exactly_one_row(const PlanOperator& op) {
  if (const auto* values = as<Values>(op)) return values->rows == 1;
  if (const auto* aggregate = as<Aggregate>(op)) {
    return aggregate->keys.empty() && aggregate->grouping_sets.empty();
  }
  const Join* join = as<Join>(op);
  const bool is_product = join != nullptr && join->kind == JoinKind::inner &&
                          join->conditions.empty() && join->keys.empty();
  return (is_product || is<Project, Sort, Window>(op)) &&
         std::all_of(op.inputs.begin(), op.inputs.end(),
                     [](const PlanPointer& input) { return has_exactly_one_row(*input); });
}

bool is_never_null(const Plan& plan, const PlanOperator& op, ExpressionId id) {
  const Expression& node = plan.expressions[without_widening(plan, id)];
  if (is_literal(node)) return !is_null(node.value);
  if (node.kind != ExpressionKind::column) return false;
  const ColumnId column = node.index;
  if (const auto* scan = as<Scan>(op)) return is_stored_without_nulls(*scan, column);
  if (const auto* series = as<Series>(op); series != nullptr && series->column == column)
    return true;
  if (const auto* filter = as<Filter>(op)) {
    const ColumnSet tested({&column, 1});
    if (rejects_nulls(plan, filter->conditions, tested) &&
        !rejects_nulls(plan, filter->conditions, {})) {
      return contains(output_columns(op), column);
    }
  }
  const Project* project = as<Project>(op);
  const Aggregate* aggregate = as<Aggregate>(op);
  if (project != nullptr || (aggregate != nullptr && aggregate->grouping_sets.empty())) {
    for (const Definition& known : project != nullptr ? project->columns : aggregate->keys) {
      if (known.column == column) return is_never_null(plan, *op.inputs[0], known.expression);
    }
  }
  const Join* join = as<Join>(op);
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    const JoinKind padding = i == 0 ? JoinKind::right : JoinKind::left;
    if (join != nullptr && (join->kind == JoinKind::full || join->kind == padding)) continue;
    if (passes_columns_of(op, i) && is_never_null(plan, *op.inputs[i], id)) return true;
  }
  return false;
}

const Sort* ordering_of(const PlanOperator& op) {
  return is<Filter, Project, Limit>(op) ? ordering_of(*op.inputs[0]) : as<Sort>(op);
}

bool input_order_matters(const PlanOperator& op, bool visible) {
  if (const auto* aggregate = as<Aggregate>(op)) {
    return std::any_of(aggregate->calls.begin(), aggregate->calls.end(), depends_on_arrival);
  }
  if (const auto* window = as<Window>(op)) return window->order.empty();
  // Rows that are stored in order let scans skip chunks.
  if (const auto* write = as<Write>(op)) return !write->row_id;
  return is<Limit>(op) || (visible && is<Filter, Project, Series, SetOperation>(op));
}

PlanPointer copy_tree(const PlanOperator& op) {
  PlanPointer copy = make_operator(op.details);
  copy->estimated_rows = op.estimated_rows;
  for (const PlanPointer& input : op.inputs) copy->inputs.push_back(copy_tree(*input));
  return copy;
}

Clone clone_tree(Plan& plan, const PlanOperator& op) {
  Clone clone{copy_tree(op), {}};
  for_each_operator(*clone.root, [&](PlanOperator& each) {
    for (ColumnId* column : defined_columns(each)) {
      const ColumnId original = *column;
      *column = plan.add_column(plan.columns[original].name, plan.columns[original].type);
      clone.columns[original] = plan.read(*column);
    }
    if (auto* window = as<Window>(each)) {
      for (WindowCall& call : window->calls) call.aggregate.column = call.column;
    }
  });
  substitute(plan, tree_slots(*clone.root), clone.columns);
  return clone;
}

void share(Plan& plan, PlanPointer& op, std::string name, std::vector<ColumnId> columns) {
  if (is<SharedScan>(*op)) return;
  Clone clone = clone_tree(plan, *op);
  SharedScan scan{static_cast<uint32_t>(plan.shared.size()), std::move(columns)};
  ExpressionList outputs;
  for (const ColumnId column : scan.columns) outputs.push_back(clone.columns[column]);
  plan.shared.push_back({std::move(name), std::move(clone.root), std::move(outputs)});
  op->details = std::move(scan);
  op->inputs.clear();
}

void prepare_to_reread(Plan& plan, PlanPointer& op, std::string name) {
  const bool is_costly = any_operator(*op, [&](const PlanOperator& each) {
    return !is<Scan, Values, SharedScan, Filter, Project>(each) || is_volatile(plan, each);
  });
  if (is_costly) share(plan, op, std::move(name), output_columns(*op));
}

}  // namespace hotshard::planning
