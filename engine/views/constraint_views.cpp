// The views of information_schema over constraints.
#include <algorithm>
#include <utility>

#include "catalog/constraints.h"
#include "views/view_context.h"

namespace hotshard {
namespace {

constexpr std::string_view database_name = "hotshard";
/// In the order of their enums.
constexpr std::string_view kind_names[] = {"PRIMARY KEY", "UNIQUE", "CHECK", "FOREIGN KEY"};
constexpr std::string_view action_names[] = {"NO ACTION", "RESTRICT", "CASCADE", "SET NULL",
                                             "SET DEFAULT"};

std::string_view yes_or_no(bool holds) { return holds ? "YES" : "NO"; }

std::vector<std::pair<const Table*, const TableConstraint*>> constraints_of(
    const ViewContext& view) {
  std::vector<std::pair<const Table*, const TableConstraint*>> all;
  for (const Table* table : view.tables()) {
    for (const ConstraintPointer& each : table->constraints) {
      if (!each->is_index && !each->is_exclusion()) all.emplace_back(table, each.get());
    }
  }
  return all;
}

/// Null for a constraint that refers to none.
ConstraintPointer referenced_key(const Catalog& catalog, const Reference& reference) {
  const std::shared_ptr<const Table> table = table_with_oid(catalog, reference.table);
  if (!table) return nullptr;
  for (const ConstraintPointer& key : table->constraints) {
    if (reference.key != 0
            ? key->number == reference.key
            : key->is_key() && std::ranges::is_permutation(key->columns(), reference.columns))
      return key;
  }
  return nullptr;
}

}  // namespace

void table_constraint_rows(ViewContext& view) {
  for (const auto& [table, constraint] : constraints_of(view)) {
    const std::string& schema = table->name.schema;
    view.add_row(database_name, schema, constraint->name, database_name, schema, table->name.name,
                 kind_names[std::to_underlying(constraint->kind)],
                 yes_or_no(constraint->is_deferrable), yes_or_no(constraint->is_initially_deferred),
                 yes_or_no(constraint->is_enforced),
                 null_unless(constraint->kind == ConstraintKind::unique,
                             yes_or_no(!constraint->nulls_match)));
  }
}

void key_column_rows(ViewContext& view) {
  for (const auto& [table, constraint] : constraints_of(view)) {
    const std::string& schema = table->name.schema;
    const ConstraintPointer key = referenced_key(view.catalog, constraint->reference);
    for (size_t i = 0; i < constraint->parts.size(); ++i) {
      std::optional<int64_t> position_in_key;
      if (key) {
        position_in_key = 1 + (std::ranges::find(key->parts, constraint->reference.columns[i],
                                                 &KeyPart::storage_id) -
                               key->parts.begin());
      }
      view.add_row(database_name, schema, constraint->name, database_name, schema, table->name.name,
                   stored_column_name(*table, constraint->parts[i].storage_id), i + 1,
                   position_in_key);
    }
  }
}

void constraint_column_rows(ViewContext& view) {
  for (const auto& [table, constraint] : constraints_of(view)) {
    const auto referenced = table_with_oid(view.catalog, constraint->reference.table);
    const Table& used = referenced ? *referenced : *table;
    std::vector<uint32_t> ids = referenced ? constraint->reference.columns : constraint->columns();
    for (const NamedColumn& column : constraint->reads) ids.push_back(column.storage_id);
    for (const uint32_t id : ids) {
      view.add_row(database_name, used.name.schema, used.name.name, stored_column_name(used, id),
                   database_name, table->name.schema, constraint->name);
    }
  }
}

void referential_constraint_rows(ViewContext& view) {
  for (const auto& [table, constraint] : constraints_of(view)) {
    const Reference& reference = constraint->reference;
    const auto referenced = table_with_oid(view.catalog, reference.table);
    if (!referenced) continue;
    const ConstraintPointer key = referenced_key(view.catalog, reference);
    const bool is_named = key && !key->is_index;
    view.add_row(
        database_name, table->name.schema, constraint->name, null_unless(is_named, database_name),
        null_unless(is_named, referenced->name.schema), null_unless(is_named, key ? key->name : ""),
        reference.matches_full ? "FULL" : "NONE",
        action_names[std::to_underlying(reference.on_update)],
        action_names[std::to_underlying(reference.on_delete)]);
  }
}

}  // namespace hotshard
