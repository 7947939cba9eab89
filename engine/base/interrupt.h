// Lets a deadline or a cancel end the few kinds of work that cannot return in the middle: planning,
// code generation, and one function call on a huge value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "base/error.h"

namespace hotshard {

/// It is no SqlError, so that code which tries something and recovers cannot swallow it.
struct Interruption {
  SqlError error;
};

/// A task holds one while it runs. Scopes do not nest, since a worker runs one task at a time.
class InterruptScope {
 public:
  /// Gives the error that should end the task, if there is one.
  using Check = std::function<std::optional<SqlError>()>;

  explicit InterruptScope(Check check);
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

 private:
  friend void check_interrupts();
  friend void count_work(size_t units);

  static inline int64_t units_before_check = 0;

  Check check_;
};

/// Throws Interruption when the running task should end.
void check_interrupts();

/// A unit is about one character's work. Checks for an interrupt every few milliseconds.
inline void count_work(size_t units) {
  if ((InterruptScope::units_before_check -= units) < 0) [[unlikely]] {
    check_interrupts();
  }
}

/// What making one expression or one instruction counts for.
inline constexpr size_t units_per_node = 64;

}  // namespace hotshard
