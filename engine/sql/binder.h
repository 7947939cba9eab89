// The state of binding one statement, which every part of the binder works on.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "sql/expression/builder.h"
#include "sql/names.h"
#include "sql/parse/parse_tree.h"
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

struct Inlining;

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

struct StatementWrites;  // in sql/write/changes.h

struct Binder {
  Binder(const BindContext& bind_context, const Catalog& bound_catalog);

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
  /// As QueryCommand::is_cacheable, of what has been bound.
  [[nodiscard]] bool is_cacheable() const;
  /// Hands over the plan.
  QueryCommand finish(BoundQuery query, Destination destination);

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
  std::unique_ptr<Plan> owned_plan;
  Plan& plan;
  Builder build;
  std::vector<Prelude> preludes;
  std::shared_ptr<StatementWrites> writes;
  std::vector<QualifiedName> locked;  ///< as in QueryCommand
  LockRequest lock = LockRequest::none;
  std::optional<double> seed;
  bool is_explained = false;

  uint32_t nesting = 0;
  uint32_t query_nesting = 0;
  uint32_t operators = 0;
  uint64_t descents = 0;
  uint64_t repeated_descents = 0;  ///< into text that was bound before
  uint32_t scratch_tables = 0;
  size_t longest_chain = 0;  ///< of operators, as in a + b + c
  bool reads_live_state = false;
  bool changes_settings = false;  ///< as it runs
  /// No earlier column can hold opaque values, and nor can the plain ones that were scanned since.
  std::optional<ColumnId> first_opaque_column;
  std::set<ColumnId> plain_columns;
  /// The column name of each scalar subquery.
  std::map<const Node*, std::string> subquery_names;
  /// The view whose text is being bound.
  const View* view = nullptr;
  uint64_t view_text_bytes = 0;              ///< as written out
  std::map<const View*, CommonTable> views;  ///< that were bound so far
  /// The WITH queries that read outer columns, and have a reader.
  std::set<const CommonTableExpr*> read_correlated;
  /// Collects the relations that a new view names.
  std::vector<ViewSource>* view_sources = nullptr;
  /// The function or prepared statement whose text is being bound.
  const Inlining* inlining = nullptr;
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

QualifiedName written_name(const BindContext& context, const RangeVar& relation);

}  // namespace hotshard::sql
