// Tells a function that PostgreSQL has, and Hotshard lacks, from a mistake.
#pragma once

#include <string_view>

#include "sql/binder.h"

namespace hotshard::sql {

/// Fails with 0A000 if PostgreSQL has the function.
void refuse_if_postgres_has(Binder& binder, std::string_view name);
[[noreturn]] void fail_unknown_function(Binder& binder, std::string_view name,
                                        const ExpressionIds& arguments);

}  // namespace hotshard::sql
