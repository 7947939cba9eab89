// Emits the expression DAG for one row, in code that is linear in the DAG.
//
// A node that is sure to be needed is emitted once, in place, and its value remembered. A node
// under a guard (a CASE branch, say) is emitted inside the guard and forgotten after it, so it
// neither raises an error that the guard forbids nor leaves a stale value. Emitting it again under
// each guard that reads it could be exponential, so a large node with readers outside its guard
// becomes a function of its own, with a done flag (see SharedBodies).
#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/function_ref.h"
#include "codegen/expression/lookup.h"
#include "codegen/expression/shared_bodies.h"
#include "emit/shape.h"
#include "plan/expression.h"

namespace hotshard {

class Evaluator {
 public:
  /// Emits a column's value. It may be called several times, anywhere in the row's code.
  using Loader = std::function<SqlValue()>;

  /// With `memos`, it may make that many as string_memo.h says, and counts them down.
  Evaluator(Emitter& emitter, SharedBodies& bodies, uint32_t* memos = nullptr)
      : emitter_(emitter), bodies_(bodies), expressions_(bodies.expressions()), memos_(memos) {}

  void bind(ColumnId column, Loader loader) { loaders_[column] = std::move(loader); }
  SqlValue column(ColumnId column);

  /// Draws the volatile values beneath the roots, which every reader then shares. An operator calls
  /// this before it evaluates anything.
  void draw_volatile(std::span<const ExpressionId> roots);

  SqlValue evaluate(ExpressionId root);
  std::vector<SqlValue> evaluate(std::span<const ExpressionId> roots);
  /// NULL where the condition is 0, and the expression is then not evaluated.
  SqlValue evaluate_when(Scalar condition, ExpressionId root);
  /// 1 where the expression is true, and 0 where it is false or NULL.
  Scalar test(ExpressionId root) { return is_true(evaluate(root)); }

  /// For SharedBodies: emits the inside of a shared node's function.
  SqlValue evaluate_body(ExpressionId root);

  [[nodiscard]] Emitter& emitter() const { return emitter_; }

 private:
  using NodeSet = std::unordered_set<ExpressionId>;

  /// Runs a top-level emission, after handing over the leaves that any shared body will read.
  SqlValue with_shared_bodies(ExpressionId root, const FunctionRef<SqlValue()>& emit);
  /// Emits the root and what it surely needs. With `owned`, other large nodes are called.
  SqlValue evaluate_region(ExpressionId root, const NodeSet* owned);
  /// Tells whether it has made the node known, through a memo.
  bool remember_by_memo(ExpressionId id);
  SqlValue evaluate_guarded(ExpressionId root);
  [[nodiscard]] NodeSet owned_by(ExpressionId root) const;
  /// Runs `body`, then forgets the values that it computed.
  void under_guard(const Emitter::Body& body);
  void remember(ExpressionId id, const SqlValue& value);
  [[nodiscard]] bool is_cheap(ExpressionId id) const;

  // One node whose unguarded arguments are known.
  SqlValue emit_node(ExpressionId id);
  SqlValue emit_call(const Expression& node);
  SqlValue emit_conversion(const Expression& node);
  SqlValue emit_comparison(const Expression& node);
  /// The OR of its conditions. Where that is true, `row` numbers the first that is.
  SqlValue emit_lookup(const Lookup& lookup, Scalar& row);
  SqlValue emit_connective(const Expression& node);
  SqlValue emit_choice(const Expression& node);

  Emitter& emitter_;
  SharedBodies& bodies_;
  const Expressions& expressions_;
  uint32_t* memos_;
  std::unordered_map<ColumnId, Loader> loaders_;
  std::unordered_map<ExpressionId, SqlValue> known_;
  std::vector<ExpressionId> known_order_;
  uint32_t guard_depth_ = 0;
  bool in_shared_body_ = false;
  bool called_shared_body_ = false;
};

}  // namespace hotshard
