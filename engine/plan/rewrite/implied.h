// Conditions that follow from others, and so can filter rows earlier.
#pragma once

#include "plan/expression_tools.h"

namespace hotshard::planning {

/// Conjuncts, with what all branches of an OR have in common taken out of it.
ExpressionList factored(Plan& plan, const ExpressionList& conditions);

/// The part of an OR that reads only these columns, if each branch has one, and it reads others
/// too.
std::optional<ExpressionId> implied_by_or(Plan& plan, ExpressionId condition,
                                          const ColumnSet& columns);

/// Tests against literals, carried over to the columns that equal the tested ones. Only new ones.
ExpressionList implied_by_equality(Plan& plan, const ExpressionList& conditions);

}  // namespace hotshard::planning
