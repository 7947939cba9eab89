// Casts to regclass and its kin. A literal is looked up while it is bound. Any other value is
// looked up as the query runs, among names that the plan carries as constants.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "sql/binder.h"

namespace hotshard::sql {

/// `type` may be an array. Nothing if there is no such cast.
std::optional<ExpressionId> cast_to_object_name(Binder& binder, ExpressionId value, Type type);
/// As to_regclass and its kin, which give NULL for a name that is missing.
ExpressionId find_object_name(Binder& binder, ExpressionId text, TypeId type);

/// The keys and the values as two arrays: the first arguments of `$look_up` and its kin.
ExpressionIds as_arrays(Binder& binder, const std::map<std::string, Value>& entries, TypeId type);

}  // namespace hotshard::sql
