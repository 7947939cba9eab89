#include "plan/verify.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/named.h"
#include "base/overloaded.h"
#include "plan/passes.h"
#include "plan/sequence_calls.h"

namespace hotshard::planning {
namespace {

constexpr Named<Pass> pass_names[] = {
    {Pass::expand_subqueries, "expand_subqueries"},
    {Pass::sort_shared_plans, "sort_shared_plans"},
    {Pass::inline_shared_plans, "inline_shared_plans"},
    {Pass::inline_projects, "inline_projects"},
    {Pass::fold_constants, "fold_constants"},
    {Pass::decorrelate, "decorrelate"},
    {Pass::push_down_filters, "push_down_filters"},
    {Pass::prune, "prune"},
    {Pass::lower_aggregates, "lower_aggregates"},
    {Pass::order_joins, "order_joins"},
    {Pass::reduce_early, "reduce_early"},
    {Pass::distribute, "distribute"},
};

class Verifier {
 public:
  Verifier(Plan& plan, Pass after, const Settings& settings)
      : plan_(plan), after_(after), settings_(settings), readers_(plan.shared.size()) {}

  void run() {
    for (tree_ = 0; tree_ < plan_.shared.size(); ++tree_) {
      SharedPlan& shared = plan_.shared[tree_];
      if (shared.root != nullptr) visit_tree(*shared.root, shared.outputs, shared.site);
    }
    ExpressionList outputs;
    for (const Output& output : plan_.outputs) outputs.push_back(output.expression);
    visit_tree(*plan_.root, outputs, Site::leader);

    for (size_t index = 0; index < plan_.shared.size(); ++index) check_readers(index);
    if (after_ == Pass::prune)
      expect(read_.contains_all(droppable_), "no column that nothing reads");
  }

 private:
  [[nodiscard]] bool has_run(Pass pass) const { return after_ >= pass; }

  void expect(bool holds, const char* promise) const {
    if (holds) return;
    fail("XX000",
         concat("internal error: after ", name_of(pass_names, after_), ", expected ", promise));
  }

  void visit_tree(PlanOperator& root, const ExpressionList& outputs, Site site) {
    visit(root, {}, site);
    check_reads(outputs, ColumnSet(output_columns(root)));
  }

  /// `outer` has the columns of the left sides of the joins whose right side this is in.
  void visit(PlanOperator& op, const ColumnSet& outer, Site site) {
    check_input_count(op);
    const Motion* motion = as<Motion>(op);
    ColumnSet visible = outer;
    for (const PlanPointer& input : op.inputs) {
      const bool may_read_left = is<Join>(op) && !has_run(Pass::decorrelate);
      visit(*input, may_read_left ? visible : outer, motion != nullptr ? motion->from : site);
      visible.add(output_columns(*input));
    }
    check_reads(expressions_of(op), visible);
    for (const ColumnId* column : defined_columns(op)) {
      expect(!defined_.contains(*column), "one definition of each column");
      defined_.add(*column);
    }
    if (has_run(Pass::order_joins)) {
      expect(std::isfinite(op.estimated_rows) && op.estimated_rows >= 0,
             "an estimate of each operator");
    }
    std::visit([&](const auto& details) { check(op, details); }, op.details);
    if (has_run(Pass::distribute)) check_site(op, site);
  }

  void check_input_count(const PlanOperator& op) const {
    const SetOperation* set = as<SetOperation>(op);
    const size_t inputs = set != nullptr                     ? set->sources.size()
                          : is<Scan, Values, SharedScan>(op) ? 0
                          : is<Join>(op)                     ? 2
                                                             : 1;
    expect(op.inputs.size() == inputs && !std::ranges::contains(op.inputs, PlanPointer()),
           "each operator to have its inputs");
  }

  void check_reads(const ExpressionList& expressions, const ColumnSet& visible) {
    for (const ExpressionId id : expressions) {
      expect(!plan_.expressions[id].has_subquery, "no subquery");
    }
    const std::vector<ColumnId> columns = plan_.expressions.columns_of(expressions);
    expect(visible.contains_all(columns), "each column that is read to come from an input");
    read_.add(columns);
  }

  void check_readers(size_t index) const {
    const SharedPlan& shared = plan_.shared[index];
    if (shared.root == nullptr) return expect(readers_[index] == 0, "no reader of an inlined plan");
    if (is_sorted()) expect(readers_[index] > 0, "a reader of each shared plan");
    if (after_ == Pass::inline_shared_plans && settings_.debug_rewrites) {
      expect(readers_[index] > 1 || !may_inline(plan_, shared), "no WITH query with one reader");
    }
  }

  /// The passes between these may add shared plans, and drop their readers.
  [[nodiscard]] bool is_sorted() const {
    return after_ == Pass::sort_shared_plans || after_ == Pass::prune ||
           has_run(Pass::lower_aggregates);
  }

  void check_site(const PlanOperator& op, Site site) const {
    if (is<Scan, Write>(op)) expect(site != Site::leader, "tables to be used only on the nodes");
    if (const Motion* motion = as<Motion>(op)) {
      expect((motion->kind == MotionKind::gather) == (site == Site::leader),
             "a gather, and no other motion, to lead to the leader");
    }
  }

  [[nodiscard]] bool are_literals(const ExpressionList& expressions) const {
    return std::ranges::all_of(expressions,
                               [&](ExpressionId id) { return is_literal(plan_.expressions[id]); });
  }

  [[nodiscard]] bool reads_only(const PlanOperator& input,
                                const ExpressionList& expressions) const {
    return ColumnSet(output_columns(input)).contains_all(plan_.expressions.columns_of(expressions));
  }

  void note_droppable(const auto& items) {
    for (const auto& item : items) {
      if constexpr (std::is_same_v<decltype(item), const Definition&>) {
        if (uses_sequence(plan_.expressions, item.expression)) continue;
      }
      droppable_.push_back(item.column);
    }
  }

  void check(const PlanOperator& /*op*/, const Scan& scan) { note_droppable(scan.columns); }
  void check(const PlanOperator& /*op*/, const Project& project) {
    note_droppable(project.columns);
  }
  void check(const PlanOperator& /*op*/, const Series& /*series*/) {}

  void check(const PlanOperator& /*op*/, const Filter& filter) const {
    for (const ExpressionId condition : filter.conditions) {
      expect(plan_.expressions[condition].type.id == TypeId::boolean, "boolean conditions");
    }
  }

  void check(const PlanOperator& /*op*/, const Values& values) const {
    expect(values.cells.size() == values.rows * values.columns.size(), "whole rows in Values");
    expect(are_literals(values.cells), "only literals in Values");
  }

  void check(const PlanOperator& op, const Join& join) const {
    if (!has_run(Pass::order_joins)) {
      expect(join.kind != JoinKind::right, "no RIGHT JOIN");
      expect(join.keys.empty(), "no keys before the joins are ordered");
    }
    for (const JoinKey& key : join.keys) {
      expect(reads_only(*op.inputs[0], {key.probe}) && reads_only(*op.inputs[1], {key.build}),
             "each side of a join's key to read its own input");
    }
  }

  void check(const PlanOperator& /*op*/, const Aggregate& aggregate) {
    note_droppable(aggregate.calls);
    expect(aggregate.grouping_sets.empty(), "no grouping set");
    if (!has_run(Pass::lower_aggregates)) return;
    for (const AggregateCall& call : aggregate.calls) {
      expect(!call.distinct && call.order.empty() && call.kind != AggregateKind::percentile_cont &&
                 call.kind != AggregateKind::percentile_disc && call.kind != AggregateKind::mode,
             "no DISTINCT, ordered or percentile aggregate");
    }
  }

  void check(const PlanOperator& op, const Window& window) {
    note_droppable(window.calls);
    if (has_run(Pass::distribute) && !window.wanted_ranks &&
        !(window.partition.empty() && window.order.empty())) {
      expect(any_operator(op, &is<Sort>), "a sort beneath each window that needs one");
    }
  }

  void check(const PlanOperator& /*op*/, const Sort& sort) const {
    expect(!sort.limit || has_run(Pass::distribute), "no top-N in a logical plan");
  }

  void check(const PlanOperator& op, const Limit& /*limit*/) const {
    if (has_run(Pass::fold_constants))
      expect(are_literals(expressions_of(op)), "only literals in Limits");
  }

  void check(const PlanOperator& op, const SetOperation& set) const {
    expect(set.kind == SetKind::union_all, "no INTERSECT or EXCEPT");
    for (size_t index = 0; index < set.sources.size(); ++index) {
      expect(set.sources[index].size() == set.columns.size(), "a source of each column of a union");
      expect(!has_run(Pass::decorrelate) || reads_only(*op.inputs[index], set.sources[index]),
             "each branch of a union to read its own input");
    }
  }

  void check(const PlanOperator& /*op*/, const SharedScan& scan) {
    expect(scan.index < plan_.shared.size() &&
               scan.columns.size() == plan_.shared[scan.index].outputs.size(),
           "a shared scan to have its plan's columns");
    expect(!is_sorted() || scan.index < tree_, "each shared plan after those that it reads");
    ++readers_[scan.index];
  }

  void check(const PlanOperator& /*op*/, const Motion& /*motion*/) const {
    expect(has_run(Pass::distribute), "no motion in a logical plan");
  }

  void check(const PlanOperator& /*op*/, const Write& write) const {
    expect(!has_run(Pass::distribute) || !write.row_id || write.values.empty(),
           "a write that either deletes or inserts");
  }

  Plan& plan_;
  Pass after_;
  const Settings& settings_;
  size_t tree_ = 0;                ///< the shared plan that is being visited; past them, the root
  std::vector<uint32_t> readers_;  ///< by shared plan
  ColumnSet defined_;
  ColumnSet read_;
  std::vector<ColumnId> droppable_;  ///< those that pruning drops unless they are read
};

}  // namespace

void verify_plan(Plan& plan, Pass after, const Settings& settings) {
  Verifier(plan, after, settings).run();
}

}  // namespace hotshard::planning
