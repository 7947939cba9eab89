// Remembers, for one call of a kernel, what an expression of one string column gave for each
// string. Rows from a dictionary or from a join's build side repeat a string's very address, so the
// expression runs about once for each entry. Neither the strings nor the results, in scratch
// memory, may change during the call.
#pragma once

#include <optional>

#include "base/function_ref.h"
#include "codegen/expression/shared_bodies.h"

namespace hotshard {

/// The column, if the expression reads no other, calls a function on it, and shares no work with
/// other expressions.
std::optional<ExpressionId> memo_key_of(const SharedBodies& bodies, ExpressionId root);

/// `compute` emits the expression, for a string that is not remembered.
SqlValue remembered_value(const SqlValue& key, const FunctionRef<SqlValue()>& compute);

}  // namespace hotshard
