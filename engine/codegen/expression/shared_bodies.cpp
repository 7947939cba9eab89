#include "codegen/expression/shared_bodies.h"

#include "codegen/expression/evaluator.h"
#include "emit/shape.h"

namespace hotshard {
namespace {

// A slot is a value and then its NULL flag.
constexpr uint32_t null_offset = 8;
constexpr uint32_t slot_bytes = 16;

}  // namespace

SharedBodies::SharedBodies(ModuleBuilder& module, const Expressions& expressions,
                           std::span<const ExpressionId> roots)
    : module_(module), expressions_(expressions), uses_(expressions.size()) {
  for (const ExpressionId root : roots) {
    ++uses_[root];
  }
  for (const ExpressionId id : expressions.reachable(roots)) {
    for (const ExpressionId argument : expressions[id].arguments) {
      ++uses_[argument];
    }
  }
}

uint32_t SharedBodies::slot_offset(ExpressionId id) {
  const auto [slot, is_new] = slot_offsets_.try_emplace(id);
  if (is_new) {
    slot->second = module_.add_workspace(slot_bytes);
  }
  return slot->second;
}

void SharedBodies::store(Emitter& emitter, ExpressionId id, const SqlValue& value) {
  const uint32_t offset = slot_offset(id);
  emitter.store(emitter.workspace(), offset,
                reshape(value, general_shape(expressions_[id].type)).value);
  emitter.store(emitter.workspace(), offset + null_offset, is_null(value));
}

SqlValue SharedBodies::load(Emitter& emitter, ExpressionId id) {
  const uint32_t offset = slot_offset(id);
  const Shape shape = general_shape(expressions_[id].type);
  return with_shape(shape, emitter.load(wasm_type(shape.form), emitter.workspace(), offset),
                    emitter.load(WasmType::i32, emitter.workspace(), offset + null_offset));
}

SqlValue SharedBodies::call(Emitter& emitter, ExpressionId id) {
  if (bodies_.empty()) {
    flags_offset_ = module_.add_workspace(expressions_.size());
  }
  if (!bodies_.contains(id)) {
    const uint32_t flag_offset = flags_offset_ + bodies_.size();
    bodies_.emplace(id, Body{module_.declare_function("shared"), flag_offset});
    not_emitted_.push_back(id);
  }
  const Body body = bodies_.at(id);
  emitter.context();  // the body may use scratch memory
  emitter.when(!emitter.load(WasmType::i32, emitter.workspace(), body.flag_offset, 1),
               [&] { emitter.call_kernel(body.function); });
  return load(emitter, id);
}

void SharedBodies::start_row(Emitter& emitter) {
  while (!not_emitted_.empty()) {
    const ExpressionId id = not_emitted_.back();
    not_emitted_.pop_back();
    const Body body = bodies_.at(id);
    Emitter inner(module_, 1);
    store(inner, id, Evaluator(inner, *this).evaluate_body(id));
    inner.store(inner.workspace(), body.flag_offset, inner.i32(1), 1);
    inner.finish(body.function);
  }
  emitter.fill_zero(emitter.workspace() + flags_offset_,
                    emitter.constant(WasmType::i32, bodies_.size()));
}

}  // namespace hotshard
