#include "sql/constraint/admission.h"

#include <algorithm>

#include "plan/immutability.h"
#include "sql/constraint/naming.h"
#include "sql/constraint/obstacles.h"
#include "sql/constraint/row_tests.h"
#include "sql/write/changes.h"

namespace hotshard::sql {
namespace {

std::string_view keyword_of(const TableConstraint& constraint) {
  switch (constraint.kind) {
    case ConstraintKind::primary_key: return "PRIMARY KEY";
    case ConstraintKind::unique: return "UNIQUE";
    case ConstraintKind::check: return "CHECK";
    case ConstraintKind::foreign_key: return "REFERENCES";
  }
  std::unreachable();
}

std::string_view label_of(const TableConstraint& constraint) {
  switch (constraint.kind) {
    case ConstraintKind::primary_key: return "pkey";
    case ConstraintKind::unique: return constraint.is_index ? "idx" : "key";
    case ConstraintKind::check: return constraint.is_exclusion() ? "excl" : "check";
    case ConstraintKind::foreign_key: return "fkey";
  }
  std::unreachable();
}

/// A key that the clock, chance or a setting could change would not stay unique.
void require_immutable(const Binder& binder, const ExpressionIds& roots, std::string_view place) {
  for (const ExpressionId id : roots) {
    if (!is_immutable(binder.plan.expressions, id))
      fail("42P17", concat("functions in index ", place, " must be marked IMMUTABLE"));
  }
}

void set_primary_key(Table& table, const TableConstraint& key) {
  if (primary_key_of(table)) {
    fail("42P16",
         concat("multiple primary keys for table ", quoted(table.name.name), " are not allowed"));
  }
  table.primary_key.clear();
  for (const uint32_t id : key.columns()) {
    table.primary_key.push_back(stored_column_index(table, id));
    table.columns[table.primary_key.back()].not_null = true;
  }
}

/// One that needs what Hotshard lacks is refused, but the rest of a dump is still of use.
void check_bindable(const Definer& definer, const Table& table, TableConstraint& constraint) {
  try {
    bind_for_errors(definer, table, constraint);
  } catch (SqlError& error) {
    const bool is_lacking = (error.code == "0A000" && !error.message.starts_with("cannot use")) ||
                            error.code == "42883";
    if (!is_lacking) throw;
    if (constraint.is_enforced && !is_restoring_dump(definer.context.settings)) {
      if (error.code == "0A000" && !constraint.is_index)
        error.hint = "Declare the constraint NOT ENFORCED.";
      throw;
    }
    if (std::exchange(constraint.is_enforced, false)) constraint.obstacle = error.message;
  }
}

}  // namespace

void bind_for_errors(const Definer& definer, const Table& table, TableConstraint& constraint) {
  BindContext context = definer.context;
  context.parameters = {};
  Binder binder(context, definer.catalog);
  TargetScan scan = scan_target(binder, std::make_shared<const Table>(table));
  const ExpressionIds row = scan.values();
  std::vector<ViewSource> sources;
  binder.view_sources = &sources;
  const BoundKey key = bind_key(binder, table, constraint, row);
  if (constraint.sources.empty()) constraint.sources = sources;
  ExpressionIds roots;
  if (key.condition) roots.push_back(*key.condition);
  if (constraint.is_key()) require_immutable(binder, roots, "predicate");
  require_immutable(binder, key.parts, "expression");
  for (size_t i = 0; i < key.parts.size(); ++i) {
    if (!constraint.parts[i].sql.empty()) roots.push_back(key.parts[i]);
  }
  const std::vector<ColumnId> read = binder.plan.expressions.columns_of(roots);
  for (size_t i = 0; i < row.size() && constraint.number == 0; ++i) {
    const Column& column = table.columns[i];
    if (std::ranges::contains(read, binder.build[row[i]].index) &&
        !std::ranges::contains(constraint.reads, column.storage_id, &NamedColumn::storage_id))
      constraint.reads.push_back({column.name, column.storage_id});
  }
  // Finishing a plan refuses to compare what is only held as text.
  binder.stack(scan.rows, Filter{keys_conflict(binder.build, key, key)});
  binder.finish({std::move(scan.rows), {}}, ToClient{});
}

void admit_constraint(Definer& definer, Table& table, TableConstraint constraint,
                      std::span<const std::string> name_parts) {
  if (constraint.table_name.name.empty()) constraint.table_name = table.name;
  constraint.number = 0;
  check_bindable(definer, table, constraint);
  if (constraint.kind == ConstraintKind::primary_key) {
    set_primary_key(table, constraint);
    name_parts = {};
  }
  if (constraint.kind == ConstraintKind::check && constraint.reads.size() == 1)
    name_parts = {&constraint.reads[0].name, 1};
  if (constraint.name.empty()) {
    constraint.name = make_up_name(definer, table, name_parts, label_of(constraint));
  } else {
    require_free_name(definer, table, constraint);
  }
  constraint.number = table.constraints.empty() ? 1 : table.constraints.back()->number + 1;
  if (!constraint.obstacle.empty()) {
    definer.notice(obstacle_notice(constraint.name, table.name.name, constraint.obstacle));
  } else if (!constraint.is_enforced) {
    definer.notice(concat(keyword_of(constraint), " is not enforced"));
  } else if (constraint.is_valid) {
    definer.command.to_validate.push_back({table.oid, constraint.number});
  }
  table.constraints.push_back(std::make_shared<const TableConstraint>(std::move(constraint)));
}

TableConstraint translate_constraint(const TableConstraint& constraint, const Table& source,
                                     const Table& table) {
  TableConstraint copy = constraint;
  const auto translate = [&](uint32_t& id) {
    id = table.columns[column_index(table, stored_column_name(source, id))].storage_id;
  };
  for (KeyPart& part : copy.parts) {
    if (part.sql.empty()) translate(part.storage_id);
  }
  for (NamedColumn& column : copy.reads) translate(column.storage_id);
  for (uint32_t& id : copy.reference.reset_on_delete) translate(id);
  return copy;
}

void admit_copy(Definer& definer, Table& table, TableConstraint copy) {
  std::vector<std::string> names;
  for (const KeyPart& part : copy.parts)
    names.push_back(part.sql.empty() ? stored_column_name(table, part.storage_id) : "expr");
  if (copy.is_key()) copy.name.clear();
  admit_constraint(definer, table, std::move(copy), names);
}

void copy_constraints(Definer& definer, Table& table, const Table& source, uint32_t options) {
  for (const ConstraintPointer& each : source.constraints) {
    const uint32_t option =
        each->is_key() ? CREATE_TABLE_LIKE_INDEXES : CREATE_TABLE_LIKE_CONSTRAINTS;
    if (each->kind == ConstraintKind::foreign_key || (options & option) == 0) continue;
    TableConstraint copy = translate_constraint(*each, source, table);
    copy.is_valid = true;
    copy.is_inherited = false;
    admit_copy(definer, table, std::move(copy));
  }
}

}  // namespace hotshard::sql
