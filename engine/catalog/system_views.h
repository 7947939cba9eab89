// The system views and table functions, as the binder sees them. views/ makes their rows.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "types/type.h"

namespace hotshard {

enum class SystemViewId : uint8_t {
  nodes,
  shards,
  replicas,
  table_skew,
  skewed_tables,
  column_stats,
  query_log,
  operator_stats,
  advise_keys,
  export_ddl,
  stv_blocklist,
  stv_slices,
  stv_tbl_perm,
  svv_table_info,
  gp_skew_coefficients,
  gp_skew_idle_fractions,
};

struct SystemColumn {
  std::string_view name;
  TypeId type;
};

struct SystemView {
  SystemViewId id;
  std::string_view schema;  ///< sys, pg_catalog or gp_toolkit
  std::string_view name;    ///< unique over all schemas
  std::span<const SystemColumn> columns;
  /// Only a table function has any. All but the first are optional.
  std::span<const TypeId> parameters{};
};

std::span<const SystemView> system_views();
/// An empty schema finds what needs none: all of pg_catalog, and the table functions.
const SystemView* find_system_view(std::string_view schema, std::string_view name);

}  // namespace hotshard
