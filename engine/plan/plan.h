// A statement's operators. The binder writes a logical plan; the planner rewrites it into a
// physical one, which code generation reads. Both use these types, and the comments say what is for
// one only.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/system_views.h"
#include "plan/expression.h"
#include "program/kinds.h"

namespace hotshard {

/// A column that an operator defines from an expression over its input.
struct Definition {
  ColumnId column = 0;
  ExpressionId expression = 0;
};

struct SortKey {
  ExpressionId expression = 0;
  bool descending = false;
  bool nulls_first = false;

  bool operator==(const SortKey&) const = default;
};

struct ScanColumn {
  ColumnId column = 0;
  int32_t source = 0;  ///< an index into Table::columns, or one of the hidden_… constants
};

/// A Filter just above it also prunes chunks. Only the columns that are used get read.
struct Scan {
  std::shared_ptr<const Table> table;
  std::string alias;
  std::vector<ScanColumn> columns;
  std::optional<std::vector<uint32_t>> shards{};  ///< after shard pruning
  /// Family::keys, over `columns`. Pruning only looks for them in conditions, so they keep no
  /// column alive.
  std::vector<ExpressionId> partition_keys{};
  /// After partition pruning: indexes into Family::members.
  std::optional<std::vector<uint32_t>> partitions{};
  /// What `shards` come of: for each column of the distribution key, the literals that it may be.
  std::vector<std::vector<ExpressionId>> key_values{};
  bool is_last_round = false;  ///< of a recursion, from open_loop until close_loop
};

/// Physical: every cell is a constant or parameter. With no columns, it still has `rows` rows.
struct Values {
  std::vector<ColumnId> columns;
  size_t rows = 0;
  std::vector<ExpressionId> cells{};  ///< row by row
  /// A system view or table function, whose rows the leader fills in before planning.
  const SystemView* view = nullptr;
  std::vector<Value> view_arguments{};
  /// In the place of cells, it has the rows that the shared plan which it is part of has given so
  /// far, and ends when it has caught up with them. See plan/rewrite/loop.h.
  bool is_fed_back = false;
};

/// For each input row: that row with each integer from start to stop. The three are bigint.
struct Series {
  ColumnId column = 0;  ///< integer or bigint
  ExpressionId start = 0;
  ExpressionId stop = 0;
  ExpressionId step = 0;
  bool split = false;  ///< physical: the input is on every node, and each makes its own part
  /// Each expression is an array, computed once for the input row. Its column is the element with
  /// the series' number, in storage order from 1, and NULL outside the array.
  std::vector<Definition> elements{};
};

struct Filter {
  std::vector<ExpressionId> conditions;  ///< all must be true; evaluated in order
};

/// Adds columns to its input's. One that nothing reads is not computed.
struct Project {
  std::vector<Definition> columns;
};

struct JoinKey {
  ExpressionId probe = 0;
  ExpressionId build = 0;  ///< typed as for `equal`
  bool nulls_match = false;
};

/// Input 0 is the left or probe side, and input 1 the right or build side. Logical: the right side
/// may read the left's columns (LATERAL), and `keys` is empty.
struct Join {
  JoinKind kind = JoinKind::inner;
  std::vector<ExpressionId> conditions{};
  std::vector<JoinKey> keys{};  ///< with none, every pair is tested
  ColumnId mark = 0;            ///< of a mark join: whether there is a match; never NULL
  bool mirrored = false;        ///< logical: the planner swapped the sides as written
  bool decorrelated = false;    ///< logical: the conditions tie each left row to its own right rows
  /// Of an anti join: nothing above it that can fail may see the rows that it drops.
  bool is_except = false;
  /// Of a rehearsal: the build side is a sample, so what it lacks must not keep probe rows from
  /// being read and counted.
  bool is_sampled = false;
  /// Physical: pairs are sought in sorted build rows, as plan/order/sorted_join.h tells.
  bool is_sorted = false;
  /// Not 0: a probe row needs only so many of its partners, those that come nearest to failing the
  /// first condition. It may be given more.
  uint32_t nearest = 0;
};

enum class AggregateKind : uint8_t {
  count_rows,
  count,
  sum,         ///< of a number or interval, to the type of its column
  sum_counts,  ///< of bigint; 0 for no rows
  /// A sum that may pass its type's range: see types/numeric/exact_sum.h. Only another sum, or a
  /// function that is written for it, may read the result.
  exact_sum,
  exact_squares,  ///< the same, of the squares of numerics
  bit_and,
  bit_or,
  bit_xor,
  min,  ///< also bool_and
  max,  ///< also bool_or
  /// Of double precision values, the sum of squared deviations from the mean. Of two arguments,
  /// the sum of the products of their deviations. It also combines the states that the next gives.
  deviations,
  deviation_state,  ///< a bytea
  /// Its bigint, double precision, date or timestamp values in no order, or those of such lists: a
  /// bytea for the functions that pick percentiles (plan/rewrite/percentiles.h).
  numbers,
  first,       ///< the first value to arrive, NULL or not
  string_agg,  ///< value and separator, in order of arrival
  collect,     ///< every value, NULL or not, in order of arrival: a bytea for `$collected`
  // Logical only. The binder itself writes avg and the variances in terms of those above.
  percentile_cont,  ///< the fraction is the argument, and the value is in `order`
  percentile_disc,
  mode,  ///< the value is in `order`
};

struct AggregateCall {
  ColumnId column = 0;
  AggregateKind kind = AggregateKind::count_rows;
  std::vector<ExpressionId> arguments{};
  std::optional<ExpressionId> filter{};  ///< the arguments are evaluated only where it is true
  bool distinct = false;                 ///< logical only
  std::vector<SortKey> order{};          ///< logical only
  bool combines =
      false;  ///< for EXPLAIN: its argument is this call's result over part of the group

  [[nodiscard]] bool computes_same(const AggregateCall& other) const {
    return kind == other.kind && arguments == other.arguments && filter == other.filter &&
           distinct == other.distinct && order == other.order;
  }
};

/// Its output is its keys and calls only. With no keys it gives exactly one row.
struct Aggregate {
  std::vector<Definition> keys;
  std::vector<AggregateCall> calls{};
  /// Logical only: indexes into `keys`. When there are sets, `set_column` is the row's set's index.
  std::vector<std::vector<uint32_t>> grouping_sets{};
  ColumnId set_column = 0;
  bool partial = false;  ///< a group may come out several times, so it never spills
};

struct FrameBound {
  BoundKind kind = BoundKind::current_row;
  /// For `preceding` and `following`. ROWS: the bigint count of rows. RANGE: the value of the one
  /// sort key at the bound (such as `key - 5`); `compared_key` is the key, typed as for `equal`.
  ExpressionId value = 0;
  ExpressionId compared_key = 0;
};

struct WindowCall {
  ColumnId column = 0;
  WindowKind kind = WindowKind::row_number;
  /// ntile: count. lag, lead: value, offset, default. nth_value: value, n. Counts are bigint.
  std::vector<ExpressionId> arguments{};
  AggregateCall aggregate{};  ///< for WindowKind::aggregate, with the same column
  FrameMode mode = FrameMode::range;
  FrameBound start{.kind = BoundKind::unbounded_preceding};
  FrameBound end{};
  FrameExclusion exclusion = FrameExclusion::none;
  bool ignores_nulls = false;  ///< of lag, lead, first_value, last_value and nth_value
};

/// Adds columns to its input's. Physical: the input is sorted by partition, then by order.
struct Window {
  std::vector<ExpressionId> partition;
  std::vector<SortKey> order;
  std::vector<WindowCall> calls;
  /// Physical, with no calls and no sort: it drops some of the rows whose rank is greater. With no
  /// order either, it keeps exactly the first row of each partition.
  std::optional<uint32_t> wanted_ranks{};
};

struct Sort {
  std::vector<SortKey> keys;
  std::optional<uint64_t> limit{};  ///< physical: only this many rows are wanted
  /// Physical: the first this many keys need only bring equal values together, in any order.
  uint32_t grouping_keys = 0;
  double estimated_groups = 0;  ///< by those keys
};

/// Logical: constant bigint expressions. Physical: constants or parameters; NULL means none. It
/// ends on the leader, so one with neither brings its rows there.
struct Limit {
  std::optional<ExpressionId> count;
  std::optional<ExpressionId> offset;
};

enum class SetKind : uint8_t { union_all, intersect, intersect_all, except, except_all };

/// Physical: union_all only. UNION and DISTINCT are an Aggregate with no calls.
struct SetOperation {
  SetKind kind = SetKind::union_all;
  std::vector<ColumnId> columns;
  std::vector<std::vector<ExpressionId>> sources;  ///< per input, one of each column's TypeId
};

/// Reads Plan::shared[index]. Physical: the rows that it left on this same worker.
struct SharedScan {
  uint32_t index = 0;
  std::vector<ColumnId> columns;  ///< one for each of its outputs
};

/// Where a stage runs.
enum class Site : uint8_t { leader, all_nodes, first_node };

/// Physical only. It ends its input's stage. A gather goes to the leader, the others to all nodes.
struct Motion {
  MotionKind kind = MotionKind::gather;
  Site from = Site::all_nodes;
  std::vector<ExpressionId> keys{};  ///< with none, a redistribute deals rows round-robin
  // For the skew join: rows that stay, are dealt round-robin, or go to all. The first true wins.
  std::optional<ExpressionId> stay_when{};
  std::optional<ExpressionId> spread_when{};
  std::optional<ExpressionId> copy_when{};
  bool to_first_node = false;  ///< of a redistribute with no keys, in place of dealing
};

/// Deletes the row `row_id`, inserts `values`, or both (UPDATE). Physical: one or the other, on the
/// node that the row belongs to; each node then gives one row, its count of rows.
struct Write {
  std::shared_ptr<const Table> table;
  std::optional<ExpressionId> row_id;
  std::vector<ExpressionId> values;  ///< of exactly the columns' types; the writer checks NOT NULL
  ColumnId count = 0;
  /// Logical, for rows of mixed kinds: `values` are inserted only where this is true, and `row_id`
  /// may be NULL.
  std::optional<ExpressionId> inserts{};
};

struct PlanOperator;
using PlanPointer = std::unique_ptr<PlanOperator>;

struct PlanOperator {
  std::variant<Scan, Values, Series, Filter, Project, Join, Aggregate, Window, Sort, Limit,
               SetOperation, SharedScan, Motion, Write>
      details;
  std::vector<PlanPointer> inputs{};
  double estimated_rows = 0;  ///< over all nodes
  /// Physical: its number in EXPLAIN and the profile. A Filter or Project has its input's.
  uint32_t id = 0;
};

enum class SubqueryKind : uint8_t { scalar, exists, any };

/// Logical only. It reads outer columns by their ColumnId. ALL is written as NOT of an ANY.
struct Subquery {
  SubqueryKind kind = SubqueryKind::scalar;
  PlanPointer root;
  /// scalar: the value. any: the test of each row, over its columns and outer ones.
  ExpressionId expression = 0;
};

/// A WITH query. The planner inlines it or runs it once. It may read those before it.
struct SharedPlan {
  std::string name;
  PlanPointer root;  ///< physical: null when it was inlined
  std::vector<ExpressionId> outputs;
  std::optional<bool> materialized{};  ///< as written
  Site site = Site::all_nodes;         ///< physical
};

struct PlanColumn {
  std::string name;  ///< for EXPLAIN
  Type type;
};

struct Output {
  std::string name;
  ExpressionId expression = 0;
};

struct Plan {
  Expressions expressions;
  std::vector<PlanColumn> columns;  ///< by ColumnId
  /// Physical: it runs on the leader, and a write's gives one row, the count of affected rows.
  PlanPointer root;
  std::vector<Output> outputs;
  std::vector<Subquery> subqueries;
  std::vector<SharedPlan> shared;
  uint32_t operator_count = 0;  ///< physical: one more than the largest id
  bool is_loop = false;  ///< its last shared plan reads its own rows, and nothing in it may spill
  uint32_t tally_count = 0;  ///< of a rehearsal: the counters that `$tally` adds to

  ColumnId add_column(std::string name, Type type) {
    columns.push_back({std::move(name), type});
    return columns.size() - 1;
  }
  ExpressionId read(ColumnId column) { return expressions.column(column, columns[column].type); }
};

/// A plan holds until a table that it reads has grown from `planned_rows` past this.
inline int64_t most_rows_served(int64_t planned_rows) {
  return planned_rows + (planned_rows / 4) + 64;
}

/// Those of its subqueries and WITH queries too.
std::vector<PlanOperator*> operators_of(const Plan& plan);
/// The shards that hold a scan's key_values, in order.
std::vector<uint32_t> shards_of_keys(const Plan& plan, const Scan& scan, const ShardMap& shard_map);
/// The expressions that this one operator evaluates.
std::vector<ExpressionId> expressions_of(const PlanOperator& op);
/// Where it keeps them, for a rewrite.
std::vector<ExpressionId*> expression_slots(PlanOperator& op);

}  // namespace hotshard
