// The state of binding one statement, and the functions by which its parts call one another.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "sql/builder.h"
#include "sql/names.h"
#include "sql/parse_tree.h"
#include "sql/scope.h"
#include "sql/statement.h"

namespace hotshard::sql {

// The binder recurses over the syntax, and later passes over operators, on a stack of 500 kB.
inline constexpr uint32_t max_nesting = 400;  ///< of expressions and joins
inline constexpr uint32_t max_query_nesting = 100;
inline constexpr uint32_t max_operator_depth = 1000;
/// Views that each read the one before twice would otherwise grow without bound.
inline constexpr uint32_t max_operators = 50000;
inline constexpr uint32_t max_table_columns = 1600;
inline constexpr uint32_t max_select_items = 10000;
inline constexpr uint32_t max_join_columns = 32767;
inline constexpr uint32_t max_grouping_sets = 4096;

/// An operator with all beneath it.
struct Rows {
  PlanPointer root;
  uint32_t depth = 0;
};

struct BoundQuery {
  Rows rows;
  NamedValues columns;
};

/// Gives a variable another value until the end of the block.
template <class T>
class Override {
 public:
  Override(T& variable, T value) : variable_(variable), saved_(variable) { variable = value; }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = saved_; }

 private:
  T& variable_;
  T saved_;
};

struct Binder {
  Binder(const BindContext& bind_context, const Catalog& bound_catalog, Statement& result);

  using Details = decltype(PlanOperator::details);
  Rows leaf(Details details);
  /// Puts an operator on top.
  void stack(Rows& rows, Details details);
  Rows combine(Details details, std::span<Rows> inputs);
  Rows one_row() { return leaf(Values{.columns = {}, .rows = 1}); }
  /// Accounts for the joins that the level's subqueries will become.
  void close_level(Rows& rows, const Level& level);

  ColumnId add_column(std::string_view name, Type type);
  ExpressionId read(ColumnId column) { return plan.read(column); }
  /// Adds a definition to the list, and returns the read of its column.
  ExpressionId define(std::vector<Definition>& definitions, std::string_view name,
                      ExpressionId value);
  /// Hands the plan to the statement.
  void finish(BoundQuery query);

  [[nodiscard]] SearchPath search_path() const { return {catalog, context}; }
  [[noreturn]] void fail(std::string_view code, std::string_view message) const {
    hotshard::fail(code, message, build.position);
  }
  [[noreturn]] void unsupported(std::string_view feature) const {
    hotshard::unsupported(feature, build.position);
  }
  /// Counts one more level of nesting, which lasts as long as the result.
  [[nodiscard]] Override<uint32_t> descend();

  const BindContext& context;
  const Catalog& catalog;
  Statement& statement;
  std::unique_ptr<Plan> owned_plan;
  Plan& plan;
  Builder build;

  uint32_t nesting = 0;
  uint32_t query_nesting = 0;
  uint32_t operators = 0;
  uint32_t scratch_tables = 0;
  size_t longest_chain = 0;  ///< of operators, as in a + b + c
  bool reads_live_state = false;
  /// The column name of each scalar subquery.
  std::map<const Node*, std::string> subquery_names;
  /// The view whose text is being bound.
  const View* view = nullptr;
  /// Collects the relations that a new view names.
  std::vector<ViewSource>* view_sources = nullptr;
};

/// Runs `work` on stored SQL, whose positions mean nothing in the statement's text.
template <class Work>
auto with_position(int32_t position, Work work) {
  try {
    return work();
  } catch (SqlError& error) {
    error.position = position;
    throw;
  }
}

QualifiedName written_name(const RangeVar& relation);

// expressions.cpp
ExpressionId bind_expression(Binder& binder, const Node* node, const Scope& scope);
ExpressionIds bind_expressions(Binder& binder, const List* nodes, const Scope& scope);
ExpressionId bind_condition(Binder& binder, const Node* node, const Scope& scope,
                            std::string_view construct);
/// The terms of a WHERE, ON or HAVING. `clause` is in force meanwhile.
ExpressionIds bind_conditions(Binder& binder, const Node* node, const Scope& scope, Clause clause);
/// Binds the expression where there are no columns, and `clause` names the place.
ExpressionId bind_standalone(Binder& binder, const Node* node, std::string_view clause);

// comparisons.cpp
ExpressionId bind_operator(Binder& binder, const A_Expr& syntax, const Scope& scope);
ExpressionId bind_sublink(Binder& binder, const SubLink& syntax, const Scope& scope);
/// One column of a subquery that gives `width` columns and at most one row.
ExpressionId bind_subquery_column(Binder& binder, const Node* node, const Scope& scope,
                                  size_t index, size_t width);
/// A row's fields, or the one value.
ExpressionIds bind_row(Binder& binder, const Node* node, const Scope& scope);
ExpressionId null_if_equal(Builder& build, ExpressionId value, ExpressionId other);

// column_names.cpp
ExpressionId bind_column(Binder& binder, const ColumnRef& syntax, const Scope& scope);
/// The columns of `*` or `name.*`.
NamedValues expand_star(Binder& binder, const ColumnRef& syntax, const Scope& scope);
bool is_star(const Node* node);
/// The source that `name` or `name.*` means as a whole row, if the node is such.
const Source* find_whole_row(Binder& binder, const Node* node, const Scope& scope);
/// Whether the FROM clause of the scope itself has a column of that name.
bool has_column(const Scope& scope, std::string_view name);

// functions.cpp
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

// unknown_functions.cpp
/// Fails with 0A000 if PostgreSQL has the function.
void refuse_if_postgres_has(Binder& binder, std::string_view name);
[[noreturn]] void fail_unknown_function(Binder& binder, std::string_view name,
                                        const ExpressionIds& arguments);

// aggregates.cpp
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

// windows.cpp
inline constexpr std::string_view window_function_names =
    "row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value "
    "nth_value";
ExpressionId bind_window_call(Binder& binder, const FuncCall& syntax, const Scope& scope);
/// Fails on a name that is defined twice.
void check_window_clause(const List* windows);
/// Adds a column that numbers or ranks the rows, and returns its read.
ExpressionId add_ranking(Binder& binder, Rows& rows, WindowKind kind, ExpressionIds partition,
                         std::vector<SortKey> order);
SortKey sort_key(const SortBy& syntax, ExpressionId value);

bool same_order(std::span<const SortKey> a, std::span<const SortKey> b);

// series.cpp
inline constexpr std::string_view series_functions =
    "generate_series unnest string_to_table regexp_split_to_table";
SeriesCall bind_series(Binder& binder, const FuncCall& syntax, const Scope& scope);
ExpressionId bind_select_series(Binder& binder, const FuncCall& syntax, const Scope& scope);
void stack_series(Binder& binder, Rows& rows, SeriesCall call);

// from.cpp
/// Adds the items to `rows`, if it has a root, and their sources to the scope.
void bind_from(Binder& binder, const List* items, Scope& scope, Rows& rows);
/// Renames the first columns. `owner` is for the error that there are too many names.
void rename_columns(NamedValues& columns, const List* names, std::string_view owner);

// relations.cpp
struct BoundSource {
  Rows rows;
  Source source;
};
BoundSource bind_relation(Binder& binder, const RangeVar& syntax, const Scope& scope);
BoundSource bind_table_function(Binder& binder, const RangeFunction& syntax, const Scope& scope);
/// The table's columns, then the two hidden ones. With `row_id`, it is set to that column's read.
BoundQuery scan_table(Binder& binder, std::shared_ptr<const Table> table, std::string alias,
                      ExpressionId* row_id = nullptr);
BoundQuery bind_view(Binder& binder, const View& view);

// queries.cpp
/// With `keeps_untyped`, a column that is an untyped literal stays one, for its reader to type.
BoundQuery bind_query(Binder& binder, const Node* node, const Scope* outer,
                      bool keeps_untyped = false);
/// How many names of this and the outer scopes have been read so far.
uint32_t names_read(const Scope* scope);
void bind_with(Binder& binder, const WithClause* with, Scope& scope);
/// Stacks the Sort, and the statement's LIMIT and OFFSET.
void sort_and_limit(Binder& binder, const SelectStmt& syntax, const Scope& outer, Rows& rows,
                    std::vector<SortKey> order);

// recursion.cpp
/// Nothing unless the query has the form of a recursion and reads itself.
std::optional<CommonTable> bind_recursion(Binder& binder, const CommonTableExpr& syntax,
                                          Scope& scope);
/// Where a recursive query names itself: the rows of the round before.
BoundQuery bind_self_reference(Binder& binder, Recursion& recursion);
/// Where another query names it: the rows of all rounds.
BoundQuery read_recursion(Binder& binder, Recursion& recursion);

// scratch.cpp
/// An empty table with a column for each value.
std::shared_ptr<const Table> make_scratch_table(Binder& binder, std::string name,
                                                const NamedValues& values);
/// Without the hidden columns.
BoundQuery scan_scratch_table(Binder& binder, const std::shared_ptr<const Table>& table);
/// The caller adds it to the statement.
Prelude make_prelude(Binder& binder, Prelude::Kind kind, BoundQuery query);
/// Gives the query that writes the rows, and counts them.
BoundQuery write_scratch_table(Binder& binder, BoundQuery query,
                               std::shared_ptr<const Table> table);

// arrays.cpp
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

// select.cpp
/// A select list with no aggregate or window, as in RETURNING.
NamedValues bind_plain_items(Binder& binder, const List* targets, Scope& scope);
BoundQuery bind_select(Binder& binder, const SelectStmt& syntax, const Scope& outer,
                       bool keeps_untyped);
/// The item that ORDER BY or the like means by a number or a bare name, if it does.
std::optional<size_t> find_item(Binder& binder, const Node* node, std::span<const SelectItem> items,
                                std::string_view clause);
/// The item that is written like the node, where binding both would give two different nodes.
std::optional<size_t> find_same_syntax(const Binder& binder, const Node* node,
                                       std::span<const SelectItem> items);

// grouping.cpp
/// Stacks the Aggregate, if the query has one, and makes `items`, `having` and the level's windows
/// read its columns. The first `visible` items are the select list.
void bind_group_by(Binder& binder, const SelectStmt& syntax, const Scope& scope, Rows& rows,
                   std::vector<SelectItem>& items, size_t visible, ExpressionIds& having);

}  // namespace hotshard::sql
