// Binds aggregate calls, and writes each in terms of the few that the engine computes.
#pragma once

#include <string_view>
#include <vector>

#include "sql/binder.h"

namespace hotshard::sql {

inline constexpr std::string_view aggregate_names =
    "count sum avg min max bool_and bool_or every any_value string_agg listagg variance var_samp "
    "var_pop stddev stddev_samp stddev_pop percentile_cont percentile_disc median mode bit_and "
    "bit_or bit_xor "
    "corr covar_pop covar_samp regr_count regr_avgx regr_avgy regr_sxx regr_syy regr_sxy "
    "regr_slope regr_intercept regr_r2";
ExpressionId bind_aggregate(Binder& binder, const FuncCall& syntax, const Scope& scope);
ExpressionId bind_grouping(Binder& binder, const GroupingFunc& syntax, const Scope& scope);
/// Writes an aggregate in terms of the engine's own, which it adds to `calls` unless they are
/// there.
ExpressionId expand_aggregate(Binder& binder, const FuncCall& syntax, AggregateCall parts,
                              std::vector<AggregateCall>& calls);
/// The arguments, FILTER and ORDER BY.
AggregateCall bind_aggregate_parts(Binder& binder, const FuncCall& syntax, const Scope& scope);

}  // namespace hotshard::sql
