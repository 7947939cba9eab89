// One aggregate function's state, and the code that updates, merges and finishes it. A state starts
// as all zeros. Hash aggregates and window frames both use it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "codegen/expression/evaluator.h"
#include "plan/plan.h"

namespace hotshard {

/// Evaluates what one row gives an aggregate. Under a FILTER the first value is NULL where the row
/// is left out; for `first`, which takes NULLs, one more value tells that.
std::vector<SqlValue> evaluate_arguments(Evaluator& values, const AggregateCall& call);
/// Whether, with these values of its arguments, it needs none of them.
inline bool counts_every_row(const AggregateCall& call, std::span<const SqlValue> arguments) {
  return arguments.empty() || (call.kind == AggregateKind::count && !arguments[0].null);
}
/// What evaluate_arguments reads.
void add_expressions(std::vector<ExpressionId>& roots, const AggregateCall& call);

class Accumulator {
 public:
  struct Setup {
    AggregateKind kind = AggregateKind::count_rows;
    Type result;
    std::vector<Shape> arguments;
    double row_limit = 0;  ///< guaranteed
    bool may_be_empty = true;
    uint32_t table = 0;  ///< whose arena holds states of varying size
  };

  static std::unique_ptr<Accumulator> make(const Setup& setup);
  virtual ~Accumulator() = default;

  [[nodiscard]] virtual uint32_t state_bytes() const = 0;
  [[nodiscard]] virtual bool grows() const { return false; }

  /// `state` is an address.
  virtual void update(Scalar state, std::span<const SqlValue> arguments) const = 0;
  /// Adds the state of the rows that follow.
  virtual void merge(Scalar state, Scalar other) const = 0;
  [[nodiscard]] virtual SqlValue finish(Scalar state) const = 0;
};

}  // namespace hotshard
