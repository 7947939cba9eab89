// All that is known of one run of one statement, and its JSON, as wasm/client/profile.ts defines
// it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json_writer.h"
#include "catalog/catalog.h"
#include "profile/explain.h"
#include "program/report.h"

namespace hotshard {

struct Advice {
  std::string kind;
  std::string message;
  std::string sql;  ///< one script that applies the remedy; empty when there is none
};

/// What is the same for every run of a plan.
struct PlanOutline {
  std::vector<OperatorDescription> operators{};
  std::string expressions_json = R"({"dagNodes":0,"treeNodes":0,"nodes":[]})";
  size_t wasm_bytes = 0;
  std::vector<std::shared_ptr<const Table>> scanned{};
  const Plan* plan = nullptr;  ///< null for COPY FROM
};

/// It points into the physical plan.
PlanOutline outline_plan(const Plan& plan, std::string_view sql);

struct Profile {
  /// Zeros where the query has not started.
  [[nodiscard]] static const OperatorCounters& counters(const WorkerReport& worker, uint32_t id);
  /// The largest node's rows in, over the mean.
  [[nodiscard]] double skew(uint32_t id) const;
  [[nodiscard]] double compile_ms() const;

  uint64_t query_id = 0;
  std::string_view sql;
  std::string_view state = "running";
  std::optional<SqlError> error;
  double start_ms = 0;  ///< by the Host's clock; the other times count from it
  double duration_ms = 0;
  uint64_t timeout_ms = 0;
  uint64_t work_mem_bytes = 0;
  uint64_t node_memory_bytes = 0;
  std::string resource_group;  ///< empty for none
  uint32_t group_percent = 100;
  std::string_view spill_medium;
  double plan_ms = 0;
  double codegen_ms = 0;
  double execute_ms = 0;
  ShardMap shard_map;
  std::shared_ptr<const PlanOutline> outline = std::make_shared<PlanOutline>();
  std::shared_ptr<const Table> written;
  std::vector<WorkerReport> nodes;
  WorkerReport leader;
  std::vector<Advice> advice;
};

/// As the member "profile".
void write_profile(JsonWriter& json, const Profile& profile);

/// For EXPLAIN ANALYZE.
Measurements measurements_of(const Profile& profile);

}  // namespace hotshard
