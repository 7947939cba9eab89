// The expression DAG. Nodes are interned, so equal expressions share an id, and a node's arguments
// have smaller ids than it has. A pass is therefore a loop, and must be linear in the DAG.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "plan/function.h"
#include "plan/literal.h"
#include "types/type.h"
#include "types/value.h"

namespace hotshard {

using ExpressionId = uint32_t;
/// Unique in a statement. Exactly one operator defines each column.
using ColumnId = uint32_t;

enum class ExpressionKind : uint8_t {
  column,     ///< `index` is the ColumnId
  constant,   ///< `value`
  parameter,  ///< `value`, which travels as data; `index` tells parameters apart
  call,       ///< `function`, with arguments of its parameter types
  cast,       ///< to `type`; `index` is 1 for an explicit cast, which may cut a string short
  // Both sides of a comparison have one TypeId, or are integers, or are text and varchar.
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  not_distinct,
  logical_and,  ///< two or more arguments; one that can fail runs only when those before let it
  logical_or,
  logical_not,
  is_null,
  case_when,  ///< condition, result, condition, result, …, else; the results have its TypeId
  coalesce,
  in_list,   ///< the tested value, then any number of constants or parameters, typed as for `equal`
  subquery,  ///< `index` into Plan::subqueries; the planner removes every one
};

struct Expression {
  ExpressionKind kind = ExpressionKind::constant;
  Type type;
  std::vector<ExpressionId> arguments{};
  uint32_t index = 0;
  const Function* function = nullptr;
  Literal value{};

  // Computed by intern, over the node and all beneath it.
  bool can_fail = false;
  bool is_volatile = false;
  bool is_constant = false;  ///< no column, subquery or volatile call
  bool has_subquery = false;
  uint32_t depth = 1;
  double tree_size = 1;  ///< nodes without sharing, capped at 1e308

  // For EXPLAIN and the profile. They are no part of its identity, and rewrites carry them over.
  std::string alias{};
  int32_t position = -1;  ///< a byte offset into the SQL text
};

class Expressions {
 public:
  /// A deeper expression fails with 54001.
  static constexpr uint32_t max_depth = 10000;

  explicit Expressions(const FunctionRegistry& functions) : functions_(&functions) {}

  /// Each call of a volatile function gets a node of its own. Such a node may be read any number of
  /// times, but by one operator only.
  ExpressionId intern(Expression expression);
  ExpressionId column(ColumnId column, Type type);
  ExpressionId constant(Value value, Type type);
  /// For the kinds from `equal` to `is_null`, which are boolean.
  ExpressionId predicate(ExpressionKind kind, std::vector<ExpressionId> arguments);
  /// The overload with exactly these argument types.
  ExpressionId call(std::string_view name, std::vector<ExpressionId> arguments);
  ExpressionId cast(ExpressionId argument, Type type, bool is_explicit = false);
  /// It lasts as long as the expressions.
  Input& add_input(Input input);
  [[nodiscard]] std::span<const std::shared_ptr<Input>> inputs() const { return inputs_; }
  void set_alias(ExpressionId id, std::string alias);
  void set_position(ExpressionId id, int32_t position) { nodes_[id].position = position; }

  /// The reference lasts until the next intern.
  const Expression& operator[](ExpressionId id) const { return nodes_[id]; }
  [[nodiscard]] size_t size() const { return nodes_.size(); }

  /// The roots and all beneath them, once each, in ascending order. Linear in what it returns.
  [[nodiscard]] std::vector<ExpressionId> reachable(std::span<const ExpressionId> roots) const;
  /// The columns that the roots read, in ascending order.
  [[nodiscard]] std::vector<ColumnId> columns_of(std::span<const ExpressionId> roots) const;

 private:
  const FunctionRegistry* functions_;
  std::vector<Expression> nodes_;
  std::unordered_multimap<uint64_t, ExpressionId> by_hash_;
  std::vector<std::shared_ptr<Input>> inputs_;  ///< each after the one that it is cast from
};

}  // namespace hotshard
