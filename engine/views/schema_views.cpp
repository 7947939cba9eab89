// The system views over the schema, as PostgreSQL has them.
#include <algorithm>

#include "catalog/sequence.h"
#include "types/definition.h"
#include "views/view_context.h"

namespace hotshard {
namespace {

constexpr std::string_view database_name = "hotshard";

/// Schemas have no oids of their own, so all but `public` are numbered in order of name.
std::map<std::string, uint32_t> schema_oids(const ViewContext& view) {
  constexpr uint32_t public_oid = 2200;
  std::map<std::string, uint32_t> oids;
  uint32_t next = public_oid;
  for (const std::string& schema : view.catalog.schemas) {
    if (view.can_see(schema)) oids[schema] = schema == "public" ? public_oid : ++next;
  }
  for (const Table* table : view.tables()) oids.emplace(table->name.schema, next + 1);
  for (const auto& [name, definition] : view.catalog.views) {
    if (view.can_see(name.schema)) oids.emplace(name.schema, next + 1);
  }
  for (const auto& [name, sequence] : view.catalog.sequences) {
    if (view.can_see(name.schema)) oids.emplace(name.schema, next + 1);
  }
  return oids;
}

/// In bits, but for a numeric.
std::optional<int32_t> numeric_precision(Type type) {
  if (const int32_t bits = facts_of(type.id).bits; bits > 0) return bits;
  return null_unless(type.id == TypeId::numeric && type.length > 0, type.length);
}

std::string_view data_type(Type type) {
  if (type.id == TypeId::array) return "ARRAY";
  return type.definition != 0 ? "USER-DEFINED" : standard_name(type.id);
}

/// As pg_type would name it.
std::string internal_name(Type type) {
  if (type.id == TypeId::array) return concat('_', internal_name(element_of(type)));
  return type.definition != 0 ? definition_of(type).name : facts_of(type.id).names[0];
}

void add_column(ViewContext& view, const QualifiedName& relation, size_t position,
                const Column& column) {
  const Type type = column.type;
  const std::optional<int32_t> precision = numeric_precision(type);
  view.add_row(database_name, relation.schema, relation.name, column.name, position,
               column.default_sql, column.not_null ? "NO" : "YES", data_type(type),
               null_unless(is_string(type.id) && type.length > 0, type.length), precision,
               null_unless(precision && !is_float(type.id), type.scale), internal_name(type),
               type_name(type));
}

}  // namespace

void information_table_rows(ViewContext& view) {
  for (const Table* table : view.tables()) {
    if (table->materialized) continue;
    const bool temporary = table->name.schema == view.live.temporary_schema;
    view.add_row(database_name, table->name.schema, table->name.name,
                 temporary ? "LOCAL TEMPORARY" : "BASE TABLE");
  }
  for (const auto& [name, definition] : view.catalog.views) {
    if (view.can_see(name.schema)) view.add_row(database_name, name.schema, name.name, "VIEW");
  }
}

void information_column_rows(ViewContext& view) {
  for (const Table* table : view.tables()) {
    for (size_t i = 0; i < table->columns.size(); ++i)
      add_column(view, table->name, i + 1, table->columns[i]);
  }
  for (const auto& [name, definition] : view.catalog.views) {
    if (!view.can_see(name.schema)) continue;
    for (size_t i = 0; i < definition->column_names.size(); ++i) {
      add_column(view, name, i + 1,
                 {.name = definition->column_names[i], .type = definition->column_types[i]});
    }
  }
}

void pg_class_rows(ViewContext& view) {
  const std::map<std::string, uint32_t> oids = schema_oids(view);
  constexpr double never_analysed = -1;
  for (const Table* table : view.tables()) {
    view.add_row(table->oid, table->name.name, oids.at(table->name.schema),
                 table->materialized   ? "m"
                 : table->partitioning ? "p"
                                       : "r",
                 table->columns.size(),
                 table->statistics ? table->statistics->rows : never_analysed);
  }
  for (const auto& [name, definition] : view.catalog.views) {
    if (!view.can_see(name.schema)) continue;
    view.add_row(definition->oid, name.name, oids.at(name.schema), "v",
                 definition->column_names.size(), never_analysed);
  }
  for (const auto& [name, sequence] : view.catalog.sequences) {
    if (view.can_see(name.schema))
      view.add_row(sequence->oid, name.name, oids.at(name.schema), "S", 3, 1.0);
  }
}

void pg_namespace_rows(ViewContext& view) {
  for (const auto& [schema, oid] : schema_oids(view)) view.add_row(oid, schema);
}

}  // namespace hotshard
