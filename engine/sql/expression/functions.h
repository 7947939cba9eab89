// Binds a function call. The functions here are those that the binder writes in terms of others.
#pragma once

#include <string_view>

#include "sql/binder.h"

namespace hotshard::sql {

/// Those by which Citus, Hologres and dumps change a table or a setting. Each is a whole statement.
inline constexpr std::string_view command_functions =
    "create_distributed_table create_distributed_table_concurrently create_reference_table "
    "alter_distributed_table undistribute_table set_table_property set_config "
    "master_create_distributed_table";
/// Those that the binder writes in terms of others.
inline constexpr std::string_view rewritten_names =
    "now transaction_timestamp statement_timestamp clock_timestamp getdate nvl nvl2 decode "
    "version current_database current_schema pg_typeof setseed coalesce nullif greatest least";
ExpressionId bind_function(Binder& binder, const FuncCall& syntax, const Scope& scope);
ExpressionId bind_value_function(Binder& binder, const SQLValueFunction& syntax);

ExpressionId greatest_or_least(Builder& build, ExpressionIds values, bool is_greatest);
/// The name without `pg_catalog`.
std::string_view function_name(const FuncCall& syntax);

}  // namespace hotshard::sql
