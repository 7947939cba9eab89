#include "plan/rewrite/loop.h"

#include <algorithm>

#include "base/error.h"
#include "plan/order/join_method.h"
#include "plan/passes.h"

namespace hotshard::planning {
namespace {

void require(bool holds) {
  if (!holds) fail("0A000", "the recursive term needs a whole round at once");
}

bool is_last_round(const PlanOperator& op) { return is<Scan>(op) && as<Scan>(op)->is_last_round; }

void on_leader(PlanPointer& op) { wrap(op, Limit{}); }

/// Puts the last round on the probe side of every join above it, and gives its scan.
PlanPointer& find_stream(const Plan& plan, PlanPointer& op) {
  if (is_last_round(*op)) return op;
  require(is<Filter, Project, Series, Join>(*op) && !is_volatile(plan, *op));
  if (const Join* join = as<Join>(*op)) {
    if (any_operator(*op->inputs[1], &is_last_round)) {
      require(join->kind != JoinKind::mark && join->nearest == 0);
      mirror(*op);
    }
    require(may_copy_build(join->kind) && !any_operator(*op->inputs[1], &is_last_round) &&
            !has_volatile(plan, *op->inputs[1]));
    on_leader(op->inputs[1]);
  }
  return find_stream(plan, op->inputs[0]);
}

}  // namespace

void open_loop(Plan& plan, const Loop& loop) {
  PlanOperator& write = *plan.root;
  if (loop.is_distinct) {
    // Beneath the Project of the written values lie the anti join with the known rows, and the
    // DISTINCT.
    PlanOperator& distinct = *write.inputs[0]->inputs[0]->inputs[0];
    ensure(is<Aggregate>(distinct), "the DISTINCT of a recursive UNION");
    distinct.details = Project{std::vector(as<Aggregate>(distinct)->keys)};
  }
  std::optional<ExpressionId> round;
  for_each_operator(write, [&](PlanOperator& op) {
    Filter* filter = as<Filter>(op);
    if (filter == nullptr || !is<Scan>(*op.inputs[0])) return;
    const ExpressionList sides = plan.expressions[filter->conditions[0]].arguments;
    if (sides.size() != 2 || sides[1] != loop.round) return;
    round = sides[0];
    as<Scan>(*op.inputs[0])->is_last_round = true;
    filter->conditions = {
        compare(plan, ExpressionKind::less_equal, *round, bigint(plan, loop.last))};
  });
  require(round && contains(output_columns(*write.inputs[0]->inputs[0]), *as_column(plan, *round)));
  rewrite(plan, expression_slots(*write.inputs[0]), [&](ExpressionId id, ExpressionId rebuilt) {
    return id == loop.round ? *round : rebuilt;
  });
}

void close_loop(Plan& plan, const Loop& loop) {
  for (const SharedPlan& shared : plan.shared)
    require(!any_operator(*shared.root, &is_last_round) && !has_volatile(plan, *shared.root));
  Write& write = *as<Write>(*plan.root);
  require(!is_volatile(plan, *plan.root));
  PlanPointer term = std::move(plan.root->inputs[0]);
  PlanPointer& last_round = find_stream(plan, term);

  // The queue has all of the table's columns, and starts with the rows of the round before.
  Scan seed{write.table, write.table->name.name, {}};
  Values queue{.columns = {}, .is_fed_back = true};
  SetOperation both{.columns = {}, .sources = {{}, {}}};
  SharedScan found{static_cast<uint32_t>(plan.shared.size()), {}};
  ExpressionList outputs;
  const std::vector<ScanColumn>& read = as<Scan>(*last_round)->columns;
  for (int32_t i = 0; std::cmp_less(i, write.values.size()); ++i) {
    const auto add_column = [&] {
      return plan.add_column(write.table->columns[i].name, write.table->columns[i].type);
    };
    const auto known = std::ranges::find(read, i, &ScanColumn::source);
    queue.columns.push_back(known != read.end() ? known->column : add_column());
    seed.columns.push_back({add_column(), i});
    both.columns.push_back(add_column());
    both.sources[0].push_back(plan.read(seed.columns.back().column));
    both.sources[1].push_back(write.values[i]);
    outputs.push_back(plan.read(both.columns.back()));
    found.columns.push_back(add_column());
    write.values[i] = plan.read(found.columns.back());
  }
  last_round->details = std::move(queue);
  on_leader(last_round);

  const ExpressionId first = bigint(plan, loop.first);
  PlanPointer rows = make_operator(std::move(seed));
  add_filter(rows, {compare(plan, ExpressionKind::equal, both.sources[0].back(), first)});
  on_leader(rows);
  wrap(rows, std::move(both));
  rows->inputs.push_back(std::move(term));
  if (loop.is_distinct) wrap(rows, Window{{outputs.begin(), outputs.end() - 1}, {}, {}, 1});
  plan.shared.push_back({write.table->name.name, std::move(rows), std::move(outputs)});
  plan.root->inputs[0] = make_operator(std::move(found));
  add_filter(plan.root->inputs[0],
             {compare(plan, ExpressionKind::greater, write.values.back(), first)});
  plan.is_loop = true;
}

}  // namespace hotshard::planning
