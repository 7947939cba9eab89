#include "codegen/expression/string_memo.h"

#include "base/hash.h"
#include "emit/module_builder.h"
#include "emit/shape.h"

namespace hotshard {
namespace {

constexpr uint32_t slot_bits = 9;
/// Of each of three arrays: the keys, the values and their NULL flags.
constexpr uint32_t array_bytes = 8U << slot_bits;
constexpr double max_nodes = 24;

}  // namespace

std::optional<ExpressionId> memo_key_of(const SharedBodies& bodies, ExpressionId root) {
  const Expressions& expressions = bodies.expressions();
  const Expression& top = expressions[root];
  if (top.arguments.empty() || top.tree_size > max_nodes || top.is_volatile) return std::nullopt;
  std::optional<ExpressionId> key;
  bool calls = false;
  for (const ExpressionId id : expressions.reachable({&root, 1})) {
    const Expression& node = expressions[id];
    if (node.kind == ExpressionKind::column) {
      if (key || !is_string(node.type.id)) return std::nullopt;
      key = id;
    } else if (node.kind == ExpressionKind::call && !node.function->branch_free) {
      if (id != root && bodies.uses(id) > 1) return std::nullopt;
      calls = true;
    }
  }
  return calls ? key : std::nullopt;
}

SqlValue remembered_value(const SqlValue& key, const FunctionRef<SqlValue()>& compute) {
  Emitter& e = *key.value.emitter;
  const uint32_t keys = e.module().add_workspace(3 * array_bytes);
  e.at_start([&] { e.fill_zero(e.workspace() + keys, e.i32(array_bytes)); });
  // Never 0, which is an empty slot. A NULL's value is 0, and no string's address is 1.
  const Scalar word = key.value + zero_extend(is_null(key) + 1);
  const Scalar slot =
      e.workspace() +
      (convert(shift_unsigned(word * hash_multiplier, 64 - slot_bits), WasmType::i32) << 3);
  Shape shape;
  e.when(e.load(WasmType::i64, slot, keys) != word, [&] {
    const SqlValue value = compute();
    shape = shape_of(value);
    e.store(slot, keys, word);
    e.store(slot, keys + array_bytes, value.value);
    if (value.null) e.store(slot, keys + (2 * array_bytes), *value.null);
  });
  std::optional<Scalar> null;
  if (shape.nullable) null = e.load(WasmType::i32, slot, keys + (2 * array_bytes));
  return with_shape(shape, e.load(wasm_type(shape.form), slot, keys + array_bytes), null);
}

}  // namespace hotshard
