// generate_series. The engine counts in integers, and other series are computed from the count.
#pragma once

#include "sql/binder.h"

namespace hotshard::sql {

SeriesCall bind_series(Binder& binder, const FuncCall& syntax, const Scope& scope);
ExpressionId bind_select_series(Binder& binder, const FuncCall& syntax, const Scope& scope);
void stack_series(Binder& binder, Rows& rows, SeriesCall call);

}  // namespace hotshard::sql
