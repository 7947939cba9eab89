#include "sql/catalog/dimensions.h"

#include "catalog/notes.h"

namespace hotshard::sql {
namespace {

void note_column(Definer& definer, const RangeVar& relation, const char* name, const Node* node) {
  if (tag_of(node) != T_ColumnDef || as<ColumnDef>(node).typeName == nullptr) return;
  const auto& syntax = as<ColumnDef>(node);
  const auto found = definer.search_path().find(written_name(definer.context, relation));
  if (!found || !definer.catalog.tables.contains(*found)) return;
  const std::shared_ptr<const Table>& table = definer.catalog.tables.at(*found);
  const auto before = definer.context.catalog.tables.find(*found);
  const std::optional<uint32_t> index =
      find_column(*table, name != nullptr ? name : syntax.colname);
  // IF NOT EXISTS may have left it as it was.
  if (!index || (before != definer.context.catalog.tables.end() && before->second == table)) return;
  const size_t count = length(syntax.typeName->arrayBounds);
  const NoteKey key{NoteKind::column, table->columns[*index].storage_id};
  if (count > 1 || !find_note(definer.catalog, table->oid, key).sql.empty())
    edit_note(definer.catalog, table->oid, key).sql = count > 1 ? concat(count) : "";
}

}  // namespace

void note_dimensions(Definer& definer, const Node* statement) {
  if (tag_of(statement) == T_CreateStmt) {
    const auto& syntax = as<CreateStmt>(statement);
    for (const Node* element : Items(syntax.tableElts))
      note_column(definer, *syntax.relation, nullptr, element);
  } else if (tag_of(statement) == T_AlterTableStmt) {
    const auto& syntax = as<AlterTableStmt>(statement);
    for (const AlterTableCmd* action : Items<AlterTableCmd>(syntax.cmds))
      note_column(definer, *syntax.relation, action->name, action->def);
  }
}

int32_t declared_dimensions(const Catalog& catalog, uint32_t table, const Column& column) {
  const std::string& count = find_note(catalog, table, {NoteKind::column, column.storage_id}).sql;
  return count.empty()
             ? 1
             : static_cast<int32_t>(std::get<int64_t>(parse_value(count, {TypeId::int4})));
}

}  // namespace hotshard::sql
