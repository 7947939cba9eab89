// Expressions as text. A large node that is used twice gets a name and is written out once, so the
// text is linear in the DAG.
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "plan/plan.h"

namespace hotshard {

class ExpressionPrinter {
 public:
  explicit ExpressionPrinter(const Plan& plan);

  std::string text(ExpressionId id);
  std::string list(std::span<const ExpressionId> ids, std::string_view separator = ", ");
  std::string sort_keys(const std::vector<SortKey>& keys);
  std::string call(const AggregateCall& call);
  std::string call(const WindowCall& call);
  [[nodiscard]] const std::string& column(ColumnId column) const { return columns_[column]; }

  /// "name = expression" for each name in the text given so far, each after those that it uses.
  std::vector<std::string> definitions() const;

 private:
  void name_columns(const PlanOperator& op, bool qualifies);
  void name_column(ColumnId column, std::span<const ExpressionId> sources, std::string text);
  std::string compose(const Expression& node) const;

  const Plan& plan_;
  std::vector<uint32_t> uses_;
  std::vector<std::string> columns_;
  std::vector<std::string> texts_;  ///< by node: its name, if it has one
  std::unordered_map<ExpressionId, std::string> named_;
  std::vector<ExpressionId> printed_;
};

}  // namespace hotshard
