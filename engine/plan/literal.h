// The value of a constant or a parameter, which knows whether a plan has come to depend on it.
//
// A compiled plan serves other values of its parameters only if nothing that made it looked at the
// first ones. Any pass may look, so the ordinary ways to read a value all **pin** it, and the plan
// then serves that value alone. `peek` is for the few places that codegen/input_sites.h can redo,
// and for what changes no answer. Whether a value is NULL may always be asked: a plan never serves
// both.
#pragma once

#include <cstdint>
#include <utility>

#include "types/value.h"

namespace hotshard {

/// A value that comes from outside a statement's text, as one type: a `$n`, or the time.
struct Input {
  uint32_t slot = 0;  ///< as Builder::run_time_value takes it
  Type type;
  Value value;
  const Input* cast_from = nullptr;  ///< it is that one's text, read as this type
  bool is_pinned = false;
  bool sways_estimates = false;
};

class Literal {
 public:
  Literal() = default;
  Literal(Value value) : value_(std::move(value)) {}  // NOLINT(*-explicit-*): it stands for one
  explicit Literal(Input& input) : input_(&input) {}

  const Value& operator*() const {
    if (input_ != nullptr) input_->is_pinned = true;
    return peek();
  }
  operator const Value&() const { return **this; }  // NOLINT(*-explicit-*): as above
  [[nodiscard]] const Value& peek() const { return input_ != nullptr ? input_->value : value_; }
  [[nodiscard]] const Value& peek_to_estimate() const {
    if (input_ != nullptr) input_->sways_estimates = true;
    return peek();
  }
  [[nodiscard]] Input* input() const { return input_; }

 private:
  Value value_;
  Input* input_ = nullptr;
};

/// To the bit, so that 0 and -0 differ and NaN is itself.
bool is_same_value(const Value& a, const Value& b);

inline bool is_null(const Literal& literal) { return is_null(literal.peek()); }

}  // namespace hotshard
