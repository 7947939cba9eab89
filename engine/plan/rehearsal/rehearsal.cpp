#include "plan/rehearsal/rehearsal.h"

#include <algorithm>
#include <utility>

#include "plan/operator_tools.h"
#include "plan/planner.h"
#include "plan/warehouse_slice.h"

namespace hotshard {
namespace {

using namespace planning;

/// The rows that come out of an operator.
struct Stream {
  std::optional<ExpressionId> slice{};       ///< where each is on one of several slices
  std::optional<ExpressionId> group_rows{};  ///< of a partial group: the rows that it stands for
  bool is_sample = false;
};

/// What is asked of them.
struct Wants {
  Site site = Site::leader;
  bool is_placed = false;  ///< that all the rows of a slice be on one real node
  ColumnSet read{};
  ExpressionList not_null{};  ///< keys without which a join does not take a row
};

class Rehearser {
 public:
  Rehearser(Plan& plan, const RehearsalTarget& target)
      : plan_(plan), target_(target), tallies_(plan.operator_count) {}

  std::vector<OperatorTallies> run() {
    joins_like_types_ = std::ranges::all_of(operators_of(plan_), [&](const PlanOperator* op) {
      const Join* join = as<Join>(*op);
      return join == nullptr || std::ranges::all_of(join->keys, [&](const JoinKey& key) {
               return type_of(key.probe) == type_of(key.build);
             });
    });
    for (SharedPlan& shared : plan_.shared) {
      shared.site = real_site(shared.site);
      const Stream stream = visit(shared.root, {shared.site, true, columns_in(shared.outputs)});
      if (stream.slice) shared.outputs.push_back(*stream.slice);
      shared_.push_back(stream);
    }
    ExpressionList outputs;
    for (const Output& output : plan_.outputs) outputs.push_back(output.expression);
    visit(plan_.root, {.read = columns_in(outputs)});
    number_operators(plan_);
    return std::move(tallies_);
  }

 private:
  [[nodiscard]] TypeId type_of(ExpressionId key) const {
    return plan_.expressions[without_widening(plan_, key)].type.id;
  }
  [[nodiscard]] ColumnSet columns_in(const ExpressionList& expressions) const {
    return ColumnSet(plan_.expressions.columns_of(expressions));
  }
  /// A plan for one slice has no motion where several nodes would need one.
  [[nodiscard]] Site real_site(Site site) const {
    return site == Site::all_nodes && target_.slices == 1 ? Site::first_node : site;
  }
  ExpressionId integer(int64_t value) { return plan_.expressions.constant(value, {TypeId::int4}); }

  uint32_t add_counters(uint32_t count) {
    return std::exchange(plan_.tally_count, plan_.tally_count + count);
  }
  void tally(PlanPointer& op, uint32_t first, ExpressionId index, ExpressionId amount) {
    add_filter(op, {plan_.expressions.call("$tally", {integer(first), index, amount})});
  }
  ExpressionId project(PlanPointer& op, ExpressionId value) {
    const Definition column = define(plan_, value);
    add_project(op, {column});
    return plan_.read(column.column);
  }
  ExpressionId dealt(uint32_t stride = 1, std::optional<ExpressionId> first = {}) {
    return plan_.expressions.call("$deal", {integer(add_counters(1)), integer(target_.slices),
                                            integer(stride), first.value_or(integer(0))});
  }
  /// Round-robin for no keys. A vendor may hash equal values of two types apart, and then only a
  /// plan that compares none such can go by its numbers.
  ExpressionId slice_for(ExpressionList keys) {
    if (keys.empty()) return dealt();
    for (ExpressionId& key : keys) key = without_widening(plan_, key);
    return slice_of(plan_.expressions, target_.warehouse, target_.slices, keys, joins_like_types_);
  }

  /// Whether each row of an operator that has yet to be visited is on one of several slices.
  [[nodiscard]] bool is_partitioned(const PlanOperator& op) const {
    if (const auto* scan = as<Scan>(op))
      return scan->table->distribution != DistributionKind::replicated;
    if (const auto* motion = as<Motion>(op)) return motion->kind == MotionKind::redistribute;
    if (const auto* shared = as<SharedScan>(op)) return shared_[shared->index].slice.has_value();
    if (const auto* series = as<Series>(op); series != nullptr && series->split) return true;
    return std::ranges::any_of(op.inputs,
                               [&](const auto& input) { return is_partitioned(*input); });
  }

  /// An operator with the Filters and Projects above it.
  Stream visit(PlanPointer& top, Wants wants) {
    const uint32_t id = top->id;
    const Site site = wants.site;
    const ExpressionList not_null = std::exchange(wants.not_null, {});
    PlanPointer* op = &top;
    for (; is<Filter, Project>(**op); op = (*op)->inputs.data())
      wants.read.add(plan_.expressions.columns_of(expressions_of(**op)));
    wants.read.add(plan_.expressions.columns_of(expressions_of(**op)));
    const Stream stream = is<Scan>(**op) ? visit_scan(top, **op, wants) : visit_source(*op, wants);

    OperatorTallies& tallies = tallies_[id];
    tallies.lie = stream.slice              ? Lie::slices
                  : site == Site::all_nodes ? Lie::each
                  : site == Site::leader    ? Lie::leader
                                            : Lie::first;
    tallies.out = add_counters(OperatorTallies::size(tallies.lie, target_.slices));
    ExpressionId amount = integer(1);
    for (const ExpressionId key : not_null)
      amount = case_of(plan_, {null_test(plan_, key), integer(0), amount});
    tally(top, tallies.out, stream.slice.value_or(integer(0)), amount);
    return stream;
  }

  Stream visit_source(PlanPointer& op, Wants wants) {
    if (is<Motion>(*op)) return visit_motion(op, std::move(wants));
    if (is<Join>(*op)) return visit_join(op, wants);
    if (is<Aggregate>(*op)) return visit_aggregate(op, std::move(wants));
    if (auto* set = as<SetOperation>(*op)) return visit_union(*op, *set, wants);
    if (auto* scan = as<SharedScan>(*op)) {
      Stream stream = shared_[scan->index];
      if (!stream.slice) return stream;
      scan->columns.push_back(define(plan_, *stream.slice).column);
      stream.slice = plan_.read(scan->columns.back());
      return stream;
    }
    if (op->inputs.empty()) return {};
    // What a sieve drops depends on the order in which a slice would meet its rows.
    if (is<Window>(*op) && as<Window>(*op)->wanted_ranks) op->details = Limit{};
    wants.is_placed = wants.is_placed || is<Window>(*op);
    Stream stream = visit(op->inputs[0], wants);
    if (const auto* write = as<Write>(*op)) {
      op->details = Aggregate{.keys = {}, .calls = {{write->count}}};
      if (stream.slice) stream.slice = integer(0);
    }
    auto* series = as<Series>(*op);
    if (series != nullptr && target_.slices == 1) series->split = false;
    if (series == nullptr || !series->split) return stream;
    stream.slice = project(op, dealt());
    if (wants.is_placed) wrap(op, Motion{MotionKind::redistribute, wants.site, {*stream.slice}});
    return stream;
  }

  /// Its rows are placed here and not beneath the operator that needs it, so that the key filters
  /// of the joins between still reach the counters.
  Stream visit_scan(PlanPointer& top, PlanOperator& op, const Wants& wants) {
    Scan& scan = *as<Scan>(op);
    Table real = *scan.table;
    const DistributionKind imagined =
        std::exchange(real.distribution, target_.real_distribution(*scan.table));
    Stream stream{.is_sample = target_.is_sample(real)};
    ExpressionList keys;
    for (const uint32_t key : real.key_columns) {
      scan.columns.push_back({plan_.add_column("", real.columns[key].type), static_cast<int>(key)});
      keys.push_back(plan_.read(scan.columns.back().column));
    }
    // Rows that were dealt to the real nodes have their neighbours on the other ones.
    std::optional<ExpressionId> slice;
    if (imagined == DistributionKind::single) slice = integer(0);
    if (imagined == DistributionKind::random && real.distribution == imagined) {
      scan.columns.push_back({plan_.add_column("", {TypeId::int4}), hidden_node});
      slice = dealt(target_.real_nodes, plan_.read(scan.columns.back().column));
    }
    const bool is_copied = real.distribution == DistributionKind::replicated;
    const Site from = is_copied ? Site::first_node : Site::all_nodes;
    scan.table = std::make_shared<Table>(std::move(real));
    scan.shards.reset();
    scan.key_values.clear();
    if (imagined == DistributionKind::replicated || target_.slices == 1) {
      if (!is_copied) wrap(top, Motion{MotionKind::broadcast, from});
      return stream;
    }
    stream.slice = project(top, slice ? *slice : slice_for(keys));
    if (wants.is_placed || is_copied)
      wrap(top, Motion{MotionKind::redistribute, from, {*stream.slice}});
    return stream;
  }

  Stream visit_motion(PlanPointer& op, Wants wants) {
    Motion& motion = *as<Motion>(*op);
    PlanPointer& input = op->inputs[0];
    OperatorTallies& tallies = tallies_[op->id];
    tallies.moved = output_columns(*input);
    std::erase_if(tallies.moved, [&](ColumnId column) { return !wants.read.contains(column); });
    motion.from = wants.site = real_site(motion.from);
    wants.is_placed = false;
    Stream stream = visit(input, std::move(wants));
    const std::optional<ExpressionId> before = std::exchange(stream.slice, {});
    if (motion.kind == MotionKind::gather) return stream;
    for (const ColumnId column : tallies.moved) {
      if (form_of(plan_.columns[column].type) != Form::bytes) continue;
      if (!tallies.value_bytes) tallies.value_bytes = add_counters(1);
      tally(input, *tallies.value_bytes, integer(0),
            plan_.expressions.call("$bytes", {plan_.read(column)}));
    }
    if (motion.kind == MotionKind::broadcast) return stream;
    if (target_.slices == 1) {
      motion = {.kind = motion.kind, .from = motion.from, .to_first_node = true};
      return stream;
    }
    const ExpressionId every = integer(target_.slices);
    ExpressionId slice = motion.to_first_node ? integer(0) : slice_for(motion.keys);
    if (motion.copy_when) slice = case_of(plan_, {*motion.copy_when, every, slice});
    if (motion.spread_when) slice = case_of(plan_, {*motion.spread_when, dealt(), slice});
    if (motion.stay_when && before) slice = case_of(plan_, {*motion.stay_when, *before, slice});
    stream.slice = slice = project(input, slice);
    tallies.delivered = add_counters(target_.slices + 1);
    tally(input, *tallies.delivered, slice, integer(1));
    if (motion.copy_when) motion.copy_when = compare(plan_, ExpressionKind::equal, slice, every);
    motion = {
        .kind = motion.kind, .from = motion.from, .keys = {slice}, .copy_when = motion.copy_when};
    return stream;
  }

  Stream visit_join(PlanPointer& op, const Wants& wants) {
    Join& join = *as<Join>(*op);
    const uint32_t id = op->id;
    const bool is_outer = join.kind >= JoinKind::left && join.kind <= JoinKind::full;
    const bool must_meet = is_partitioned(*op->inputs[0]) && is_partitioned(*op->inputs[1]);
    Stream sides[2];
    ExpressionList marks;
    for (size_t side = 0; side < 2; ++side) {
      Wants own = wants;
      own.is_placed = own.is_placed || must_meet;
      for (const JoinKey& key : join.keys) {
        const ExpressionId value = without_widening(plan_, side == 0 ? key.probe : key.build);
        if (drops_unmatched(join.kind, side) && !key.nulls_match && as_column(plan_, value))
          own.not_null.push_back(value);
      }
      sides[side] = visit(op->inputs[side], std::move(own));
      if (is_outer) marks.push_back(null_test(plan_, project(op->inputs[side], integer(1))));
    }
    const auto& [probe, build] = sides;
    join.is_sampled = build.is_sample;
    Stream stream{.slice = probe.slice ? probe.slice : build.slice,
                  .is_sample = probe.is_sample || build.is_sample};
    if (join.kind > JoinKind::mark) {
      stream.slice = build.slice;
    } else if (join.kind <= JoinKind::full && probe.slice && build.slice) {
      // A probe row that is padded, or was copied to every slice, has none of its own.
      const ExpressionId is_own =
          compare(plan_, ExpressionKind::less, *probe.slice, integer(target_.slices));
      stream.slice = project(op, case_of(plan_, {is_own, *probe.slice, *build.slice}));
    }
    if (is_outer) {
      tallies_[id].classes = add_counters(OperatorTallies::class_count);
      tally(op, *tallies_[id].classes,
            case_of(plan_, {disjunction(plan_, marks), integer(0), integer(1)}), integer(1));
    }
    return stream;
  }

  Stream visit_aggregate(PlanPointer& op, Wants wants) {
    Aggregate& aggregate = *as<Aggregate>(*op);
    const uint32_t id = op->id;
    wants.is_placed = !aggregate.keys.empty();
    Stream stream = visit(op->inputs[0], std::move(wants));
    const std::optional<ExpressionId> group_rows = std::exchange(stream.group_rows, {});
    if (aggregate.keys.empty()) {
      // It gives one row on each slice, whatever the real nodes give.
      if (stream.slice) stream.slice = integer(0);
      return stream;
    }
    if (stream.slice) stream.slice = add_key(plan_, aggregate, *stream.slice);
    const ExpressionId rows = add_call(
        plan_, aggregate,
        group_rows ? AggregateCall{0, AggregateKind::sum_counts, {*group_rows}} : AggregateCall{},
        bigint_type);
    if (std::exchange(aggregate.partial, false)) stream.group_rows = rows;
    const auto has = [&](int64_t count) {
      return compare(plan_, ExpressionKind::equal, rows, bigint(plan_, count));
    };
    tallies_[id].classes = add_counters(OperatorTallies::class_count);
    tally(op, *tallies_[id].classes,
          case_of(plan_, {has(1), integer(1), has(2), integer(2), has(3), integer(3), integer(0)}),
          integer(1));
    return stream;
  }

  Stream visit_union(PlanOperator& op, SetOperation& set, const Wants& wants) {
    Stream stream;
    for (size_t i = 0; i < op.inputs.size(); ++i) {
      const Stream branch = visit(op.inputs[i], wants);
      stream.is_sample = stream.is_sample || branch.is_sample;
      if (!branch.slice) continue;
      set.sources[i].push_back(*branch.slice);
      if (stream.slice) continue;
      set.columns.push_back(define(plan_, *branch.slice).column);
      stream.slice = plan_.read(set.columns.back());
    }
    return stream;
  }

  Plan& plan_;
  const RehearsalTarget& target_;
  std::vector<OperatorTallies> tallies_;
  std::vector<Stream> shared_;
  bool joins_like_types_ = false;
};

}  // namespace

std::vector<OperatorTallies> rehearse(Plan& plan, const RehearsalTarget& target) {
  return Rehearser(plan, target).run();
}

}  // namespace hotshard
