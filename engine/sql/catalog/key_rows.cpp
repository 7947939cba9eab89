// The base relations that tell of constraints and indexes.
#include <algorithm>
#include <set>
#include <utility>

#include "base/hash.h"
#include "base/quoting.h"
#include "base/text.h"
#include "sql/catalog/base_rows.h"
#include "sql/catalog/definitions.h"
#include "sql/catalog/deparse.h"

namespace hotshard::sql {
namespace {

constexpr std::pair<std::string_view, uint32_t> access_methods[] = {
    {"heap", 2}, {"hash", 405}, {"gist", 783}, {"gin", 2742}, {"brin", 3580}, {"spgist", 4000}};
constexpr uint32_t btree_oid = 403;

struct OperatorClass {
  uint32_t oid = 0;
  std::string name;
  uint32_t type = 0;
  bool is_default = false;
};

/// No index is built, so any name will do for a class. Its oid is a hash, above those of objects.
OperatorClass operator_class(Inventory& inventory, Column column, std::string_view method,
                             std::string_view name) {
  column.domain = 0;
  const TypeId id = column.type.id;
  if (id == TypeId::varchar) column.type = {TypeId::text};
  if (is_container(id) || id == TypeId::enumeration) column.type = {id};
  const DescribedType& type =
      inventory.type_of(Column{.type = column.type, .opaque_type = column.opaque_type});
  const std::string usual = (id == TypeId::array         ? "array"
                             : id == TypeId::enumeration ? "enum"
                                                         : type.name.name) +
                            "_ops";
  OperatorClass found{.name = name.empty() ? usual : std::string(name),
                      .type = id == TypeId::array ? facts_of(id).oid : type.oid};
  found.is_default = found.name == usual;
  const std::string key = concat(method, ' ', found.name, ' ', found.type);
  constexpr uint32_t first_oid = 1U << 30U;
  found.oid = first_oid + (hash_bytes(Bytes(key)) >> 35U);
  return found;
}

/// Null for a constraint that refers to none.
ConstraintPointer referenced_key(Inventory& inventory, const Reference& reference) {
  const DescribedRelation* other = inventory.relation(reference.table);
  if (other == nullptr) return nullptr;
  for (const ConstraintPointer& key : other->table->constraints) {
    if (reference.key != 0 ? key->number == reference.key
                           : key->is_key() && key->is_plain() &&
                                 std::ranges::is_permutation(key->columns(), reference.columns))
      return key;
  }
  return nullptr;
}

/// The oid of the constraint, or of the index, that a partition has this key or foreign key from.
uint32_t inherited_from(Inventory& inventory, const Table& table, const TableConstraint& own,
                        NoteKind kind) {
  if (!own.is_inherited || !table.bound || own.kind == ConstraintKind::check) return 0;
  const Table& parent = *inventory.relation(table.parents[0])->table;
  const auto is_same = [&](const KeyPart& a, const KeyPart& b) {
    return a.sql == b.sql && (!a.sql.empty() || stored_column_name(table, a.storage_id) ==
                                                    stored_column_name(parent, b.storage_id));
  };
  for (const ConstraintPointer& each : parent.constraints) {
    if (each->kind == own.kind && each->is_index == own.is_index &&
        each->condition == own.condition && each->reference.table == own.reference.table &&
        std::ranges::equal(own.parts, each->parts, is_same))
      return inventory.note(parent.oid, {kind, each->number}).oid;
  }
  return 0;
}

void add_table_constraint(BaseRows& rows, const Table& table, const TableConstraint& constraint) {
  Inventory& inventory = rows.inventory;
  const Reference& reference = constraint.reference;
  const bool refers = constraint.kind == ConstraintKind::foreign_key;
  const bool is_check = constraint.kind == ConstraintKind::check && !constraint.is_exclusion();
  const ConstraintPointer key = referenced_key(inventory, reference);
  const uint32_t index = inventory
                             .note(key ? reference.table : table.oid,
                                   {NoteKind::index, key ? key->number : constraint.number})
                             .oid;
  std::vector<uint32_t> columns = constraint.columns();
  for (const NamedColumn& read : constraint.reads) columns.push_back(read.storage_id);
  const auto action = [&](KeyAction taken) {
    return refers ? "arcnd"[std::to_underlying(taken)] : ' ';
  };
  const uint32_t parent = inherited_from(inventory, table, constraint, NoteKind::constraint);
  rows.add({inventory.note(table.oid, {NoteKind::constraint, constraint.number}).oid,
            constraint.name,
            inventory.schema_oid(table.name.schema),
            constraint.is_exclusion() ? 'x' : "pucf"[std::to_underlying(constraint.kind)],
            constraint.is_deferrable,
            constraint.is_initially_deferred,
            constraint.is_valid,
            table.oid,
            0,
            index,
            parent,
            reference.table,
            action(reference.on_update),
            action(reference.on_delete),
            !refers                  ? ' '
            : reference.matches_full ? 'f'
                                     : 's',
            !constraint.is_inherited,
            is_check ? !constraint.is_inheritable : parent == 0 && !(refers && table.partitioning),
            unless_empty(attnums_text(columns)),
            unless_empty(attnums_text(reference.columns)),
            unless_empty(attnums_text(reference.reset_on_delete)),
            unless_empty(is_check ? node_tree(check_definition(inventory, table, constraint)) : ""),
            table.name.schema,
            unless_empty(constraint.is_exclusion()
                             ? ""
                             : node_tree(constraint_definition(inventory, table, constraint))),
            constraint.is_enforced});
}

/// With no check, its NOT NULL.
void add_domain_constraint(BaseRows& rows, const Domain& domain, const DomainCheck* check) {
  Inventory& inventory = rows.inventory;
  const bool is_check = check != nullptr;
  const std::string test = is_check ? check_definition(inventory, domain, *check) : "";
  const std::string name = is_check                       ? check->name
                           : domain.not_null_name.empty() ? domain.name.name + "_not_null"
                                                          : domain.not_null_name;
  rows.add({inventory.note(domain.oid, {NoteKind::constraint, 0, is_check ? name : ""}).oid,
            name,
            inventory.schema_oid(domain.name.schema),
            is_check ? 'c' : 'n',
            false,
            false,
            true,
            0,
            domain.oid,
            0,
            0,
            0,
            ' ',
            ' ',
            ' ',
            true,
            false,
            {},
            {},
            {},
            unless_empty(is_check ? node_tree(test) : ""),
            domain.name.schema,
            node_tree(is_check ? concat("CHECK (", test, ')') : "NOT NULL"),
            true});
}

}  // namespace

uint32_t access_method_oid(std::string_view name) {
  for (const auto& [known, oid] : access_methods) {
    if (name == known) return oid;
  }
  return btree_oid;
}

uint32_t operator_class_oid(Inventory& inventory, const Column& column, std::string_view method,
                            std::string_view name) {
  return operator_class(inventory, column, method, name).oid;
}

uint32_t parent_index(Inventory& inventory, const DescribedRelation& index) {
  return index.key != nullptr ? inherited_from(inventory, *index.table, *index.key, NoteKind::index)
                              : 0;
}

void constraint_rows(BaseRows& rows) {
  for (const DescribedRelation& relation : rows.inventory.relations()) {
    if (!relation.is_table()) continue;
    for (const ConstraintPointer& constraint : relation.table->constraints) {
      if (!constraint->is_index) add_table_constraint(rows, *relation.table, *constraint);
    }
  }
  for (const DescribedType& type : rows.inventory.types()) {
    if (type.domain == nullptr) continue;
    if (type.domain->base.not_null) add_domain_constraint(rows, *type.domain, nullptr);
    for (const DomainCheck& check : type.domain->checks)
      add_domain_constraint(rows, *type.domain, &check);
  }
}

void index_rows(BaseRows& rows) {
  Inventory& inventory = rows.inventory;
  for (const DescribedRelation& relation : inventory.relations()) {
    if (!relation.is_index()) continue;
    const IndexDefinition index = index_definition(inventory, relation);
    std::vector<uint32_t> attnums;
    std::vector<uint32_t> collations;
    std::vector<uint32_t> classes;
    std::vector<uint32_t> options;
    std::vector<std::string> expressions;
    for (const IndexColumn& part : index.columns) {
      attnums.push_back(part.attnum);
      if (attnums.size() > index.key_count) continue;
      collations.push_back(inventory.collation_of(part.column));
      classes.push_back(
          operator_class_oid(inventory, part.column, index.method, part.operator_class));
      options.push_back(part.options);
      if (part.attnum != 0) continue;
      const bool is_bracketed = part.text.starts_with('(');
      expressions.push_back(is_bracketed ? part.text.substr(1, part.text.size() - 2) : part.text);
    }
    const TableConstraint* key = relation.key;
    const bool is_unique = key != nullptr;
    rows.add({relation.oid, relation.table->oid, attnums.size(), index.key_count, is_unique,
              is_unique && key->nulls_match, is_unique && key->kind == ConstraintKind::primary_key,
              !is_unique || !key->is_deferrable, vector_text(attnums), vector_text(collations),
              vector_text(classes), vector_text(options),
              unless_empty(expressions.empty() ? "" : node_tree(join(expressions, ", "))),
              unless_empty(index.predicate.empty() ? "" : node_tree(index.predicate)),
              unless_empty(index.text.empty() ? "" : node_tree(index.text))});
  }
}

void operator_class_rows(BaseRows& rows) {
  std::set<uint32_t> listed;
  for (const DescribedRelation& relation : rows.inventory.relations()) {
    if (!relation.is_index()) continue;
    const IndexDefinition index = index_definition(rows.inventory, relation);
    for (const IndexColumn& part : index.columns) {
      const OperatorClass used =
          operator_class(rows.inventory, part.column, index.method, part.operator_class);
      if (listed.insert(used.oid).second)
        rows.add(
            {used.oid, access_method_oid(index.method), used.name, used.type, used.is_default});
    }
  }
}

}  // namespace hotshard::sql
