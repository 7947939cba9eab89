#include "sql/statement/renames.h"

#include "catalog/notes.h"
#include "sql/constraint/alter.h"
#include "sql/objects/definitions.h"
#include "sql/objects/dependents.h"
#include "sql/objects/identities.h"
#include "sql/partition/family_alteration.h"
#include "sql/partition/hierarchy.h"
#include "sql/statement/alter_table.h"
#include "sql/statement/declared_types.h"
#include "sql/statement/schema_objects.h"
#include "sql/statement/table_definition.h"

namespace hotshard::sql {
namespace {

template <class Relation>
void move_entry(std::map<QualifiedName, std::shared_ptr<const Relation>>& entries,
                const QualifiedName& from, const QualifiedName& to) {
  const auto entry = entries.find(from);
  if (entry == entries.end()) return;
  auto moved = std::make_shared<Relation>(*entry->second);
  moved->name = to;
  entries.erase(entry);
  entries[to] = std::move(moved);
}

void move_relation(Definer& definer, const QualifiedName& from, const QualifiedName& to) {
  if (!definer.claim(to, false, -1)) return;
  if (const auto table = definer.catalog.tables.find(from); table != definer.catalog.tables.end())
    move_owned_sequences(definer, table->second->oid, to.schema);
  move_entry(definer.catalog.tables, from, to);
  move_entry(definer.catalog.views, from, to);
}

void rename_column(Definer& definer, const QualifiedName& name, const RenameStmt& syntax) {
  const auto view = definer.catalog.views.find(name);
  const bool is_view = view != definer.catalog.views.end();
  Table table = is_view ? Table{.name = name} : *definer.catalog.tables.at(name);
  for (size_t i = 0; is_view && i < view->second->column_names.size(); ++i) {
    table.columns.push_back({.name = view->second->column_names[i]});
  }
  const uint32_t index = column_index(table, syntax.subname);
  if (find_column(table, syntax.newname)) {
    fail("42701", concat("column ", quoted(syntax.newname), " of relation ", quoted(name.name),
                         " already exists"));
  }
  if (is_view) {
    auto renamed = std::make_shared<View>(*view->second);
    renamed->column_names[index] = syntax.newname;
    view->second = std::move(renamed);
    return;
  }
  refuse_if_row_is_stored(definer.catalog, table);
  table.columns[index].name = syntax.newname;
  check_generated_columns(definer, table);
  definer.store(std::move(table));
}

void rename_schema(Definer& definer, const std::string& from, const std::string& to) {
  Catalog& catalog = definer.catalog;
  definer.search_path().require_schema(from, -1);
  if (is_system_schema(to) || to.starts_with("pg_") || !catalog.schemas.insert(to).second) {
    fail("42P06", concat("schema ", quoted(to), " already exists or is reserved"));
  }
  catalog.schemas.erase(from);
  Note& note = edit_note(catalog, 0, {NoteKind::schema, 0, from});
  note.key.name = to;
  if (note.oid == 0 && from == "public") note.oid = public_schema_oid;
  for (const QualifiedName& name : relations_in(catalog, from))
    move_relation(definer, name, {to, name.name});
  for (const QualifiedName& name : types_in(catalog, from))
    move_type(definer, name, {to, name.name});
  move_objects(definer, from, to);
}

}  // namespace

void rename_object(Definer& definer, const RenameStmt& syntax) {
  const ObjectType type = syntax.renameType;
  if (type == OBJECT_SCHEMA) return rename_schema(definer, syntax.subname, syntax.newname);
  if (type == OBJECT_TABCONSTRAINT || type == OBJECT_INDEX)
    return rename_constraint(definer, syntax);
  if (type != OBJECT_TABLE && type != OBJECT_VIEW && type != OBJECT_MATVIEW &&
      type != OBJECT_COLUMN) {
    unsupported("renaming anything but a table, a view, a column or a schema");
  }
  const std::optional<QualifiedName> name =
      find_relation(definer, *syntax.relation, syntax.missing_ok);
  if (!name) return;
  if (type == OBJECT_COLUMN && definer.catalog.tables.contains(*name)) {
    for (const auto& table : renamed_tables(definer, *name, syntax))
      rename_column(definer, table->name, syntax);
    return;
  }
  if (type == OBJECT_COLUMN) return rename_column(definer, *name, syntax);
  move_relation(definer, *name, {name->schema, syntax.newname});
}

void move_to_schema(Definer& definer, const AlterObjectSchemaStmt& syntax) {
  if (syntax.objectType != OBJECT_TABLE && syntax.objectType != OBJECT_VIEW &&
      syntax.objectType != OBJECT_MATVIEW) {
    unsupported("SET SCHEMA on anything but a table or a view");
  }
  const std::optional<QualifiedName> name =
      find_relation(definer, *syntax.relation, syntax.missing_ok);
  if (!name || name->schema == syntax.newschema) return;
  if (name->schema == definer.context.temporary_schema)
    unsupported("SET SCHEMA on a temporary table");
  definer.search_path().require_schema(syntax.newschema, -1);
  move_relation(definer, *name, {syntax.newschema, name->name});
}

}  // namespace hotshard::sql
