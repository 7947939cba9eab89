// The planner's passes, in the order in which planner.cpp runs them. Each states what it leaves,
// and verify.h checks that.
#pragma once

#include "plan/operator_tools.h"
#include "plan/planner.h"

namespace hotshard::planning {

class Estimator;

/// Folds the cells of VALUES lists of several rows, so that those travel as data. It promises
/// nothing: lower_operator takes a list with a cell that did not fold.
void fold_values(Plan& plan, const PlannerContext& context);

/// Turns each subquery into a join, whose right side may read the columns of its left. Leaves no
/// RIGHT JOIN, and lowers each operator.
void expand_subqueries(Plan& plan, const PlannerContext& context);
/// Leaves no grouping set, INTERSECT or EXCEPT, and only literals in Values.
void lower_operator(Plan& plan, PlanPointer& op);

/// Inlines the WITH queries that have one reader, where it may.
void inline_shared_plans(Plan& plan, const Settings& settings);
/// Not one that is MATERIALIZED, volatile or very deep.
bool may_inline(const Plan& plan, const SharedPlan& shared);
/// Drops the shared plans that nothing reads, and puts each after those that it reads.
void sort_shared_plans(Plan& plan);

/// Replaces projected columns by their expressions, where that keeps the meaning.
void inline_projects(Plan& plan);

/// Folds constant expressions, and leaves only literals in Limits.
void fold_constants(Plan& plan, const PlannerContext& context);

/// Leaves no join whose right side reads its left. Tells whether there was one.
bool decorrelate(Plan& plan, const PlannerContext& context);

/// Moves each condition as far down as it can go, with those that it implies.
void push_down_filters(Plan& plan, const PlannerContext& context);

/// Drops the columns, calls and sorts that nothing needs. Gives the columns that are still needed
/// after the Filter of their scan.
ColumnSet prune(Plan& plan);

/// Leaves no DISTINCT, ordered or percentile aggregate. Tells whether there was one.
bool lower_aggregates(Plan& plan, const Settings& settings);

/// Estimates every operator, orders joins and conditions, and finds each join's keys.
void order_joins(Plan& plan, Estimator& estimator, const PlannerContext& context);

/// Where the estimates say that it pays: aggregates before joins, filters before aggregates, and a
/// join in the place of a window over all rows.
void reduce_early(Plan& plan, Estimator& estimator, const PlannerContext& context);

/// Adds motions and sorts, and splits aggregates, limits and writes between nodes and leader.
void distribute(Plan& plan, Estimator& estimator, const PlannerContext& context);

}  // namespace hotshard::planning
