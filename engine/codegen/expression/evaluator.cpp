// The order in which nodes are emitted, and which of them are shared. evaluator_nodes.cpp emits
// each.
#include "codegen/expression/evaluator.h"

#include <algorithm>
#include <iterator>

#include "base/error.h"
#include "codegen/expression/string_memo.h"

namespace hotshard {
namespace {

/// A tree this small is emitted again under each guard: that is quicker than a call.
constexpr double max_repeated_nodes = 32;
/// Deeper guards go on in a new function, because this emitter and Binaryen's writer recurse.
constexpr uint32_t max_guard_depth = 24;

/// The arguments that are evaluated whenever the node is.
std::span<const ExpressionId> unguarded_arguments(const Expression& node) {
  switch (node.kind) {
    case ExpressionKind::logical_and:
    case ExpressionKind::logical_or:
    case ExpressionKind::case_when:
    case ExpressionKind::coalesce:
    case ExpressionKind::in_list: return std::span(node.arguments).first(1);
    default: return node.arguments;
  }
}

bool is_volatile_call(const Expression& node) { return node.is_volatile && node.arguments.empty(); }

bool is_leaf(const Expression& node) {
  return node.kind == ExpressionKind::column || is_volatile_call(node);
}

}  // namespace

SqlValue Evaluator::column(ColumnId column) {
  const auto loader = loaders_.find(column);
  ensure(loader != loaders_.end(), "a column that the operator's input has");
  return loader->second();
}

void Evaluator::draw_volatile(std::span<const ExpressionId> roots) {
  if (std::ranges::none_of(roots, [&](ExpressionId id) { return expressions_[id].is_volatile; })) {
    return;
  }
  for (const ExpressionId id : expressions_.reachable(roots)) {
    if (is_volatile_call(expressions_[id])) {
      evaluate_region(id, nullptr);
    }
  }
}

SqlValue Evaluator::evaluate(ExpressionId root) {
  return with_shared_bodies(root, [&] { return evaluate_region(root, nullptr); });
}

std::vector<SqlValue> Evaluator::evaluate(std::span<const ExpressionId> roots) {
  std::vector<SqlValue> values;
  values.reserve(roots.size());
  for (const ExpressionId root : roots) {
    values.push_back(evaluate(root));
  }
  return values;
}

SqlValue Evaluator::evaluate_when(Scalar condition, ExpressionId root) {
  return with_shared_bodies(root, [&] {
    return unless_null(!condition, [&] {
      SqlValue value;
      under_guard([&] { value = evaluate_guarded(root); });
      return value;
    });
  });
}

SqlValue Evaluator::evaluate_body(ExpressionId root) {
  in_shared_body_ = true;
  const NodeSet owned = owned_by(root);
  return evaluate_region(root, &owned);
}

SqlValue Evaluator::with_shared_bodies(ExpressionId root, const FunctionRef<SqlValue()>& emit) {
  Code code;
  SqlValue result;
  called_shared_body_ = false;
  emitter_.capture(code, [&] { result = emit(); });
  if (called_shared_body_) {
    const size_t mark = emitter_.mark();
    for (const ExpressionId id : expressions_.reachable(std::span(&root, 1))) {
      const Expression& node = expressions_[id];
      if (is_leaf(node)) {
        bodies_.store(emitter_, id, is_volatile_call(node) ? known_.at(id) : column(node.index));
        emitter_.release(mark, {});
      }
    }
    bodies_.start_row(emitter_);
  }
  emitter_.insert(code);
  return result;
}

SqlValue Evaluator::evaluate_region(ExpressionId root, const NodeSet* owned) {
  // A loop, not a recursion: a chain of aliases is thousands of nodes deep.
  std::vector<ExpressionId> pending{root};
  while (!pending.empty()) {
    const ExpressionId id = pending.back();
    const Expression& node = expressions_[id];
    if (known_.contains(id)) {
      pending.pop_back();
    } else if (in_shared_body_ && is_leaf(node)) {
      remember(id, bodies_.load(emitter_, id));
    } else if (owned != nullptr && node.tree_size > max_repeated_nodes && !owned->contains(id)) {
      called_shared_body_ = true;
      remember(id, bodies_.call(emitter_, id));
    } else if (!remember_by_memo(id)) {
      const size_t waiting = pending.size();
      const std::span arguments = unguarded_arguments(node);
      std::copy_if(arguments.rbegin(), arguments.rend(), std::back_inserter(pending),
                   [&](ExpressionId argument) { return !known_.contains(argument); });
      if (pending.size() == waiting) {
        remember(id, emit_node(id));
      }
    }
  }
  return known_.at(root);
}

bool Evaluator::remember_by_memo(ExpressionId id) {
  const auto key = memos_ != nullptr && *memos_ > 0 ? memo_key_of(bodies_, id) : std::nullopt;
  if (!key) return false;
  --*memos_;
  uint32_t* const memos = std::exchange(memos_, nullptr);
  const SqlValue result = remembered_value(evaluate_region(*key, nullptr), [&] {
    SqlValue value;
    under_guard([&] { value = evaluate_region(id, nullptr); });
    return value;
  });
  memos_ = memos;
  remember(id, result);
  return true;
}

SqlValue Evaluator::evaluate_guarded(ExpressionId root) {
  const bool stays_here = expressions_[root].tree_size > max_repeated_nodes &&
                          bodies_.uses(root) <= 1 && guard_depth_ < max_guard_depth;
  const NodeSet owned = stays_here ? owned_by(root) : NodeSet();
  return evaluate_region(root, &owned);
}

// The root, and the nodes that are read only through it.
Evaluator::NodeSet Evaluator::owned_by(ExpressionId root) const {
  NodeSet owned{root};
  std::unordered_map<ExpressionId, uint32_t> uses_seen;
  std::vector<ExpressionId> pending{root};
  while (!pending.empty()) {
    const Expression& node = expressions_[pending.back()];
    pending.pop_back();
    for (const ExpressionId argument : node.arguments) {
      if (expressions_[argument].tree_size > max_repeated_nodes &&
          ++uses_seen[argument] == bodies_.uses(argument)) {
        owned.insert(argument);
        pending.push_back(argument);
      }
    }
  }
  return owned;
}

void Evaluator::under_guard(const Emitter::Body& body) {
  const size_t known_before = known_order_.size();
  ++guard_depth_;
  body();
  --guard_depth_;
  while (known_order_.size() > known_before) {
    known_.erase(known_order_.back());
    known_order_.pop_back();
  }
}

void Evaluator::remember(ExpressionId id, const SqlValue& value) {
  known_.emplace(id, value);
  known_order_.push_back(id);
}

}  // namespace hotshard
