// The base relations that may tell of an object of any kind: its comment, and what it depends on.
#include <algorithm>
#include <set>

#include "sql/catalog/base_rows.h"
#include "types/definition.h"

namespace hotshard::sql {
namespace {

/// The comments among the notes of one owner. `oid` is what pg_class, pg_type or pg_proc has.
void add_comments(BaseRows& rows, uint32_t owner, uint32_t oid, uint32_t catalog) {
  const auto& by_owner = rows.inventory.catalog.notes->by_owner;
  const auto found = by_owner.find(owner);
  if (found == by_owner.end()) return;
  for (const Note& note : found->second->notes) {
    if (note.comment.empty()) continue;
    switch (note.key.kind) {
      case NoteKind::whole: rows.add({owner, catalog, 0, note.comment}); break;
      case NoteKind::column:
        rows.add({oid, pg_class_oid, note.key.number + 1, note.comment});
        break;
      case NoteKind::schema: rows.add({note.oid, pg_namespace_oid, 0, note.comment}); break;
      case NoteKind::index: rows.add({note.oid, pg_class_oid, 0, note.comment}); break;
      default: rows.add({note.oid, pg_constraint_oid, 0, note.comment});
    }
  }
}

class Dependencies {
 public:
  explicit Dependencies(BaseRows& rows) : rows_(rows), inventory_(rows.inventory) {}

  void of_relation(const DescribedRelation& relation) {
    const uint32_t oid = relation.oid;
    if (relation.is_index()) {
      if (relation.key == nullptr || relation.key->is_index)
        return add(pg_class_oid, oid, pg_class_oid, relation.owner, 'a');
      return add(pg_class_oid, oid, pg_constraint_oid,
                 part(relation.owner, {NoteKind::constraint, relation.key->number}), 'i');
    }
    if (relation.kind == 'c') {
      add(pg_class_oid, oid, pg_type_oid, relation.owner, 'i');
    } else {
      add(pg_class_oid, oid, pg_namespace_oid, inventory_.schema_oid(relation.name.schema));
    }
    for (const Column& column : Inventory::columns_of(relation))
      on_type(pg_class_oid, oid, inventory_.type_of(column));
    if (relation.table != nullptr) of_table(*relation.table);
    if (relation.view != nullptr) {
      const uint32_t rule = part(oid, {NoteKind::rule});
      add(pg_rewrite_oid, rule, pg_class_oid, oid, 'i');
      on_sources(pg_rewrite_oid, rule, relation.view->sources);
    }
    const Sequence* sequence = relation.sequence;
    const DescribedRelation* owner =
        sequence != nullptr ? inventory_.relation(sequence->owner_table) : nullptr;
    if (owner == nullptr) return;
    const bool is_identity =
        std::ranges::contains(owner->table->columns, oid, &Column::identity_sequence);
    add(pg_class_oid, oid, pg_class_oid, owner->oid, is_identity ? 'i' : 'a',
        sequence->owner_column + 1);
  }

  void of_type(const DescribedType& type) {
    if (type.name.schema == "pg_catalog") return;
    if (type.element != 0) return add(pg_type_oid, type.oid, pg_type_oid, type.element, 'i');
    if (type.relation != 0 && type.declared.definition == 0)
      return add(pg_type_oid, type.oid, pg_class_oid, type.relation, 'i');
    add(pg_type_oid, type.oid, pg_namespace_oid, inventory_.schema_oid(type.name.schema));
    if (type.domain != nullptr)
      on_type(pg_type_oid, type.oid, inventory_.type_of(type.domain->base));
  }

  void of_function(const DescribedFunction& described) {
    const SqlFunction& function = *described.function;
    add(pg_proc_oid, function.oid, pg_namespace_oid, inventory_.schema_oid(described.name.schema));
    for (const auto* slots : {&function.parameters, &function.results}) {
      for (const FunctionSlot& slot : *slots)
        on_type(pg_proc_oid, function.oid, inventory_.type_of(slot));
    }
    on_sources(pg_proc_oid, function.oid, function.sources);
  }

 private:
  void add(uint32_t catalog, uint32_t oid, uint32_t other_catalog, uint32_t other, char kind = 'n',
           uint32_t attnum = 0) {
    if (listed_.insert({oid, other, attnum}).second)
      rows_.add({catalog, oid, other_catalog, other, attnum, kind});
  }

  [[nodiscard]] uint32_t part(uint32_t owner, const NoteKey& key) const {
    return inventory_.note(owner, key).oid;
  }

  void on_type(uint32_t catalog, uint32_t oid, const DescribedType& type) {
    if (type.name.schema != "pg_catalog") add(catalog, oid, pg_type_oid, type.oid);
  }

  void on_sources(uint32_t catalog, uint32_t oid, const std::vector<ViewSource>& sources) {
    for (const ViewSource& source : sources) {
      add(catalog, oid,
          inventory_.relation(source.oid) != nullptr                    ? pg_class_oid
          : with_oid(inventory_.catalog.domains, source.oid) != nullptr ? pg_type_oid
                                                                        : pg_proc_oid,
          source.oid);
    }
  }

  void of_table(const Table& table) {
    for (const uint32_t parent : table.parents)
      add(pg_class_oid, table.oid, pg_class_oid, parent, table.bound ? 'a' : 'n');
    for (const Column& column : table.columns) {
      if (!has_default(column)) continue;
      const uint32_t oid = part(table.oid, {NoteKind::column, column.storage_id});
      add(pg_attrdef_oid, oid, pg_class_oid, table.oid, column.generated ? 'i' : 'a',
          column.storage_id + 1);
      on_sources(pg_attrdef_oid, oid, column.default_sources);
    }
    for (const ConstraintPointer& constraint : table.constraints) {
      if (constraint->is_index) continue;
      const uint32_t oid = part(table.oid, {NoteKind::constraint, constraint->number});
      for (const uint32_t id : constraint->columns())
        add(pg_constraint_oid, oid, pg_class_oid, table.oid, 'a', id + 1);
      for (const NamedColumn& read : constraint->reads)
        add(pg_constraint_oid, oid, pg_class_oid, table.oid, 'a', read.storage_id + 1);
      const Reference& reference = constraint->reference;
      for (const uint32_t id : reference.columns)
        add(pg_constraint_oid, oid, pg_class_oid, reference.table, 'n', id + 1);
      if (reference.key != 0)
        add(pg_constraint_oid, oid, pg_class_oid,
            part(reference.table, {NoteKind::index, reference.key}));
      on_sources(pg_constraint_oid, oid, constraint->sources);
    }
  }

  BaseRows& rows_;
  Inventory& inventory_;
  std::set<std::array<uint32_t, 3>> listed_;
};

}  // namespace

void description_rows(BaseRows& rows) {
  Inventory& inventory = rows.inventory;
  // pg_dump takes the lack of PostgreSQL's own comment for a change.
  if (inventory.catalog.schemas.contains("public") &&
      inventory.schema_oid("public") == public_schema_oid &&
      inventory.note(0, {NoteKind::schema, 0, "public"}).comment.empty())
    rows.add({public_schema_oid, pg_namespace_oid, 0, "standard public schema"});
  if (!inventory.catalog.notes) return;
  add_comments(rows, 0, 0, 0);
  for (const DescribedRelation& relation : inventory.relations()) {
    if (relation.owner == relation.oid)
      add_comments(rows, relation.oid, relation.oid, pg_class_oid);
  }
  for (const DescribedType& type : inventory.types())
    add_comments(rows, type.oid, type.relation, pg_type_oid);
  for (const DescribedFunction& function : inventory.functions())
    add_comments(rows, function.oid, function.oid, pg_proc_oid);
}

void dependency_rows(BaseRows& rows) {
  Dependencies dependencies(rows);
  for (const DescribedRelation& relation : rows.inventory.relations())
    dependencies.of_relation(relation);
  for (const DescribedType& type : rows.inventory.types()) dependencies.of_type(type);
  for (const DescribedFunction& function : rows.inventory.functions())
    dependencies.of_function(function);
}

}  // namespace hotshard::sql
