// System views and table functions: their columns for the binder, and their rows for the leader.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "storage/survey.h"
#include "types/value.h"

namespace hotshard {

struct SystemColumn {
  std::string_view name;
  Type type;
};

struct SystemView {
  std::string_view schema;  ///< sys, information_schema or pg_catalog
  std::string_view name;    ///< unique over all schemas; it goes into Values::view
  std::vector<SystemColumn> columns;
  /// Only a table function has any. All but the first are optional.
  std::vector<TypeId> parameters{};
};

std::span<const SystemView> system_views();
/// An empty schema finds what needs none: all of pg_catalog, and the table functions.
const SystemView* find_system_view(std::string_view schema, std::string_view name);

struct NodeState {
  uint64_t memory_used = 0;
  uint64_t memory_limit = 0;
  uint32_t active_queries = 0;
  uint64_t stored_bytes = 0;  ///< Store::memory().used_bytes()
};

struct LoggedOperator {
  uint32_t operator_id = 0;
  std::string kind;
  int32_t node = 0;
  uint64_t rows_in = 0;
  uint64_t rows_out = 0;
  double time_ms = 0;
  uint64_t memory_bytes = 0;
  uint64_t spill_bytes = 0;
  uint32_t batches = 0;
  uint32_t fragments = 0;
};

struct LoggedQuery {
  uint64_t query_id = 0;
  std::string sql;
  std::string state;     ///< running, done, failed, cancelled or timed_out
  std::string sqlstate;  ///< empty unless it failed
  double duration_ms = 0;
  uint64_t memory_bytes = 0;
  uint64_t spill_bytes = 0;
  std::vector<LoggedOperator> operators{};
  std::vector<uint32_t> read_tables{};  ///< oids; none for a statement that writes
};

/// What only the leader knows.
struct LiveState {
  std::vector<NodeState> nodes{};               ///< needed by sys.nodes only
  std::vector<const LoggedQuery*> query_log{};  ///< the oldest first
  std::span<const SurveyAnswer> answers{};      ///< to view_survey, by node
  std::string_view temporary_schema{};          ///< the session's; others' are hidden
  std::span<const std::string> search_path{};
  /// One statement per element.
  std::function<std::vector<std::string>(std::string_view warehouse)> export_ddl{};
  /// Plans each statement of the script against that catalog, and adds up the estimated rows that
  /// redistribute and broadcast motions deliver. Fails as binding does. A logged query has its
  /// parameters again, and a `query_id` of 0 is none.
  std::function<double(const Catalog& catalog, std::string_view script, uint64_t query_id)>
      rows_moved{};
};

struct ViewCall {
  std::string_view name;
  std::span<const Value> arguments;
};

/// What the nodes must be asked before view_rows, if anything.
std::optional<Survey> view_survey(const ViewCall& call, const Catalog& catalog,
                                  const LiveState& live);

/// Row by row, with one value for each of the view's columns.
std::vector<Value> view_rows(const ViewCall& call, const Catalog& catalog, const LiveState& live);

}  // namespace hotshard
