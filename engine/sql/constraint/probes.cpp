// The queries that look for a row which breaks a constraint.
#include <algorithm>

#include "catalog/partitions.h"
#include "plan/operator_tools.h"
#include "sql/constraint/references.h"
#include "sql/constraint/row_tests.h"
#include "sql/query/from.h"
#include "sql/write/changes.h"

namespace hotshard {
namespace sql {
namespace {

/// The bounds of new rows are parameters, so that one module serves many writes.
constexpr uint32_t first_bound_slot = statement_time_slot + 1;
/// With this share of a table new, grouping all of it is cheaper than finding the partners first.
constexpr int64_t old_rows_per_new = 3;

/// The table with only the rows that these records added.
std::shared_ptr<const Table> only_new_rows(const Table& table, Records records) {
  auto added = std::make_shared<Table>(table);
  // Of a partitioned table, they are those from the first of these on.
  if (table.family) keep_records(*added, records[0]->id);
  const auto kept = std::exchange(added->records, {});
  for (const auto& record : table.family ? Records(kept) : records) {
    auto summary = std::make_shared<RecordSummary>(*record);
    for (ShardSummary& shard : summary->shards)
      shard.rows += static_cast<int64_t>(std::exchange(shard.deleted_rows, 0));
    added->records.push_back(std::move(summary));
  }
  added->statistics = std::make_shared<TableStatistics>(added->row_count());
  return added;
}

bool has_bounds(const Column& column) {
  return is_integer(column.type.id) ||
         (is_datetime(column.type.id) && form_of(column.type) <= Form::i64);
}

class ProbeBinder {
 public:
  ProbeBinder(const Probe& probe, const BindContext& context)
      : binder_(context, context.catalog),
        build_(binder_.build),
        probe_(probe),
        constraint_(*find_constraint(context.catalog, probe.constraint).constraint),
        table_(constrained_table(context.catalog, probe.constraint.table)),
        tested_(probe.scope == Probe::Scope::new_rows ? only_new_rows(*table_, probe.records)
                                                      : table_) {}

  std::unique_ptr<Plan> bind() {
    if (constraint_.kind == ConstraintKind::check) return find_failing_row();
    if (constraint_.is_key()) return find_repeated_key();
    return probe_.scope == Probe::Scope::lost_keys ? find_abandoned_row() : find_orphan();
  }

 private:
  void filter(Rows& rows, ExpressionIds conditions) {
    if (!conditions.empty()) binder_.stack(rows, Filter{std::move(conditions)});
  }

  /// With `sorts`, the row that is reported is the same on any cluster.
  std::unique_ptr<Plan> first_of(Rows rows, const ExpressionIds& values, bool sorts) {
    BoundQuery query{std::move(rows), {}};
    Sort order;
    for (const ExpressionId value : values) {
      query.columns.push_back({"value", value});
      if (is_number(build_.type_id(value)) || is_datetime(build_.type_id(value)))
        order.keys.push_back({value});
    }
    if (sorts && !order.keys.empty()) binder_.stack(query.rows, std::move(order));
    binder_.stack(query.rows, Limit{build_.integer(1, TypeId::int8), {}});
    return binder_.finish(std::move(query), ToClient{}).plan;
  }

  std::unique_ptr<Plan> find_failing_row() {
    TargetScan scan = scan_target(binder_, tested_);
    const ExpressionIds row = scan.values();
    filter(scan.rows, {build_.negate(bind_constraint_sql(binder_, *table_, constraint_,
                                                         constraint_.condition, row))});
    return first_of(std::move(scan.rows), row, false);
  }

  /// Lets the scan skip the chunks in which `value` cannot equal that column of a new row.
  void bound_by_new_rows(ExpressionIds& conditions, ExpressionId value, uint32_t storage_id) {
    const Column& column = table_->columns[stored_column_index(*table_, storage_id)];
    const ColumnSummary summary = tested_->summary(column);
    if (tested_ == table_ || !has_bounds(column) || summary.bounds.min > summary.bounds.max ||
        (constraint_.nulls_match && summary.nulls > 0))
      return;
    const auto bound = [&](int64_t limit) {
      return build_.run_time_value(first_bound_slot + conditions.size(), limit, column.type);
    };
    conditions.push_back(
        build_.compare(ExpressionKind::greater_equal, value, bound(summary.bounds.min)));
    conditions.push_back(
        build_.compare(ExpressionKind::less_equal, value, bound(summary.bounds.max)));
  }

  std::unique_ptr<Plan> find_repeated_key() {
    TargetScan all = scan_target(binder_, table_);
    const BoundKey key = bind_key(binder_, *table_, constraint_, all.values());
    ExpressionIds conditions;
    for (size_t i = 0; i < key.parts.size(); ++i) {
      const KeyPart& part = constraint_.parts[i];
      if (part.sql.empty()) bound_by_new_rows(conditions, key.parts[i], part.storage_id);
    }
    conditions.append_range(can_conflict(build_, key));
    filter(all.rows, std::move(conditions));
    if (tested_->row_count() * (old_rows_per_new + 1) < table_->row_count()) {
      TargetScan added = scan_target(binder_, tested_);
      join_rows(
          binder_, all.rows, std::move(added.rows),
          {JoinKind::semi,
           keys_conflict(build_, key, bind_key(binder_, *table_, constraint_, added.values()))});
    }
    Aggregate by_key;
    ExpressionIds values;
    for (const ExpressionId part : key.parts)
      values.push_back(planning::add_key(binder_.plan, by_key, part));
    const ExpressionId count = planning::add_call(binder_.plan, by_key, {}, {TypeId::int8});
    binder_.stack(all.rows, std::move(by_key));
    filter(all.rows, {build_.compare(ExpressionKind::greater, count, build_.integer(1))});
    return first_of(std::move(all.rows), values, true);
  }

  void keep_unmatched(Rows& rows, const ExpressionIds& key) {
    const Reference& reference = constraint_.reference;
    const auto referenced = constrained_table(binder_.catalog, reference.table);
    TargetScan scan = scan_target(binder_, referenced);
    const ExpressionIds partner = pick_columns(*referenced, reference.columns, scan.values());
    ExpressionIds conditions;
    for (size_t i = 0; i < partner.size(); ++i)
      bound_by_new_rows(conditions, partner[i], constraint_.parts[i].storage_id);
    filter(scan.rows, std::move(conditions));
    join_rows(binder_, rows, std::move(scan.rows),
              {JoinKind::anti, pairwise_equal(build_, key, partner)});
  }

  /// Whether the referenced column holds every integer between the bounds of the new rows. It is
  /// unique and never NULL, so it does if it has as many rows as its own bounds have room for.
  [[nodiscard]] bool has_every_partner() const {
    const Reference& reference = constraint_.reference;
    const auto referenced = constrained_table(binder_.catalog, reference.table);
    const Column& own = table_->columns[stored_column_index(*table_, constraint_.columns()[0])];
    const Column& key = referenced->columns[stored_column_index(*referenced, reference.columns[0])];
    if (reference.columns.size() > 1 || !is_integer(own.type.id) || !is_integer(key.type.id))
      return false;
    const Bounds wanted = tested_->summary(own).bounds;
    const ColumnSummary held = referenced->summary(key);
    return wanted.min > wanted.max ||
           (held.nulls == 0 && held.bounds.min <= wanted.min && wanted.max <= held.bounds.max &&
            __int128{held.bounds.max} - held.bounds.min + 1 == referenced->row_count());
  }

  std::unique_ptr<Plan> find_orphan() {
    if (probe_.scope == Probe::Scope::new_rows && has_every_partner()) return nullptr;
    TargetScan scan = scan_target(binder_, tested_);
    const ExpressionIds key = pick_columns(*table_, constraint_.columns(), scan.values());
    ExpressionIds are_set;
    for (const ExpressionId part : key) are_set.push_back(build_.is_not_null(part));
    const bool needs_any = constraint_.reference.matches_full && key.size() > 1;
    filter(scan.rows, needs_any ? ExpressionIds{build_.any_of(are_set)} : are_set);
    keep_unmatched(scan.rows, key);
    return first_of(std::move(scan.rows), key, true);
  }

  std::unique_ptr<Plan> find_abandoned_row() {
    const Reference& reference = constraint_.reference;
    BoundLostKeys lost = scan_lost_keys(binder_, reference, probe_.lost);
    TargetScan scan = scan_target(binder_, table_);
    join_rows(binder_, lost.rows, std::move(scan.rows),
              {JoinKind::semi,
               pairwise_equal(build_, lost.old_key,
                              pick_columns(*table_, constraint_.columns(), scan.values()))});
    // Only RESTRICT refuses another row that has taken the key.
    if ((probe_.lost.by_update ? reference.on_update : reference.on_delete) != KeyAction::restrict_)
      keep_unmatched(lost.rows, lost.old_key);
    return first_of(std::move(lost.rows), lost.old_key, true);
  }

  Binder binder_;
  Builder& build_;
  const Probe& probe_;
  const TableConstraint& constraint_;
  std::shared_ptr<const Table> table_;
  std::shared_ptr<const Table> tested_;  ///< the rows that may be at fault
};

}  // namespace
}  // namespace sql

std::unique_ptr<Plan> bind_probe(const Probe& probe, const BindContext& context) {
  return sql::ProbeBinder(probe, context).bind();
}

}  // namespace hotshard
