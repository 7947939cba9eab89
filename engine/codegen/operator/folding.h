// What the aggregates share that are NULL until they have seen a value.
#pragma once

#include <optional>
#include <span>

#include "codegen/operator/accumulator.h"

namespace hotshard {

/// The others pass over them.
inline bool takes_nulls(AggregateKind kind) {
  return kind == AggregateKind::first || kind == AggregateKind::collect;
}

/// Its state is a payload, then a flag for having seen a value, which is left out where one is sure
/// to come.
class Folding : public Accumulator {
 public:
  Folding(const Setup& setup, uint32_t payload_bytes, bool needs_flag = false)
      : setup_(setup), flag_offset_(payload_bytes), has_flag_(needs_flag || may_be_null()) {}

  [[nodiscard]] uint32_t state_bytes() const final { return flag_offset_ + (has_flag_ ? 4 : 0); }

  void update(Scalar state, std::span<const SqlValue> arguments) const final {
    const bool keeps_nulls = takes_nulls(setup_.kind);
    const auto take = [&] {
      add(state, keeps_nulls ? arguments[0] : without_null(arguments[0]), arguments);
      set_seen(state);
    };
    const size_t decider = keeps_nulls ? 1 : 0;
    const std::optional<Scalar> skipped =
        decider < arguments.size() ? arguments[decider].null : std::nullopt;
    skipped ? state.emitter->when(!*skipped, take) : take();
  }

  void merge(Scalar state, Scalar other) const final {
    state.emitter->when(seen(other), [&] {
      add_state(state, other);
      set_seen(state);
    });
  }

  [[nodiscard]] SqlValue finish(Scalar state) const override {
    return unless_null(may_be_null() ? std::optional(!seen(state)) : std::nullopt,
                       [&] { return result(state); });
  }

 protected:
  virtual void add(Scalar state, const SqlValue& value, std::span<const SqlValue> all) const = 0;
  virtual void add_state(Scalar state, Scalar other) const { add(state, result(other), {}); }
  [[nodiscard]] virtual SqlValue result(Scalar state) const = 0;

  [[nodiscard]] Scalar seen(Scalar state) const {
    return has_flag_ ? state.emitter->load(WasmType::i32, state, flag_offset_, 1)
                     : state.emitter->i32(1);
  }
  void set_seen(Scalar state) const {
    if (has_flag_) {
      state.emitter->store(state, flag_offset_, state.emitter->i32(1), 1);
    }
  }
  [[nodiscard]] const Setup& setup() const { return setup_; }

 private:
  [[nodiscard]] bool may_be_null() const {
    return setup_.kind != AggregateKind::sum_counts &&
           (setup_.may_be_empty || setup_.arguments.back().nullable ||
            setup_.arguments[0].nullable);
  }

  Setup setup_;
  uint32_t flag_offset_;
  bool has_flag_;
};

}  // namespace hotshard
