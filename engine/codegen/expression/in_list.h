// `value IN (constants)`. A short list is compared in turn; a long one is a hash table in the
// program's constants, so the code does not grow with it.
#pragma once

#include <span>

#include "emit/sql_value.h"

namespace hotshard {

SqlValue emit_in_list(const SqlValue& value, const Expressions& expressions,
                      std::span<const ExpressionId> list);

}  // namespace hotshard
