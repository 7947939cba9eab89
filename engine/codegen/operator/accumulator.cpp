#include "codegen/operator/accumulator.h"

#include "codegen/compiler.h"
#include "codegen/operator/folding.h"
#include "codegen/operator/sums.h"
#include "emit/items.h"
#include "runtime/kernel_support.h"
#include "types/array/array.h"

namespace hotshard {
namespace {

class BitFold final : public Folding {
 public:
  explicit BitFold(const Setup& setup) : Folding(setup, 8, true) {}

 private:
  void add(Scalar state, const SqlValue& value, std::span<const SqlValue>) const override {
    const Scalar before = result(state).value;
    const Scalar bits = convert(value.value, before.type);
    const AggregateKind kind = setup().kind;
    state.emitter->store(state, 0,
                         kind == AggregateKind::bit_and  ? select(seen(state), before & bits, bits)
                         : kind == AggregateKind::bit_or ? before | bits
                                                         : before ^ bits);
  }

  [[nodiscard]] SqlValue result(Scalar state) const override {
    const Type type = setup().result;
    return make_value(type, state.emitter->load(wasm_type(form_of(type)), state));
  }
};

/// min, max and first: the state is one of the values.
class Choice final : public Folding {
 public:
  explicit Choice(const Setup& setup) : Folding(setup, null_offset(setup) + 4, true) {}

  [[nodiscard]] bool grows() const override { return setup().arguments[0].form == Form::bytes; }

 private:
  static uint32_t null_offset(const Setup& setup) {
    const Form form = setup.arguments[0].form;
    return form == Form::bytes ? sizeof(KeptBytes) : size_of(form);
  }
  [[nodiscard]] bool is_first() const { return setup().kind == AggregateKind::first; }

  void add(Scalar state, const SqlValue& value, std::span<const SqlValue>) const override {
    Emitter& emitter = *state.emitter;
    const Scalar is_better = emitter.variable(!seen(state));
    if (!is_first()) {
      emitter.when(!is_better, [&] {
        const SqlValue kept = result(state);
        emitter.set(is_better, setup().kind == AggregateKind::min ? emit_less(value, kept)
                                                                  : emit_less(kept, value));
      });
    }
    emitter.when(is_better, [&] {
      if (grows()) {
        emitter.call("replace_kept", replace_kept, table_view(emitter, setup().table), state,
                     value.value);
      } else {
        emitter.store(state, 0, value.value);
      }
      if (value.null) {
        emitter.store(state, null_offset(setup()), *value.null, 1);
      }
    });
  }

  [[nodiscard]] SqlValue result(Scalar state) const override {
    Emitter& emitter = *state.emitter;
    const Shape& shape = setup().arguments[0];
    std::optional<Scalar> null;
    if (is_first() && shape.nullable) {
      null = emitter.load(WasmType::i32, state, null_offset(setup()), 1);
    }
    return with_shape(shape, emitter.load(wasm_type(shape.form), state), null);
  }
};

/// Keeps each value with the separator before it, and the size of the first separator to leave out.
class StringJoin final : public Folding {
 public:
  explicit StringJoin(const Setup& setup) : Folding(setup, sizeof(KeptBytes) + 4, true) {}

  [[nodiscard]] bool grows() const override { return true; }

 private:
  void append(Scalar state, Scalar bytes) const {
    Emitter& emitter = *state.emitter;
    emitter.call("append_kept", append_kept, table_view(emitter, setup().table), state, bytes);
  }

  void note_first_separator(Scalar state, Scalar size) const {
    state.emitter->when(!seen(state),
                        [&] { state.emitter->store(state, sizeof(KeptBytes), size); });
  }

  void add(Scalar state, const SqlValue& value, std::span<const SqlValue> all) const override {
    note_first_separator(state, size_of(all[1].value));
    append(state, all[1].value);
    append(state, value.value);
  }

  void add_state(Scalar state, Scalar other) const override {
    note_first_separator(state, state.emitter->load(WasmType::i32, other, sizeof(KeptBytes)));
    append(state, state.emitter->load(WasmType::i64, other));
  }

  [[nodiscard]] SqlValue result(Scalar state) const override {
    const Scalar all = state.emitter->load(WasmType::i64, state);
    const Scalar skipped = state.emitter->load(WasmType::i32, state, sizeof(KeptBytes));
    return make_value(setup().result,
                      make_bytes(address_of(all) + skipped, size_of(all) - skipped));
  }
};

class Collection final : public Folding {
 public:
  explicit Collection(const Setup& setup) : Folding(setup, sizeof(KeptBytes), true) {}

  [[nodiscard]] bool grows() const override { return true; }

 private:
  void add(Scalar state, const SqlValue& value, std::span<const SqlValue>) const override {
    Emitter& emitter = *state.emitter;
    const Scalar item = emitter.workspace() + emitter.module().add_workspace(sizeof(Item));
    store_item(item, 0, value);
    emitter.call("append_item", append_item, table_view(emitter, setup().table), state, item);
  }

  void add_state(Scalar state, Scalar other) const override {
    Emitter& emitter = *state.emitter;
    emitter.call("append_kept", append_kept, table_view(emitter, setup().table), state,
                 result(other).value);
  }

  [[nodiscard]] SqlValue result(Scalar state) const override {
    return make_value(setup().result, state.emitter->load(WasmType::i64, state));
  }
};

/// The keys of types/numeric/percentile.h.
class NumberList final : public Folding {
 public:
  explicit NumberList(const Setup& setup) : Folding(setup, sizeof(KeptBytes)) {}

  [[nodiscard]] bool grows() const override { return true; }

 private:
  void add(Scalar state, const SqlValue& value, std::span<const SqlValue>) const override {
    Emitter& emitter = *state.emitter;
    const Scalar table = table_view(emitter, setup().table);
    if (value.form == Form::bytes) {
      emitter.call("append_kept", append_kept, table, state, value.value);
      return;
    }
    Scalar key = value.value;
    if (is_float(value.type.id)) {
      const Scalar bits = reinterpret(value.value);
      key = select(is_nan(value.value), emitter.i64(INT64_MAX), bits ^ ((bits >> 63) & INT64_MAX));
    }
    emitter.call("append_word", append_word, table, state, convert(key, WasmType::i64));
  }

  [[nodiscard]] SqlValue result(Scalar state) const override {
    return make_value(setup().result, state.emitter->load(WasmType::i64, state));
  }
};

}  // namespace

std::unique_ptr<Accumulator> Accumulator::make(const Setup& setup) {
  switch (setup.kind) {
    case AggregateKind::bit_and:
    case AggregateKind::bit_or:
    case AggregateKind::bit_xor: return std::make_unique<BitFold>(setup);
    case AggregateKind::min:
    case AggregateKind::max:
    case AggregateKind::first: return std::make_unique<Choice>(setup);
    case AggregateKind::string_agg: return std::make_unique<StringJoin>(setup);
    case AggregateKind::collect: return std::make_unique<Collection>(setup);
    case AggregateKind::numbers: return std::make_unique<NumberList>(setup);
    default: return make_sum(setup);
  }
}

std::vector<SqlValue> evaluate_arguments(Evaluator& values, const AggregateCall& call) {
  if (!call.filter) {
    return values.evaluate(call.arguments);
  }
  const Scalar is_taken = values.test(*call.filter);
  std::vector<SqlValue> arguments;
  arguments.reserve(call.arguments.size() + 1);
  for (const ExpressionId argument : call.arguments) {
    arguments.push_back(values.evaluate_when(is_taken, argument));
  }
  if (arguments.empty() || takes_nulls(call.kind)) {
    arguments.push_back(make_boolean(is_taken, !is_taken));
  }
  return arguments;
}

void add_expressions(std::vector<ExpressionId>& roots, const AggregateCall& call) {
  roots.insert(roots.end(), call.arguments.begin(), call.arguments.end());
  if (call.filter) {
    roots.push_back(*call.filter);
  }
}

}  // namespace hotshard
