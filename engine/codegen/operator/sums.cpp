#include "codegen/operator/sums.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "base/error.h"
#include "codegen/compiler.h"
#include "codegen/operator/folding.h"
#include "functions/casts.h"
#include "runtime/aggregate/numeric_sum.h"
#include "runtime/kernel_support.h"
#include "types/numeric/numeric.h"
#include "types/time/interval.h"

namespace hotshard {
namespace {

/// A little under 2^63, for bounds that are computed in floating point.
constexpr double narrow_limit = 9e18;

void add_to(Scalar address, uint32_t offset, Scalar amount) {
  Emitter& emitter = *address.emitter;
  emitter.store(address, offset, emitter.load(amount.type, address, offset) + amount);
}

class Count final : public Accumulator {
 public:
  explicit Count(const Setup& setup) : row_limit_(setup.row_limit) {}

  [[nodiscard]] uint32_t state_bytes() const override { return 8; }

  void update(Scalar state, std::span<const SqlValue> arguments) const override {
    const bool is_always = arguments.empty() || !arguments[0].null;
    add_to(state, 0, is_always ? state.emitter->i64(1) : zero_extend(!is_null(arguments[0])));
  }

  void merge(Scalar state, Scalar other) const override {
    add_to(state, 0, state.emitter->load(WasmType::i64, other));
  }

  [[nodiscard]] SqlValue finish(Scalar state) const override {
    SqlValue count = make_value({.id = TypeId::int8}, state.emitter->load(WasmType::i64, state));
    count.bounds = {0, row_limit_ < narrow_limit ? static_cast<int64_t>(row_limit_) : INT64_MAX};
    return count;
  }

 private:
  double row_limit_;
};

/// The bounds of a sum, if they fit 64 bits.
std::optional<Bounds> narrow_sum_bounds(const Accumulator::Setup& setup) {
  const Bounds bounds = setup.arguments[0].bounds;
  const double rows = std::min(setup.row_limit, narrow_limit);
  const double min = std::min(0.0, static_cast<double>(bounds.min) * rows * 1.001);
  const double max = std::max(0.0, static_cast<double>(bounds.max) * rows * 1.001);
  if (min < -narrow_limit || max > narrow_limit) {
    return std::nullopt;
  }
  return Bounds{static_cast<int64_t>(min), static_cast<int64_t>(max)};
}

/// The setup with the shape of its argument's square, if that fits 64 bits.
std::optional<Accumulator::Setup> with_narrow_square(Accumulator::Setup setup) {
  constexpr int64_t largest_root = 3'000'000'000;
  Shape& shape = setup.arguments[0];
  if (shape.form == Form::bytes || 2 * shape.scale > max_narrow_precision ||
      shape.bounds.min < -largest_root || shape.bounds.max > largest_root) {
    return std::nullopt;
  }
  const int64_t root = std::max(-shape.bounds.min, shape.bounds.max);
  shape.bounds = {0, root * root};
  shape.scale *= 2;
  return setup;
}

/// A sum of integers or narrow numerics. Where it may pass 64 bits, a second word counts the wraps.
class IntegerSum final : public Folding {
 public:
  explicit IntegerSum(const Setup& setup)
      : Folding(setup, !narrow_sum_bounds(setup) && setup.result.id == TypeId::numeric ? 16 : 8),
        bounds_(narrow_sum_bounds(setup)) {}

 private:
  [[nodiscard]] bool is_wide() const { return !bounds_ && setup().result.id == TypeId::numeric; }

  void add(Scalar state, const SqlValue& value, std::span<const SqlValue>) const override {
    const Scalar word = convert(value.value, WasmType::i64);
    add_word(state, setup().kind == AggregateKind::exact_squares ? word * word : word);
  }

  void add_word(Scalar state, Scalar amount) const {
    Emitter& emitter = *state.emitter;
    const Scalar before = emitter.load(WasmType::i64, state);
    const Scalar sum = before + amount;
    emitter.store(state, 0, sum);
    if (bounds_) {
      return;
    }
    const Scalar wrapped = ((before ^ sum) & (amount ^ sum)) < 0;
    if (is_wide()) {
      emitter.when(wrapped, [&] { add_to(state, 8, (amount >> 63) | 1); });
    } else {
      emitter.fail_if(wrapped, "22003", "bigint out of range");
    }
  }

  void add_state(Scalar state, Scalar other) const override {
    add_word(state, state.emitter->load(WasmType::i64, other));
    if (is_wide()) {
      add_to(state, 8, state.emitter->load(WasmType::i64, other, 8));
    }
  }

  [[nodiscard]] SqlValue result(Scalar state) const override {
    Emitter& emitter = *state.emitter;
    const Scalar low = emitter.load(WasmType::i64, state);
    const int32_t scale = setup().arguments[0].scale;
    if (!is_wide()) {
      return {setup().result, Form::i64, low, std::nullopt, scale, bounds_.value_or(Bounds{})};
    }
    const Scalar high = emitter.load(WasmType::i64, state, 8) + (low >> 63);
    return {
        setup().result, Form::bytes,
        emitter.call("box_decimal", box_decimal, emitter.context(), low, high, emitter.i32(scale))};
  }

  std::optional<Bounds> bounds_;
};

/// The state is the sum's negative. So it starts at -0, which leaves every number as it is.
class FloatSum final : public Folding {
 public:
  explicit FloatSum(const Setup& setup) : Folding(setup, 8) {}

 private:
  void add(Scalar state, const SqlValue& value, std::span<const SqlValue>) const override {
    Emitter& emitter = *state.emitter;
    const Scalar before = result(state).value;
    const Scalar amount = convert(value.value, before.type);
    const Scalar sum = before + amount;
    const auto is_infinite = [&](Scalar number) {
      return unary(Unary::absolute, number) == emitter.floating(number.type, HUGE_VAL);
    };
    emitter.when(is_infinite(sum), [&] {
      emitter.fail_if(!(is_infinite(before) | is_infinite(amount)), "22003",
                      "value out of range: overflow");
    });
    emitter.store(state, 0, unary(Unary::negate, sum));
  }

  [[nodiscard]] SqlValue result(Scalar state) const override {
    const Type type = setup().result;
    return make_value(type,
                      unary(Unary::negate, state.emitter->load(wasm_type(form_of(type)), state)));
  }
};

/// A sum of boxed numerics, or of squares that may pass 64 bits.
class BoxedSum final : public Folding {
 public:
  explicit BoxedSum(const Setup& setup) : Folding(setup, sizeof(NumericSum)) {}

  [[nodiscard]] bool grows() const override { return true; }

 private:
  void add(Scalar state, const SqlValue& value, std::span<const SqlValue>) const override {
    Emitter& emitter = *state.emitter;
    const Scalar table = table_view(emitter, setup().table);
    if (setup().kind == AggregateKind::exact_squares) {
      emitter.call("add_square_to_sum", add_square_to_sum, table, state,
                   boxed(emit_cast(value, {TypeId::numeric}, false)).value);
    } else {
      emitter.call("add_to_sum", add_to_sum, table, state, value.value);
    }
  }

  void add_state(Scalar state, Scalar other) const override {
    Emitter& emitter = *state.emitter;
    emitter.call("merge_sums", merge_sums, table_view(emitter, setup().table), state, other);
  }

  [[nodiscard]] SqlValue result(Scalar state) const override {
    Emitter& emitter = *state.emitter;
    return {setup().result, Form::bytes,
            setup().kind == AggregateKind::sum
                ? emitter.call("rounded_total", rounded_total, emitter.context(), state)
                : emitter.call("exact_total", exact_total, emitter.context(), state)};
  }
};

class IntervalSum final : public Folding {
 public:
  explicit IntervalSum(const Setup& setup) : Folding(setup, sizeof(IntervalTotal)) {}

 private:
  static Scalar bytes_of(Scalar state) {
    return make_bytes(state, state.emitter->i32(sizeof(IntervalTotal)));
  }

  void add(Scalar state, const SqlValue& value, std::span<const SqlValue>) const override {
    state.emitter->call("accumulate_interval", accumulate_interval, state, value.value);
  }

  void add_state(Scalar state, Scalar other) const override {
    add(state, {setup().result, Form::bytes, bytes_of(other)}, {});
  }

  [[nodiscard]] SqlValue result(Scalar state) const override {
    Emitter& emitter = *state.emitter;
    return {setup().result, Form::bytes,
            setup().kind == AggregateKind::sum
                ? emitter.call("interval_of_total", interval_of_total, emitter.context(), state)
                : bytes_of(state)};
  }
};

class DeviationSum final : public Folding {
 public:
  explicit DeviationSum(const Setup& setup) : Folding(setup, sizeof(Deviations)) {}

 private:
  void add(Scalar state, const SqlValue& value, std::span<const SqlValue> all) const override {
    if (value.form == Form::bytes) return add_state(state, address_of(value.value));
    Emitter& e = *state.emitter;
    const Scalar first = convert(value.value, WasmType::f64);
    const Scalar partner = convert(all.back().value, WasmType::f64);
    const auto load = [&](uint32_t offset) { return e.load(WasmType::f64, state, offset); };
    // Once neither side is constant, and while all is finite, a row needs no call.
    const Scalar before = load(offsetof(Deviations, count));
    const Scalar count = before + 1;
    const Scalar sum = load(offsetof(Deviations, value.sum));
    const Scalar partner_sum = load(offsetof(Deviations, partner.sum));
    const Scalar product = ((first * before) - sum) * ((partner * before) - partner_sum);
    const Scalar squares = load(offsetof(Deviations, squares)) + (product / (count * before));
    const Scalar is_plain =
        (unary(Unary::absolute, squares) < e.floating(WasmType::f64, HUGE_VAL)) &
        is_nan(load(offsetof(Deviations, value.only))) &
        is_nan(load(offsetof(Deviations, partner.only)));
    e.when(
        is_plain,
        [&] {
          e.store(state, offsetof(Deviations, count), count);
          e.store(state, offsetof(Deviations, value.sum), sum + first);
          e.store(state, offsetof(Deviations, partner.sum), partner_sum + partner);
          e.store(state, offsetof(Deviations, squares), squares);
        },
        [&] { e.call("add_deviation", add_deviation, state, first, partner); });
  }

  void add_state(Scalar state, Scalar other) const override {
    state.emitter->call("merge_deviations", merge_deviations, state, other);
  }

  [[nodiscard]] SqlValue result(Scalar state) const override {
    if (setup().kind == AggregateKind::deviation_state) {
      return make_value(setup().result, make_bytes(state, state.emitter->i32(sizeof(Deviations))));
    }
    return make_value(setup().result,
                      state.emitter->load(WasmType::f64, state, offsetof(Deviations, squares)));
  }
};

}  // namespace

std::unique_ptr<Accumulator> make_sum(const Accumulator::Setup& setup) {
  switch (setup.kind) {
    case AggregateKind::count_rows:
    case AggregateKind::count: return std::make_unique<Count>(setup);
    case AggregateKind::sum:
    case AggregateKind::sum_counts:
    case AggregateKind::exact_sum:
      if (setup.result.id == TypeId::interval) {
        return std::make_unique<IntervalSum>(setup);
      }
      if (is_float(setup.result.id)) {
        return std::make_unique<FloatSum>(setup);
      }
      if (setup.arguments[0].form == Form::bytes) {
        return std::make_unique<BoxedSum>(setup);
      }
      return std::make_unique<IntegerSum>(setup);
    case AggregateKind::exact_squares:
      if (const auto narrow = with_narrow_square(setup)) {
        return std::make_unique<IntegerSum>(*narrow);
      }
      return std::make_unique<BoxedSum>(setup);
    case AggregateKind::deviations:
    case AggregateKind::deviation_state: return std::make_unique<DeviationSum>(setup);
    default: fail("XX000", "internal error: a logical aggregate was left in the plan");
  }
}

}  // namespace hotshard
