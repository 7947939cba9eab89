// Binds a scalar expression: literals, casts, CASE and the tests. Other kinds have their own files.
#pragma once

#include <string_view>

#include "sql/binder.h"

namespace hotshard::sql {

ExpressionId bind_expression(Binder& binder, const Node* node, const Scope& scope);
ExpressionIds bind_expressions(Binder& binder, const List* nodes, const Scope& scope);
ExpressionId bind_condition(Binder& binder, const Node* node, const Scope& scope,
                            std::string_view construct);
/// The terms of a WHERE, ON or HAVING. `clause` is in force meanwhile.
ExpressionIds bind_conditions(Binder& binder, const Node* node, const Scope& scope, Clause clause);
/// Binds the expression where there are no columns, and `clause` names the place.
ExpressionId bind_standalone(Binder& binder, const Node* node, std::string_view clause);

}  // namespace hotshard::sql
