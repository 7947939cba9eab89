// A physical plan beside its counters, in the terms that the advice rules ask about.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "catalog/settings.h"
#include "plan/plan.h"
#include "program/counters.h"

namespace hotshard::advising {

/// One quantity over the nodes.
struct Spread {
  double total = 0;
  double mean = 0;
  double most = 0;
  uint32_t hot_node = 0;

  static Spread of(std::span<const double> per_node);
  [[nodiscard]] double skew() const { return mean > 0 ? most / mean : 1; }
  [[nodiscard]] double excess() const { return most - mean; }
};

/// A column of a stored table, as one scan reads it.
struct Origin {
  const Scan* scan;
  uint32_t column;  ///< an index into Table::columns
};

template <class Details>
const Details* as(const PlanOperator& op) {
  return std::get_if<Details>(&op.details);
}

/// The operator that these filters and projections are fused to.
const PlanOperator& source_of(const PlanOperator& op);
const Motion* as_motion(const PlanOperator& op, MotionKind kind);

class Run {
 public:
  Run(const Plan& plan, const Settings& settings, const ShardMap& shard_map,
      std::span<const std::vector<OperatorCounters>> per_node);

  [[nodiscard]] const OperatorCounters& counters(uint32_t node, const PlanOperator& op) const;
  [[nodiscard]] Spread spread(const PlanOperator& op, uint64_t OperatorCounters::* counter) const;
  /// The rows of one side of a join, 0 for the probe side, before the join's filter cut them.
  [[nodiscard]] Spread side_rows(const PlanOperator& join, size_t side) const;
  /// Over all nodes, the heaviest first.
  [[nodiscard]] std::vector<HotKey> hot_keys(const PlanOperator& op) const;

  /// The stored column that an expression merely passes on, if it does.
  [[nodiscard]] std::optional<Origin> origin_of(ExpressionId expression) const;
  /// The tables that are read beneath an operator, once for each scan.
  [[nodiscard]] std::vector<const Table*> tables_under(const PlanOperator& op) const;
  [[nodiscard]] size_t scans_of(const Table& table) const;
  /// As SQL must write it.
  [[nodiscard]] std::string name_of(const Table& table) const;
  /// Such as "orders and users", for a message.
  [[nodiscard]] std::string describe_tables(const PlanOperator& op) const;

  const Plan& plan;
  const Settings& settings;
  const ShardMap& shard_map;
  std::vector<const PlanOperator*> operators;  ///< but filters and projections
  double scanned_rows = 0;

 private:
  void visit(const PlanOperator& op);

  std::span<const std::vector<OperatorCounters>> per_node_;
  std::map<ColumnId, Origin> origins_;
};

}  // namespace hotshard::advising
