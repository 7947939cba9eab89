#include "catalog/system_views.h"

#include <algorithm>

#include "catalog/view_rows.h"

namespace hotshard {
namespace {

void node_rows(ViewContext& view) {
  uint32_t number = 0;
  for (const NodeState& node : view.live.nodes) {
    view.add_row(number++, node.memory_used, node.memory_limit, node.active_queries,
                 node.stored_bytes);
  }
}

void query_log_rows(ViewContext& view) {
  for (const LoggedQuery* query : view.live.query_log) {
    view.add_row(query->query_id, query->sql, query->state,
                 null_unless(!query->sqlstate.empty(), query->sqlstate), query->duration_ms,
                 query->memory_bytes, query->spill_bytes);
  }
}

void operator_rows(ViewContext& view) {
  for (const LoggedQuery* query : view.live.query_log) {
    for (const LoggedOperator& op : query->operators) {
      view.add_row(query->query_id, op.operator_id, op.kind, op.node, op.rows_in, op.rows_out,
                   op.time_ms, op.memory_bytes, op.spill_bytes, op.batches, op.fragments);
    }
  }
}

void ddl_rows(ViewContext& view) {
  const auto* warehouse =
      view.arguments.empty() ? nullptr : std::get_if<std::string>(view.arguments.data());
  if (warehouse == nullptr) fail("22004", "export_ddl needs the name of a warehouse");
  for (const std::string& statement : view.live.export_ddl(*warehouse)) view.add_row(statement);
}

struct ViewDefinition {
  std::string_view schema;
  std::string_view name;
  /// Each is a name and a letter for its type: text, integer, bigint (l), double or boolean.
  std::string_view columns;
  void (*rows)(ViewContext&);
  Survey (*survey)(const ViewContext&) = nullptr;
  std::string_view parameters{};
};

constexpr ViewDefinition definitions[] = {
    {"sys", "nodes", "node:i memory_used:l memory_limit:l active_queries:i stored_bytes:l",
     node_rows},
    {"sys", "shards",
     "table_name:t shard:i node:i hash_lo:i hash_hi:i row_count:l bytes:l chunks:i schema_name:t",
     shard_rows},
    {"sys", "table_skew",
     "table_name:t distribution:t skew:d hot_node:i null_share:d row_count:l bytes:l schema_name:t",
     table_skew_rows, table_skew_survey},
    {"sys", "column_stats",
     "table_name:t column_name:t row_count:l null_share:d distinct_values:l top_value:t "
     "top_share:d schema_name:t",
     statistics_rows},
    {"sys", "query_log",
     "query_id:l sql:t state:t sqlstate:t duration_ms:d memory_bytes:l spill_bytes:l",
     query_log_rows},
    {"sys", "operator_stats",
     "query_id:l operator_id:i kind:t node:i rows_in:l rows_out:l time_ms:d memory_bytes:l "
     "spill_bytes:l batches:i fragments:i",
     operator_rows},
    {"sys", "advise_keys",
     "rank:i distribution:t key:t skew:d hot_node:i null_share:d rows_moved:l is_current:b sql:t",
     key_advice_rows, key_survey, "tit"},
    {"sys", "export_ddl", "ddl:t", ddl_rows, nullptr, "t"},
    {"information_schema", "tables", "table_catalog:t table_schema:t table_name:t table_type:t",
     information_table_rows},
    {"information_schema", "columns",
     "table_catalog:t table_schema:t table_name:t column_name:t ordinal_position:i "
     "column_default:t is_nullable:t data_type:t character_maximum_length:i numeric_precision:i "
     "numeric_scale:i",
     information_column_rows},
    {"pg_catalog", "pg_class", "oid:i relname:t relnamespace:i relkind:t relnatts:i reltuples:d",
     pg_class_rows},
    {"pg_catalog", "pg_namespace", "oid:i nspname:t", pg_namespace_rows},
    {"pg_catalog", "stv_blocklist",
     "slice:i col:i tbl:i blocknum:i num_values:i minvalue:l maxvalue:l bytes:i", blocklist_rows,
     blocklist_survey},
    {"pg_catalog", "stv_slices", "node:i slice:i localslice:i type:t", slice_rows},
    {"pg_catalog", "stv_tbl_perm", "slice:i id:i name:t rows:l temp:i db_id:i", table_slice_rows},
};

TypeId type_for(char letter) {
  constexpr TypeId types[] = {TypeId::text, TypeId::int4, TypeId::int8, TypeId::float8,
                              TypeId::boolean};
  return types[std::string_view("tildb").find(letter)];
}

std::vector<SystemView> describe_views() {
  std::vector<SystemView> views;
  for (const ViewDefinition& definition : definitions) {
    SystemView view{definition.schema, definition.name, {}};
    for (std::string_view rest = definition.columns; !rest.empty();) {
      const size_t colon = rest.find(':');
      view.columns.push_back({rest.substr(0, colon), {type_for(rest[colon + 1])}});
      rest.remove_prefix(std::min(colon + 3, rest.size()));
    }
    for (const char letter : definition.parameters) view.parameters.push_back(type_for(letter));
    views.push_back(std::move(view));
  }
  return views;
}

const ViewDefinition& definition_of(std::string_view name) {
  const auto* found = std::find_if(std::begin(definitions), std::end(definitions),
                                   [&](const auto& view) { return view.name == name; });
  ensure(found != std::end(definitions), "a known system view");
  return *found;
}

}  // namespace

std::span<const SystemView> system_views() {
  static const std::vector<SystemView> views = describe_views();
  return views;
}

const SystemView* find_system_view(std::string_view schema, std::string_view name) {
  for (const SystemView& view : system_views()) {
    const bool needs_no_schema = view.schema == "pg_catalog" || !view.parameters.empty();
    if (view.name == name && (schema.empty() ? needs_no_schema : view.schema == schema))
      return &view;
  }
  return nullptr;
}

std::optional<Survey> view_survey(const ViewCall& call, const Catalog& catalog,
                                  const LiveState& live) {
  const ViewDefinition& definition = definition_of(call.name);
  if (definition.survey == nullptr) return std::nullopt;
  return definition.survey({call.arguments, catalog, live});
}

std::vector<Value> view_rows(const ViewCall& call, const Catalog& catalog, const LiveState& live) {
  ViewContext view{call.arguments, catalog, live};
  definition_of(call.name).rows(view);
  return std::move(view.cells);
}

}  // namespace hotshard
