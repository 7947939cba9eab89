#include "catalog/system_views.h"

namespace hotshard {
namespace {

using enum TypeId;

constexpr SystemColumn nodes_columns[] = {{"node", int4},
                                          {"memory_used", int8},
                                          {"memory_limit", int8},
                                          {"active_queries", int4},
                                          {"stored_bytes", int8}};
constexpr SystemColumn shards_columns[] = {
    {"table_name", text}, {"shard", int4},   {"node", int4},
    {"hash_lo", int4},    {"hash_hi", int4}, {"row_count", int8},
    {"bytes", int8},      {"chunks", int4},  {"schema_name", text}};
constexpr SystemColumn replicas_columns[] = {{"shard", int4},        {"node", int4},
                                             {"role", text},         {"term", int8},
                                             {"commit_index", int8}, {"bytes", int8}};
constexpr SystemColumn table_skew_columns[] = {
    {"table_name", text},   {"distribution", text}, {"skew", float8}, {"hot_node", int4},
    {"null_share", float8}, {"row_count", int8},    {"bytes", int8},  {"schema_name", text}};
constexpr SystemColumn skewed_tables_columns[] = {
    {"table_name", text}, {"hot_node", int4}, {"cause", text}, {"schema_name", text}};
constexpr SystemColumn column_stats_columns[] = {
    {"table_name", text},      {"column_name", text}, {"row_count", int8},   {"null_share", float8},
    {"distinct_values", int8}, {"top_value", text},   {"top_share", float8}, {"schema_name", text}};
constexpr SystemColumn query_log_columns[] = {
    {"query_id", int8},      {"sql", text},          {"state", text},      {"sqlstate", text},
    {"duration_ms", float8}, {"memory_bytes", int8}, {"spill_bytes", int8}};
constexpr SystemColumn operator_stats_columns[] = {
    {"query_id", int8},    {"operator_id", int4}, {"kind", text},      {"node", int4},
    {"rows_in", int8},     {"rows_out", int8},    {"time_ms", float8}, {"memory_bytes", int8},
    {"spill_bytes", int8}, {"batches", int4},     {"fragments", int4}};
constexpr SystemColumn advise_keys_columns[] = {
    {"rank", int4},       {"distribution", text},  {"key", text},
    {"skew", float8},     {"hot_node", int4},      {"null_share", float8},
    {"rows_moved", int8}, {"is_current", boolean}, {"sql", text}};
constexpr TypeId advise_keys_parameters[] = {text, int4, text};
constexpr SystemColumn export_ddl_columns[] = {{"ddl", text}};
constexpr TypeId export_ddl_parameters[] = {text};
constexpr SystemColumn stv_blocklist_columns[] = {
    {"slice", int4},      {"col", int4},      {"tbl", int4},      {"blocknum", int4},
    {"num_values", int4}, {"minvalue", int8}, {"maxvalue", int8}, {"bytes", int4}};
constexpr SystemColumn stv_slices_columns[] = {
    {"node", int4}, {"slice", int4}, {"localslice", int4}, {"type", text}};
constexpr SystemColumn stv_tbl_perm_columns[] = {{"slice", int4}, {"id", int4},   {"name", text},
                                                 {"rows", int8},  {"temp", int4}, {"db_id", int4}};
constexpr SystemColumn svv_table_info_columns[] = {{"database", text},
                                                   {"schema", text},
                                                   {"table_id", int4},
                                                   {"table", text},
                                                   {"encoded", text},
                                                   {"diststyle", text},
                                                   {"sortkey1", text},
                                                   {"max_varchar", int4},
                                                   {"sortkey1_enc", text},
                                                   {"sortkey_num", int4},
                                                   {"size", int8},
                                                   {"pct_used", numeric},
                                                   {"empty", int8},
                                                   {"unsorted", numeric},
                                                   {"stats_off", numeric},
                                                   {"tbl_rows", numeric},
                                                   {"skew_sortkey1", numeric},
                                                   {"skew_rows", numeric},
                                                   {"estimated_visible_rows", numeric},
                                                   {"risk_event", text},
                                                   {"vacuum_sort_benefit", numeric},
                                                   {"create_time", timestamp}};
constexpr SystemColumn skew_coefficients_columns[] = {
    {"skcoid", int4}, {"skcnamespace", text}, {"skcrelname", text}, {"skccoeff", numeric}};
constexpr SystemColumn idle_fractions_columns[] = {
    {"sifoid", int4}, {"sifnamespace", text}, {"sifrelname", text}, {"siffraction", numeric}};

constexpr SystemView views[] = {
    {SystemViewId::nodes, "sys", "nodes", nodes_columns},
    {SystemViewId::shards, "sys", "shards", shards_columns},
    {SystemViewId::replicas, "sys", "replicas", replicas_columns},
    {SystemViewId::table_skew, "sys", "table_skew", table_skew_columns},
    {SystemViewId::skewed_tables, "sys", "skewed_tables", skewed_tables_columns},
    {SystemViewId::column_stats, "sys", "column_stats", column_stats_columns},
    {SystemViewId::query_log, "sys", "query_log", query_log_columns},
    {SystemViewId::operator_stats, "sys", "operator_stats", operator_stats_columns},
    {SystemViewId::advise_keys, "sys", "advise_keys", advise_keys_columns, advise_keys_parameters},
    {SystemViewId::export_ddl, "sys", "export_ddl", export_ddl_columns, export_ddl_parameters},
    {SystemViewId::stv_blocklist, "pg_catalog", "stv_blocklist", stv_blocklist_columns},
    {SystemViewId::stv_slices, "pg_catalog", "stv_slices", stv_slices_columns},
    {SystemViewId::stv_tbl_perm, "pg_catalog", "stv_tbl_perm", stv_tbl_perm_columns},
    {SystemViewId::svv_table_info, "pg_catalog", "svv_table_info", svv_table_info_columns},
    {SystemViewId::gp_skew_coefficients, "gp_toolkit", "gp_skew_coefficients",
     skew_coefficients_columns},
    {SystemViewId::gp_skew_idle_fractions, "gp_toolkit", "gp_skew_idle_fractions",
     idle_fractions_columns},
};

}  // namespace

std::span<const SystemView> system_views() { return views; }

const SystemView* find_system_view(std::string_view schema, std::string_view name) {
  for (const SystemView& view : system_views()) {
    const bool needs_no_schema = view.schema == "pg_catalog" || !view.parameters.empty();
    if (view.name == name && (schema.empty() ? needs_no_schema : view.schema == schema))
      return &view;
  }
  return nullptr;
}

}  // namespace hotshard
