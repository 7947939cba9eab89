// Estimates rows, distinct values and widths from the statistics. No answer depends on it.
#pragma once

#include <span>
#include <vector>

#include "catalog/statistics.h"
#include "plan/operator_tools.h"

namespace hotshard::planning {

/// What is believed of the values of a column or expression.
struct ValueFacts {
  const ColumnStatistics* statistics = nullptr;  ///< of a stored column
  const Scan* scan = nullptr;                    ///< only to tell which columns share a sample
  /// How many values they are drawn from. A condition on the column itself lowers it, and one on
  /// an unrelated column does not, so that `1 / domain` stays the chance that two of them are
  /// equal.
  double domain = 0;
  double source_rows = 0;  ///< among which the whole domain occurs
  bool is_measured = false;
  double mean = 0;  ///< of a count or a positive sum, if it is known
};

/// Of a number, date or time that is not NULL.
std::optional<double> as_number(const Value& value, Type type);

/// The chance that two rows agree on several keys, which are seldom independent.
class KeySelectivity {
 public:
  void add(const ValueFacts& left, const ValueFacts& right);
  [[nodiscard]] double independent() const { return 1 / product_; }
  [[nodiscard]] double value() const;

 private:
  double product_ = 1;
  double largest_ = 1;
  double combinations_ = 0;
};

class Estimator {
 public:
  /// For a table with no statistics.
  static constexpr double default_rows = 1000;

  Estimator(Plan& plan, ColumnSet carried);

  /// Sets the operator's estimate from its inputs', and learns the columns that it defines.
  void estimate(PlanOperator& op);

  [[nodiscard]] ValueFacts facts_of(ExpressionId id) const;
  /// The share of rows that pass all the conditions.
  [[nodiscard]] double selectivity(const ExpressionList& conditions) const;
  [[nodiscard]] double distinct(ExpressionId id, double rows) const;
  /// How many groups there could be if the keys of different tables were independent.
  [[nodiscard]] double combinations(const ExpressionList& keys, double rows) const;
  [[nodiscard]] double groups(const ExpressionList& keys, double rows) const;
  /// A join's rows for each row of its left side. Its keys are set.
  [[nodiscard]] double fan_out(const Join& join, double right_rows) const;
  /// The operator's columns that are needed later.
  [[nodiscard]] std::vector<ColumnId> carried_columns(const PlanOperator& op) const;
  /// Of those columns in one row.
  [[nodiscard]] double row_bytes(const PlanOperator& op) const;

 private:
  [[nodiscard]] ValueFacts facts_of(ExpressionId id, int depth) const;
  [[nodiscard]] double selectivity(const ExpressionList& conditions, int depth) const;
  [[nodiscard]] double selectivity_of(ExpressionId id, int depth) const;
  /// Of a function that is known to leave few.
  [[nodiscard]] std::optional<double> most_values(const Expression& node) const;
  void learn(ColumnId column, const ValueFacts& facts);
  double estimate_scan(const Scan& scan);
  double estimate_filter(const PlanOperator& op);
  double estimate_series(const Series& series, double rows);
  double estimate_aggregate(const Aggregate& aggregate, double rows);
  double estimate_union(const PlanOperator& op);
  [[nodiscard]] double estimate_join(const PlanOperator& op) const;

  Plan& plan_;
  ColumnSet carried_;
  size_t pruned_columns_;  ///< later columns were added for a reader
  std::vector<ValueFacts> facts_;
};

}  // namespace hotshard::planning
