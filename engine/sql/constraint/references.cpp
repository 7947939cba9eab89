#include "sql/constraint/references.h"

#include <algorithm>

#include "catalog/partitions.h"
#include "sql/constraint/row_tests.h"
#include "sql/partition/inherited_constraints.h"
#include "sql/query/from.h"
#include "sql/query/scratch.h"
#include "sql/statement/column_values.h"
#include "sql/write/changes.h"

namespace hotshard {
namespace sql {

std::shared_ptr<const Table> constrained_table(const Catalog& catalog, uint32_t oid) {
  return with_partitions(catalog, table_with_oid(catalog, oid));
}

BoundLostKeys scan_lost_keys(Binder& binder, const Reference& reference, const LostKeys& lost) {
  Builder& build = binder.build;
  const std::shared_ptr<const Table> referenced = table_with_oid(binder.catalog, reference.table);
  BoundQuery scan = scan_scratch_table(binder, lost.changes);
  const auto staged = [&](std::string_view name) {
    return scan.columns[column_index(*lost.changes, name)].expression;
  };
  BoundLostKeys keys{std::move(scan.rows), {}, {}};
  ExpressionIds is_kept;
  for (const uint32_t id : reference.columns) {
    const std::string& name = stored_column_name(*referenced, id);
    keys.old_key.push_back(staged(concat(old_value_prefix, name)));
    if (!lost.by_update) continue;
    keys.new_key.push_back(staged(concat(new_value_prefix, name)));
    is_kept.push_back(
        build.compare(ExpressionKind::not_distinct, keys.old_key.back(), keys.new_key.back()));
  }
  const ExpressionId stays = staged(inserts_column);
  binder.stack(keys.rows, lost.by_update ? Filter{{stays, build.negate(build.all_of(is_kept))}}
                                         : Filter{{build.negate(stays)}});
  return keys;
}

ExpressionIds pairwise_equal(Builder& build, const ExpressionIds& left,
                             const ExpressionIds& right) {
  ExpressionIds conditions;
  for (size_t i = 0; i < left.size(); ++i)
    conditions.push_back(build.compare(ExpressionKind::equal, left[i], right[i]));
  return conditions;
}

}  // namespace sql

bool follows_references(const Settings& settings, const Table& table) {
  return settings.session_replication_role != Settings::ReplicationRole::replica &&
         !table.has_triggers_disabled;
}

bool updates_referenced_key(const WriteDuties& write, const Reference& reference) {
  return write.table != reference.table
             ? !write.assigned.empty()
             : std::ranges::find_first_of(write.assigned, reference.columns) !=
                   write.assigned.end();
}

std::vector<OwnedConstraint> references_affected(const Catalog& catalog, const Settings& settings,
                                                 const Table& table, const WriteDuties& write) {
  if (!follows_references(settings, table)) return {};
  std::vector<OwnedConstraint> references = sql::references_to_rows(catalog, table);
  references.append_range(sql::references_beneath(catalog, table, write));
  std::erase_if(references, [&](const OwnedConstraint& each) {
    return !each.constraint->is_enforced ||
           (!write.deletes_rows && !updates_referenced_key(write, each.constraint->reference));
  });
  return references;
}

QueryCommand bind_key_action(ConstraintId constraint, const LostKeys& lost,
                             const BindContext& context) {
  using namespace sql;
  Binder binder(context, context.catalog);
  const ConstraintPointer key = find_constraint(context.catalog, constraint).constraint;
  const Reference& reference = key->reference;
  const std::shared_ptr<const Table> table = constrained_table(context.catalog, constraint.table);
  const KeyAction action = lost.by_update ? reference.on_update : reference.on_delete;
  TargetScan target = scan_target(binder, table);
  Changes changes{.rows = std::move(target.rows),
                  .row_id = target.row_id,
                  .old_values = target.values(),
                  .counts_rows = false};
  BoundLostKeys keys = scan_lost_keys(binder, reference, lost);
  // The lost keys were unique, so no row meets two.
  join_rows(binder, changes.rows, std::move(keys.rows),
            {JoinKind::inner,
             pairwise_equal(binder.build, pick_columns(*table, key->columns(), changes.old_values),
                            keys.old_key)});
  if (lost.by_update || action != KeyAction::cascade) {
    const bool resets_some = !lost.by_update && !reference.reset_on_delete.empty();
    changes.assigned = resets_some ? reference.reset_on_delete : key->columns();
    RowValues values(changes.old_values.begin(), changes.old_values.end());
    for (size_t i = 0; i < changes.assigned.size(); ++i) {
      const uint32_t index = stored_column_index(*table, changes.assigned[i]);
      const Column& column = table->columns[index];
      values[index].reset();
      if (action == KeyAction::set_null) values[index] = binder.build.null(column.type);
      if (action == KeyAction::cascade)
        values[index] = binder.build.assign(keys.new_key[i], column);
    }
    changes.values = complete_row(binder, changes.rows, *table, std::move(values));
  }
  apply_changes(binder, table, std::move(changes));
  return finish_writes(binder);
}

}  // namespace hotshard
