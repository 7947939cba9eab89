// generate_series. The engine counts in integers, and other series are computed from the count.
#pragma once

#include <string_view>

#include "sql/binder.h"

namespace hotshard::sql {

inline constexpr std::string_view series_functions =
    "generate_series unnest string_to_table regexp_split_to_table";
SeriesCall bind_series(Binder& binder, const FuncCall& syntax, const Scope& scope);
ExpressionId bind_select_series(Binder& binder, const FuncCall& syntax, const Scope& scope);
void stack_series(Binder& binder, Rows& rows, SeriesCall call);

}  // namespace hotshard::sql
