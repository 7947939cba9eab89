// Describes a physical plan: for EXPLAIN, and for the profile. Everything is linear in the DAG.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "plan/plan.h"

namespace hotshard {

/// One operator, with the Filters and Projects that share its id.
struct OperatorDescription {
  uint32_t id = 0;
  std::vector<uint32_t> children;  ///< a shared plan is a child of its first reader
  std::string kind;                ///< such as "scan" or "hash_join"
  std::string label;               ///< such as "Hash Left Join"
  std::string detail;              ///< its keys or condition, in short
  uint32_t stage = 0;              ///< a motion belongs to the stage that receives its rows
  double estimated_rows = 0;
  const PlanOperator* op = nullptr;  ///< never a Filter or Project
};

/// Indexed by id. The root has id 0, and a parent a smaller id than its children.
std::vector<OperatorDescription> describe_operators(const Plan& plan);

struct ExpressionDescription {
  std::string label;
  std::string type;
  std::vector<uint32_t> arguments;  ///< indexes of earlier descriptions
  uint32_t uses = 0;
  std::string alias;
  int32_t position = -1;  ///< a byte offset into the SQL text, or -1
};

struct ExpressionListing {
  std::vector<ExpressionDescription> nodes;
  double tree_nodes = 0;  ///< the count without sharing, capped at 1e308
};

/// The expressions that the plan evaluates.
ExpressionListing describe_expressions(const Plan& plan);

/// What one worker measured of one operator, as in the profile.
struct MeasuredWorker {
  int32_t node = 0;  ///< -1 for the leader
  double rows_in = 0;
  double rows_out = 0;
  double time_ms = 0;
  double memory_bytes = 0;
  double spill_bytes = 0;
  uint32_t batches = 0;
  uint32_t fragments = 0;
};

struct MeasuredKey {
  std::string value;  ///< as text, or "NULL"
  double share = 0;
  int32_t node = 0;
};

struct MeasuredOperator {
  std::vector<MeasuredWorker>
      workers;  ///< every node, idle ones too, and the leader if it ran there
  std::vector<MeasuredKey> hot_keys{};  ///< the heaviest first
};

struct Measurements {
  std::vector<MeasuredOperator> operators;  ///< by id
  double plan_ms = 0;
  double codegen_ms = 0;
  double compile_ms = 0;
  double execute_ms = 0;
};

struct ExplainFormat {
  bool verbose = false;
  bool json = false;
};

/// The rows of EXPLAIN's one text column, "QUERY PLAN": a line each, or one row of JSON.
/// `measurements` is null without ANALYZE.
std::vector<std::string> explain_plan(const Plan& plan, const ShardMap& shard_map,
                                      ExplainFormat format, const Measurements* measurements);

}  // namespace hotshard
