// Describes a physical plan, for EXPLAIN and for the profile. Everything is linear in the DAG.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "plan/plan.h"
#include "profile/operator_kind.h"

namespace hotshard {

/// One operator, with the Filters and Projects that share its id.
struct OperatorDescription {
  /// Null for another kind of operator, and where there is no plan.
  template <class Details>
  [[nodiscard]] const Details* as() const {
    return op != nullptr ? std::get_if<Details>(&op->details) : nullptr;
  }

  uint32_t id = 0;
  std::vector<uint32_t> children;  ///< a shared plan is a child of its first reader
  OperatorKind kind = OperatorKind::other;
  std::string label;   ///< such as "Hash Left Join"
  std::string detail;  ///< its keys or condition, in short
  uint32_t stage = 0;  ///< a motion belongs to the stage that receives its rows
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

/// What is the same for every run of a plan.
struct PlanOutline {
  std::vector<OperatorDescription> operators{};
  std::string expressions_json = R"({"dagNodes":0,"treeNodes":0,"nodes":[]})";
  size_t wasm_bytes = 0;
  std::vector<std::shared_ptr<const Table>> scanned{};
  const Plan* plan = nullptr;  ///< null for COPY FROM
};

/// It points into the physical plan. With no text, it leaves the expressions out.
PlanOutline outline_plan(const Plan& plan, std::optional<std::string_view> sql);

}  // namespace hotshard
