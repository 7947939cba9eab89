// What EXPLAIN says of each operator, before it is laid out as text or JSON.
#pragma once

#include <string>
#include <vector>

#include "profile/explain_expressions.h"
#include "profile/outline.h"

namespace hotshard {

struct ExplainProperty {
  std::string name;  ///< PostgreSQL's, such as "Hash Cond"
  std::vector<std::string> values;
  bool is_list = false;  ///< in JSON; otherwise it has one value
};

struct ExplainedOperator {
  OperatorDescription description;
  std::string node_type;                  ///< the label without its table or kind of join
  std::vector<ExplainProperty> identity;  ///< what the label says beyond that, for JSON
  std::vector<ExplainProperty> properties;
};

/// Indexed by id.
std::vector<ExplainedOperator> explain_operators(const Plan& plan, ExpressionPrinter& printer,
                                                 bool verbose);

}  // namespace hotshard
