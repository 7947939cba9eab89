// There are no array values. But an array that one expression both makes and takes apart, as in
// (string_to_array(a, ','))[2], can be written in terms of scalars.
#pragma once

#include <functional>
#include <optional>

#include "sql/binder.h"

namespace hotshard::sql {

/// An array as its length and a way to its elements, which count from 1. No value has such a type.
struct ArrayForm {
  ExpressionId length = 0;  ///< an integer; NULL for a NULL array
  std::function<ExpressionId(ExpressionId)> element;
};
/// Of ARRAY[…], or of an array as text or a parameter; nothing for a NULL array.
std::optional<ExpressionIds> bind_elements(Binder& binder, const Node* node, const Scope& scope);
ExpressionId bind_subscript(Binder& binder, const A_Indirection& syntax, const Scope& scope);
/// Nothing unless the function is one that takes an array.
std::optional<ExpressionId> bind_array_function(Binder& binder, const FuncCall& syntax,
                                                const Scope& scope);
/// Of unnest and the functions that split text into rows.
ArrayForm bind_unnested(Binder& binder, const FuncCall& syntax, const Scope& scope);

}  // namespace hotshard::sql
