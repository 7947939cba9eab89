// Making arrays and row values, and taking them apart where their parts are known.
#pragma once

#include <optional>

#include "sql/binder.h"

namespace hotshard::sql {

/// Of at least one element. Elements that are arrays give it one more dimension.
ExpressionId make_array(Builder& build, ExpressionIds elements);
/// ARRAY[…]. Under a cast, its elements are cast and need no common type.
ExpressionId bind_array(Binder& binder, const A_ArrayExpr& syntax, const Scope& scope,
                        std::optional<Type> cast = {});
/// An int2vector or an oidvector as the array that it is. Any other value is given back.
ExpressionId as_array(Builder& build, ExpressionId value);
/// The elements of an array that is a literal or a parameter, or that is written out.
std::optional<ExpressionIds> listed_elements(Binder& binder, ExpressionId array);
/// The array of what an AggregateKind::collect of values of this type has kept.
ExpressionId collected_array(Builder& build, ExpressionId collected, Type type);

/// A row whose type has that name, and fields named as the values are.
ExpressionId make_row(Builder& build, const NamedValues& fields, std::string_view name = "");
/// As ROW(…), whose fields are f1, f2 and so on.
ExpressionId make_row(Builder& build, const ExpressionIds& fields);
ExpressionId bind_row_value(Binder& binder, const RowExpr& syntax, const Scope& scope);
ExpressionId field_of(Builder& build, ExpressionId row, size_t index);
/// Fails unless the value is a row whose fields are known.
NamedValues fields_of(Builder& build, ExpressionId row);
/// The value of a table's name: NULL where an outer join has padded its columns.
ExpressionId whole_row(Binder& binder, const Source& source);
/// Puts a column that is always true above the rows that an outer join may pad.
ExpressionId presence_of(Binder& binder, Padding& padding);

/// The columns that `*`, `t.*` or `(row).*` stands for. Nothing for any other expression.
std::optional<NamedValues> expand_fields(Binder& binder, const Node* node, const Scope& scope);

}  // namespace hotshard::sql
