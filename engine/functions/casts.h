// Conversions between SQL types, in generated code.
#pragma once

#include "emit/sql_value.h"

namespace hotshard {

/// The value is not NULL. A cast to numeric(p,s) gives the stored form and scale of that type.
SqlValue emit_cast(const SqlValue& value, Type type, bool is_explicit);
/// The type's output function, which unlike a cast keeps char(n)'s padding and prints t and f.
SqlValue emit_output(const SqlValue& value);

}  // namespace hotshard
