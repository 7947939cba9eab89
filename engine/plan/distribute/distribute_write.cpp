// Brings each written row to the node that stores it, and counts the rows on the leader.
#include <algorithm>

#include "catalog/partitions.h"
#include "plan/distribute/distributor.h"

namespace hotshard::planning {
namespace {

/// Adds a scan of the shared plan, and points the slots, which hold its outputs, at that scan.
PlanPointer read_shared(Plan& plan, uint32_t index, const Slots& slots) {
  SharedScan scan{index, {}};
  for (size_t i = 0; i < slots.size(); ++i) {
    scan.columns.push_back(define(plan, plan.shared[index].outputs[i]).column);
    *slots[i] = plan.read(scan.columns.back());
  }
  PlanPointer op = make_operator(std::move(scan));
  op->estimated_rows = plan.shared[index].root->estimated_rows;
  return op;
}

Slots slots_of(Write& write) {
  Slots slots = planning::slots_of(write.values);
  if (write.row_id) slots.push_back(&*write.row_id);
  if (write.inserts) slots.push_back(&*write.inserts);
  return slots;
}

/// Of changes of mixed kinds, counts those that replace no row, on each worker that has any.
PlanPointer count_new_rows(Plan& plan, uint32_t index, Write write) {
  PlanPointer rows = read_shared(plan, index, slots_of(write));
  add_filter(rows, {null_test(plan, *write.row_id)});
  Aggregate count{};
  add_call(plan, count, {}, bigint_type);
  wrap(rows, std::move(count));
  rows->estimated_rows = 1;
  return rows;
}

}  // namespace

void Distributor::delete_rows(PlanPointer& rows, const Placement& from, Write write,
                              bool is_in_place) {
  write.values.clear();
  if (std::exchange(write.inserts, {}))
    add_filter(rows, {negation(plan_, null_test(plan_, *write.row_id))});
  if (write.table->distribution == DistributionKind::replicated) {
    add_motion(rows, from, MotionKind::broadcast);
  } else if (!is_in_place) {
    // The rows have moved, so each node looks for its own among all of them.
    const double estimate = rows->estimated_rows;
    add_motion(rows, from, MotionKind::broadcast);
    const ColumnId stored = plan_.add_column("row_id", bigint_type);
    PlanPointer scan =
        make_operator(Scan{write.table, write.table->name.name, {{stored, hidden_row_id}}});
    estimator_.estimate(*scan);
    add_join(scan, {JoinKind::semi, {}, {{plan_.read(stored), *write.row_id}}}, std::move(rows));
    rows = std::move(scan);
    rows->estimated_rows = estimate;
    write.row_id = plan_.read(stored);
  }
  wrap(rows, std::move(write));
}

void Distributor::insert_rows(PlanPointer& rows, const Placement& from, Write write) {
  write.row_id.reset();
  if (const auto inserts = std::exchange(write.inserts, {})) add_filter(rows, {*inserts});
  const Table& table = *write.table;
  ExpressionList keys;
  if (table.distribution == DistributionKind::hashed) {
    for (const uint32_t key : table.key_columns) keys.push_back(write.values[key]);
  }
  const bool is_in_place =
      from.locality == Locality::partitioned &&
      (nodes() == 1 || (!keys.empty() && keys.size() == from.keys.size() &&
                        std::equal(keys.begin(), keys.end(), from.keys.begin(),
                                   [&](ExpressionId key, const ExpressionList& names) {
                                     return contains(names, without_widening(plan_, key));
                                   })));
  if (table.distribution == DistributionKind::replicated) {
    // One sender gives every copy the same rows in the same order.
    const bool has_many_senders = from.locality == Locality::partitioned && nodes() > 1;
    add_motion(rows, has_many_senders ? to_leader(rows, from) : from, MotionKind::broadcast);
  } else if (table.distribution == DistributionKind::single && !is_in_place) {
    if (!from.on_first_node) send_to_first_node(rows, from);
  } else if (table.family && table.family->is_mixed) {
    // Only the writer finds a row's partition, and so its node.
    add_motion(rows, from, MotionKind::broadcast);
  } else if (!is_in_place) {
    add_motion(rows, from, MotionKind::redistribute, std::move(keys));
  }
  wrap(rows, std::move(write));
}

Placement Distributor::visit_write(PlanPointer& op) {
  Write write = std::move(*as<Write>(*op));
  const ColumnId total = std::exchange(write.count, plan_.add_column("rows", bigint_type));
  const bool is_replicated = write.table->distribution == DistributionKind::replicated;
  unwrap(op);
  // Each node sorts its own rows. The copies of a replicated table must agree on ties, though.
  std::optional<Sort> order;
  if (is<Sort>(*op) && !is_replicated) {
    order = std::move(*as<Sort>(*op));
    unwrap(op);
  }
  compute_above(plan_, op, slots_of(write));
  Placement placement = visit(op, false);
  const bool is_in_place = write.row_id && scan_in_place(plan_, *op, *write.row_id) != nullptr;
  ExpressionId count = plan_.read(write.count);
  PlanPointer new_rows;
  if (!write.row_id) {
    insert_rows(op, placement, std::move(write));
    if (order) wrap(op->inputs[0], std::move(*order));
  } else if (write.values.empty()) {
    delete_rows(op, placement, std::move(write), is_in_place);
  } else {
    // An UPDATE computes its rows once, then deletes the old ones and inserts the new.
    if (is_on_every_node(placement.locality)) placement = to_leader(op, placement);
    ExpressionList outputs;
    for (const ExpressionId* slot : slots_of(write)) outputs.push_back(*slot);
    const Site site = placement.locality == Locality::leader ? Site::leader : Site::all_nodes;
    const uint32_t index = plan_.shared.size();
    plan_.shared.push_back({"updated_rows", std::move(op), outputs, {}, site});
    if (write.inserts) new_rows = count_new_rows(plan_, index, write);
    if (new_rows && site != Site::leader) add_motion(new_rows, {}, MotionKind::gather);
    Write insert = write;
    insert.count = plan_.add_column("rows", bigint_type);
    PlanPointer inserted = read_shared(plan_, index, slots_of(insert));
    const Placement read = renamed(plan_, placement, outputs, as<SharedScan>(*inserted)->columns);
    insert_rows(inserted, read, std::move(insert));
    op = read_shared(plan_, index, slots_of(write));
    delete_rows(op, placement, std::move(write), is_in_place);
    const ColumnId deleted = plan_.add_column("rows", bigint_type);
    wrap(op, SetOperation{.columns = {deleted}, .sources = {{count}, {bigint(plan_, 0)}}});
    op->inputs.push_back(std::move(inserted));
    count = plan_.read(deleted);
  }
  add_motion(op, {}, MotionKind::gather);
  op->estimated_rows = nodes();
  const AggregateKind kind = is_replicated ? AggregateKind::max : AggregateKind::sum_counts;
  const ColumnId written = new_rows ? plan_.add_column("rows", bigint_type) : total;
  wrap(op, Aggregate{.keys = {}, .calls = {{written, kind, {count}}}});
  op->estimated_rows = 1;
  if (!new_rows) return {Locality::leader};
  const ColumnId part = plan_.add_column("rows", bigint_type);
  wrap(op, SetOperation{
               .columns = {part},
               .sources = {{plan_.read(written)}, {plan_.read(output_columns(*new_rows)[0])}}});
  op->inputs.push_back(std::move(new_rows));
  wrap(op,
       Aggregate{.keys = {}, .calls = {{total, AggregateKind::sum_counts, {plan_.read(part)}}}});
  return {Locality::leader};
}

}  // namespace hotshard::planning
